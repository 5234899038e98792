import { mark, release } from '../arena';
import { centredAxes } from '../axes';
import { PixelGraph, PixelRegion } from '../engine/pixel-graph';
import { Frame } from '../frame';
import { laneSums, square } from '../simd';
import { Span } from '../span';

const SAMPLE_SIZE = 128;
/** What rounding can add to a summary's distance for each vector of bands, as a share of a spectrum's length. */
const ROUNDING: f32 = 2.5e-7;
/** Allows for axes that are not quite orthonormal. */
const SAFE_SHARE: f32 = 0.998;

/**
 * Lower bounds on Ward's cost, which spare most pairs the pass over all bands. A region's summary is its mean along
 * three principal axes, and then its area. No distance is shorter than its part along those axes.
 */
@unmanaged
export class Floors {
  private regions: Span<PixelRegion>;
  private margin: f32;

  constructor(frame: Frame, graph: PixelGraph) {
    const regions = graph.regions;
    this.regions = regions;
    this.margin = ROUNDING * f32(frame.vectors + 8) * f32(frame.largest * frame.scale * sqrt(f64(frame.bands)));

    const scratch = mark();
    const axes = centredAxes(frame, SAMPLE_SIZE, 4);
    while (axes.count < 3) axes.addStrongest(1);
    const batch = frame.batchSize;
    const spectra = frame.spectra(batch);
    for (let first = 0; first < frame.pixelCount; first += batch) {
      const taken = min(batch, frame.pixelCount - first);
      frame.read(first, taken, spectra);
      for (let i = 0; i < taken; i++)
        regions[first + i + 1].summary = f32x4.replace_lane(axes.project(spectra.from(i * frame.vectors), 0), 3, 1);
    }
    release(scratch);
  }

  /** For four neighbours at once. Each is at least 0, and finite. */
  @inline between(region: i32, a: i32, b: i32, c: i32, d: i32): v128 {
    const regions = this.regions;
    const own = regions[region].summary;
    const ab = v128.shuffle<f32>(regions[a].summary, regions[b].summary, 2, 6, 3, 7);
    const cd = v128.shuffle<f32>(regions[c].summary, regions[d].summary, 2, 6, 3, 7);
    const areas = v128.shuffle<f64>(ab, cd, 1, 3);
    const area = v128.shuffle<f32>(own, own, 3, 3, 3, 3);
    const squares = laneSums(
      squaredSteps(own, regions[a]),
      squaredSteps(own, regions[b]),
      squaredSteps(own, regions[c]),
      squaredSteps(own, regions[d]),
    );
    // In this order the limits replace NaN too.
    const distances = f32x4.pmax(f32x4.splat(0), f32x4.sub(f32x4.sqrt(squares), f32x4.splat(this.margin)));
    const sizes = f32x4.div(f32x4.mul(area, areas), f32x4.add(area, areas));
    const floors = f32x4.mul(f32x4.mul(square(distances), sizes), f32x4.splat(SAFE_SHARE));
    return f32x4.pmin(floors, f32x4.splat(1e37));
  }
}

// @inline
function squaredSteps(own: v128, other: PixelRegion): v128 {
  return f32x4.replace_lane(square(f32x4.sub(own, other.summary)), 3, 0);
}
