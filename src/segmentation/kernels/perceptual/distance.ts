import { allocate, mark, release } from '../arena';
import { Axes, centredAxes } from '../axes';
import { Border } from '../borders';
import { Frame } from '../frame';
import { measureMeans } from '../means';
import { Partition } from '../partition';
import { addProduct, blend, copyVectors, laneSum, Spectrum, sameVectors, square, squaredDistance } from '../simd';
import { Span, zeros } from '../span';
import { delta } from './contours';
import { Gaussian } from './gaussian';

/** Puts a hub's widening on the scale of its mean's movement. Any value keeps the merges exact. */
const DRIFT_PER_WIDENING = 16.0;

const SAMPLE_SIZE = 512;
const ITERATIONS = 3;

/** The four directions that hold most of a frame's variance. Up to four bands, the bands themselves serve. */
function principalAxes(frame: Frame): Axes | null {
  if (frame.vectors === 1) return null;
  const axes = centredAxes(frame, SAMPLE_SIZE, 4);
  while (axes.count < 4) axes.addStrongest(ITERATIONS);
  return axes;
}

// @inline
function principalParts(spectrum: Spectrum, axes: Axes | null): v128 {
  return axes ? axes.project(spectrum, 0) : spectrum[0];
}

/** Equations 1 and 2: D = d (1 + δ), with d = (μi − μj)ᵀ (Σi⁻¹ + Σj⁻¹) (μi − μj). */
@unmanaged
export class DistanceD {
  private gaussians: Span<v128>;
  private gaussianVectors: i32;
  private vectors: i32;
  private bands: i32;

  constructor(start: Partition) {
    const frame = start.frame;
    this.bands = frame.bands;
    this.vectors = frame.vectors;
    this.gaussianVectors = Gaussian.vectorsFor(frame.vectors);
    this.gaussians = zeros<v128>(i64(start.count + 1) * Gaussian.vectorsFor(frame.vectors));

    const scratch = mark();
    const axes = principalAxes(frame);
    const means = measureMeans(start);
    for (let label = 1; label <= start.count; label++) {
      const gaussian = this.of(label);
      gaussian.area = means.areas[label];
      gaussian.centre = principalParts(means.of(label), axes);
      copyVectors(gaussian.mean, means.of(label), frame.vectors);
    }
    const pixels = frame.spectra(frame.width);
    for (let row = 0; row < frame.pixelCount; row += frame.width) {
      frame.read(row, frame.width, pixels);
      this.scatterRow(start, row, pixels, axes);
    }
    for (let label = 1; label <= start.count; label++) this.of(label).invert(frame.bands);
    release(scratch);
  }

  @inline between(region: i32, neighbour: i32, border: Border): f64 {
    const i = this.of(region);
    const j = this.of(neighbour);
    const z = f32x4.sub(i.centre, j.centre);
    let d = laneSum(f32x4.add(i.mahalanobis(z), j.mahalanobis(z)));
    if (this.vectors > 1) d += this.restOf(i.mean, j.mean, z) * (i.restPrecision + j.restPrecision);
    return f64(d) * (delta(border) + 1);
  }

  join(kept: i32, absorbed: i32, _border: Border): void {
    const union = this.of(kept);
    const other = this.of(absorbed);
    const share = f64(other.area) / (union.area + other.area);
    const weight = share * union.area;
    const z = f32x4.sub(other.centre, union.centre);
    for (let i = 0; i < 16; i++) union.scatter[i] += other.scatter[i];
    union.addToScatter(0, z, weight * f32x4.extract_lane(z, 0));
    union.addToScatter(1, z, weight * f32x4.extract_lane(z, 1));
    union.addToScatter(2, z, weight * f32x4.extract_lane(z, 2));
    union.addToScatter(3, z, weight * f32x4.extract_lane(z, 3));
    union.restScatter += other.restScatter + weight * this.restOf(union.mean, other.mean, z);
    union.area += other.area;
    union.centre = addProduct(union.centre, z, f32x4.splat(f32(share)));
    blend(union.mean, other.mean, f32(share), this.vectors);
    union.invert(this.bands);
  }

  remember(hub: i32, anchor: usize): usize {
    if (!anchor) anchor = allocate(16 * this.gaussianVectors);
    copyVectors(changetype<Span<v128>>(anchor), changetype<Span<v128>>(this.of(hub)), this.gaussianVectors);
    return anchor;
  }

  drift(hub: i32, anchor: usize): f64 {
    const earlier = changetype<Gaussian>(anchor);
    const movement = sqrt(squaredDistance(this.of(hub).mean, earlier.mean, this.vectors));
    return movement + DRIFT_PER_WIDENING * this.of(hub).wideningSince(earlier);
  }

  /** √D falls by at most √((1 + δ) · precision) as the hub's mean moves by 1, and by a share t / 2 as its Σ widens by t. */
  @inline steepness(hub: i32, neighbour: i32, border: Border, cost: f64): f64 {
    const byMovement = (delta(border) + 1) * (this.of(hub).mostPrecision + this.of(neighbour).mostPrecision);
    return sqrt(max<f64>(byMovement, cost / (4 * DRIFT_PER_WIDENING * DRIFT_PER_WIDENING)));
  }

  areTwins(a: i32, b: i32): bool {
    return sameVectors(changetype<Span<v128>>(this.of(a)), changetype<Span<v128>>(this.of(b)), this.gaussianVectors);
  }

  @inline private of(region: i32): Gaussian {
    return changetype<Gaussian>(this.gaussians.from(region * this.gaussianVectors));
  }

  /** The part of ‖a − b‖² outside the principal directions, in which the difference is z. */
  @inline private restOf(a: Spectrum, b: Spectrum, z: v128): f32 {
    return max<f32>(squaredDistance(a, b, this.vectors) - laneSum(square(z)), 0);
  }

  private scatterRow(start: Partition, row: i32, pixels: Spectrum, axes: Axes | null): void {
    const vectors = this.vectors;
    const rowEnd = row + start.frame.width;
    for (let first = row, end = 0; first < rowEnd; first = end) {
      end = start.runEnd(first, rowEnd);
      const gaussian = this.of(start.labels[first]);
      let s0 = f32x4.splat(0);
      let s1 = s0;
      let s2 = s0;
      let s3 = s0;
      for (let pixel = first; pixel < end; pixel++) {
        const x = pixels.from((pixel - row) * vectors);
        const z = f32x4.sub(principalParts(x, axes), gaussian.centre);
        s0 = addProduct(s0, z, v128.shuffle<f32>(z, z, 0, 0, 0, 0));
        s1 = addProduct(s1, z, v128.shuffle<f32>(z, z, 1, 1, 1, 1));
        s2 = addProduct(s2, z, v128.shuffle<f32>(z, z, 2, 2, 2, 2));
        s3 = addProduct(s3, z, v128.shuffle<f32>(z, z, 3, 3, 3, 3));
        if (vectors > 1) gaussian.restScatter += this.restOf(x, gaussian.mean, z);
      }
      gaussian.addToScatter(0, s0, 1);
      gaussian.addToScatter(1, s1, 1);
      gaussian.addToScatter(2, s2, 1);
      gaussian.addToScatter(3, s3, 1);
    }
  }
}
