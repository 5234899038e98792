import { allocate } from '../arena';
import { Border } from '../borders';
import { PixelGraph, PixelRegion } from '../engine/pixel-graph';
import { Frame, loadIntegers, SampleType } from '../frame';
import { Span } from '../span';
import { movement, pairSum, squaredGaps, wardCost } from './formula';

// @inline
function areaOf(summary: v128): f64 {
  return f64x2.extract_lane(upperPair(summary), 1);
}

// @inline
function upperPair(summary: v128): v128 {
  return f64x2.convert_low_i32x4_s(v128.shuffle<f64>(summary, summary, 1, 1));
}

// @inline
function squaredGap(a: v128, b: v128): f64 {
  const areaA = f64x2.splat(areaOf(a));
  const areaB = f64x2.splat(areaOf(b));
  const lower = squaredGaps(f64x2.convert_low_i32x4_s(a), areaA, f64x2.convert_low_i32x4_s(b), areaB);
  return pairSum(f64x2.add(lower, squaredGaps(upperPair(a), areaA, upperPair(b), areaB)));
}

/** Ward's cost where a region's sums and its area fit four lanes of 32 bits, so that they lie in the graph itself. */
@unmanaged
export class FewBandsCost {
  private regions: Span<PixelRegion>;
  private squaredScale: f64;

  static suits(frame: Frame): bool {
    return frame.type <= SampleType.U16 && frame.bands <= 3 && (frame.largest / 2 + 1) * frame.validCount < 2 ** 31;
  }

  constructor(frame: Frame, graph: PixelGraph) {
    this.regions = graph.regions;
    this.squaredScale = frame.scale * frame.scale;
    if (frame.type === SampleType.U8) this.summarise<u8>(frame);
    else this.summarise<u16>(frame);
  }

  @inline between(region: i32, neighbour: i32, _border: Border): f64 {
    const a = this.regions[region].summary;
    const b = this.regions[neighbour].summary;
    return wardCost(squaredGap(a, b), areaOf(a), areaOf(b)) * this.squaredScale;
  }

  @inline join(kept: i32, absorbed: i32, _border: Border): void {
    this.regions[kept].summary = i32x4.add(this.regions[kept].summary, this.regions[absorbed].summary);
  }

  remember(hub: i32, anchor: usize): usize {
    if (!anchor) anchor = allocate(16);
    v128.store(anchor, this.regions[hub].summary);
    return anchor;
  }

  drift(hub: i32, anchor: usize): f64 {
    const now = this.regions[hub].summary;
    const earlier = v128.load(anchor);
    return movement(squaredGap(now, earlier) * this.squaredScale, areaOf(now), areaOf(earlier));
  }

  @inline steepness(_hub: i32, neighbour: i32, _border: Border, _cost: f64): f64 {
    return sqrt(areaOf(this.regions[neighbour].summary));
  }

  areTwins(a: i32, b: i32): bool {
    return !v128.any_true(v128.xor(this.regions[a].summary, this.regions[b].summary));
  }

  /** Samples count from the middle of their range, which doubles the area that fits. */
  private summarise<T>(frame: Frame): void {
    const middle = i32x4.splat(i32(frame.largest / 2));
    const bands = i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(frame.bands));
    for (let pixel = 0; pixel < frame.pixelCount; pixel++) {
      const samples = loadIntegers<T>(frame.samples + usize(pixel) * frame.bands * sizeof<T>());
      this.regions[pixel + 1].summary = i32x4.replace_lane(v128.and(i32x4.sub(samples, middle), bands), 3, 1);
    }
  }
}
