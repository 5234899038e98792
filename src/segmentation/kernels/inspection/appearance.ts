import { Partition } from '../partition';
import { addProduct, laneSum, square } from '../simd';
import { alignedZeros, Span } from '../span';
import { colourOf, times, toneOf } from './features';
import { Maps } from './maps';

/** Added to a region's variances, so that a flat region is not infinitely far from all others. */
const TONE_VARIANCE_FLOOR: f32 = 150;
const COLOUR_VARIANCE_FLOOR: f32 = 70;
/** A difference in tone between adjacent pixels that is half as rough as any can be. */
const TEXTURE_KNEE: f32 = 8;

/** What a region looks like, in one cache line. Its scatter, the sum of squared differences from its mean, lies apart. */
@unmanaged
export class Appearance {
  mean: v128;
  /** The mean roughness of tone in four directions, each from 0 to 1. */
  texture: v128;
  /** One over the variance: of tone in the first lane, and of all colour in the others. */
  precision: v128;
  area: f32;
  /** The length of its borders with other regions. */
  perimeter: f32;
  /** Of a start region only. */
  gradientSum: f32;
  /** Fills the line. */
  padding: i32;

  /** Gives the union's scatter. */
  @inline absorb(other: Appearance, scatters: v128): v128 {
    const share = other.area / (this.area + other.area);
    const difference = f32x4.sub(other.mean, this.mean);
    const scatter = f32x4.add(scatters, times(square(difference), share * this.area));
    this.mean = f32x4.add(this.mean, times(difference, share));
    this.texture = f32x4.add(this.texture, times(f32x4.sub(other.texture, this.texture), share));
    this.area += other.area;
    return scatter;
  }

  @inline updatePrecision(scatter: v128): void {
    const variances = times(scatter, 1 / this.area);
    const colour = f32x4.splat(laneSum(colourOf(variances)) + COLOUR_VARIANCE_FLOOR);
    this.precision = f32x4.div(f32x4.splat(1), f32x4.replace_lane(colour, 0, toneOf(variances) + TONE_VARIANCE_FLOOR));
  }
}

/**
 * Sums differences from each region's first pixel, since plain sums would lose a large region's variance.
 * That pixel waits in `mean`, and the sum in `precision`.
 */
function addRow(maps: Maps, labels: Span<i32>, y: i32, regions: Span<Appearance>, scatters: Span<v128>): void {
  const width = maps.frame.width;
  const features = maps.features;
  const gradient = maps.gradient;
  const down = y < maps.frame.height - 1 ? width : 0;
  for (let first = y * width, last = first + width - 1, pixel = first; pixel <= last; pixel++) {
    const label = labels[pixel];
    const region = regions[label];
    const here = features[pixel];
    const origin = v128.bitselect(here, region.mean, i32x4.splat(-i32(region.area === 0)));
    const offset = f32x4.sub(here, origin);
    const right = min(pixel + 1, last);
    let around = v128.load32_zero(features.addressOf(right));
    around = v128.load32_lane(features.addressOf(pixel + down), around, 1);
    around = v128.load32_lane(features.addressOf(right + down), around, 2);
    around = v128.load32_lane(features.addressOf(max(pixel - 1, first) + down), around, 3);
    const steps = f32x4.abs(f32x4.sub(around, f32x4.splat(toneOf(here))));
    region.mean = origin;
    region.precision = f32x4.add(region.precision, offset);
    scatters[label] = addProduct(scatters[label], offset, offset);
    region.texture = f32x4.add(region.texture, f32x4.div(steps, f32x4.add(steps, f32x4.splat(TEXTURE_KNEE))));
    region.area += 1;
    region.gradientSum += gradient[pixel];
  }
}

/** By label. Also sums `scatters`, which come cleared. Leaves the perimeters unset. */
export function measureAppearances(maps: Maps, partition: Partition, scatters: Span<v128>): Span<Appearance> {
  const regions = alignedZeros<Appearance>(partition.count + 1);
  for (let y = 0; y < maps.frame.height; y++) addRow(maps, partition.labels, y, regions, scatters);
  for (let label = 1; label <= partition.count; label++) {
    const region = regions[label];
    const shift = times(region.precision, 1 / region.area);
    region.mean = f32x4.add(region.mean, shift);
    scatters[label] = f32x4.abs(f32x4.sub(scatters[label], f32x4.mul(shift, region.precision)));
    region.texture = times(region.texture, 1 / region.area);
    region.updatePrecision(scatters[label]);
  }
  return regions;
}
