import { allocate } from '../arena';
import { Border } from '../borders';
import { laneMax, laneSum, sameVectors, square } from '../simd';
import { Span } from '../span';
import { Appearance } from './appearance';
import { norm, times } from './features';
import { prominenceSum, Shape } from './shape';
import { InspectionStart } from './start';

const TEXTURE_WEIGHT: f32 = 28;
/** Each factor of the cost has a floor, so that none can cancel what the others say. */
const DISTANCE_FLOOR: f32 = 0.05;
const CONTRAST_FLOOR: f32 = 8;
const PROMINENCE_FLOOR: f32 = 0.1;

/** Contrast beyond this many times the difference of the means comes from another edge nearby, or from texture. */
const MOST_CONTRAST: f32 = 8;

/** Quicker than `min`, which has to mind NaN. */
// @inline
function lesser(a: f32, b: f32): f32 {
  return f32x4.extract_lane(f32x4.pmin(f32x4.splat(a), f32x4.splat(b)), 0);
}

/** D's distance between the means, with a term for texture. */
// @inline
function distance(a: Appearance, b: Appearance): f32 {
  const means = f32x4.mul(square(f32x4.sub(a.mean, b.mean)), f32x4.add(a.precision, b.precision));
  const textures = times(square(f32x4.sub(a.texture, b.texture)), TEXTURE_WEIGHT);
  return laneSum(f32x4.add(means, textures)) + DISTANCE_FLOOR;
}

/** size · distance · edge · exposure. It also notes the seam of each node that it makes. */
@unmanaged
export class InspectionCost {
  /** Many specks cost nearly the same, and to keep them in exact order would take quadratic time. */
  readonly slack: f64 = 2;
  readonly bytesPerRegion: i32 = 200;
  private regions: Span<Appearance>;
  private scatters: Span<v128>;
  private shapes: Span<Shape>;
  private lastNode: i32;

  constructor(start: InspectionStart) {
    this.regions = start.appearances;
    this.scatters = start.scatters;
    this.shapes = start.shapes;
    this.lastNode = start.partition.count;
    for (let label = 1; label <= start.partition.count; label++)
      start.appearances[label].perimeter = start.shapes[label].perimeter;
  }

  @inline statisticsOf(region: i32): usize {
    return this.regions.addressOf(region);
  }

  @inline between(region: i32, neighbour: i32, border: Border): f64 {
    const a = this.regions[region];
    const b = this.regions[neighbour];
    const perLength: f32 = 1 / f32(border.length);
    // The root of Ward's factor: specks go first, yet a small thing of high contrast outlives large faint ones.
    const size = sqrt<f32>((a.area * b.area) / (a.area + b.area));
    const explained = MOST_CONTRAST * norm(f32x4.sub(a.mean, b.mean));
    const contrast = CONTRAST_FLOOR + lesser(border.sums.as<f32>()[0] * perLength, explained);
    const edge = contrast * contrast * (PROMINENCE_FLOOR + prominenceSum(border) * perLength);
    // 1 where one region encloses the other, and high where they barely touch.
    const exposure = lesser(a.perimeter, b.perimeter) * perLength;
    return f64(size * distance(a, b)) * f64(edge * exposure);
  }

  @inline join(kept: i32, absorbed: i32, border: Border): void {
    const union = this.regions[kept];
    const other = this.regions[absorbed];
    this.shapes[++this.lastNode].noteSeam(border);
    const scatter = union.absorb(other, f32x4.add(this.scatters[kept], this.scatters[absorbed]));
    this.scatters[kept] = scatter;
    union.updatePrecision(scatter);
    union.perimeter = union.perimeter + other.perimeter - 2 * f32(border.length);
  }

  remember(hub: i32, anchor: usize): usize {
    if (!anchor) anchor = allocate(offsetof<Appearance>());
    changetype<Span<Appearance>>(anchor)[0] = this.regions[hub];
    return anchor;
  }

  /** About how far √distance has moved. It is no strict bound, so a hub's merges may be slightly out of order. */
  drift(hub: i32, anchor: usize): f64 {
    const now = this.regions[hub];
    const earlier = changetype<Appearance>(anchor);
    const movement = norm(f32x4.sub(now.mean, earlier.mean)) * sqrt<f32>(2 * laneMax(earlier.precision));
    return movement + norm(f32x4.sub(now.texture, earlier.texture)) * sqrt<f32>(TEXTURE_WEIGHT);
  }

  @inline steepness(hub: i32, neighbour: i32, _border: Border, cost: f64): f64 {
    return sqrt(cost / distance(this.regions[hub], this.regions[neighbour]));
  }

  areTwins(a: i32, b: i32): bool {
    return (
      sameVectors(changetype<Span<v128>>(this.regions[a]), changetype<Span<v128>>(this.regions[b]), 3) &&
      sameVectors(this.scatters.from(a), this.scatters.from(b), 1)
    );
  }
}
