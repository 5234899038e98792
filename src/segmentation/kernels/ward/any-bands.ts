import { allocate } from '../arena';
import { Border } from '../borders';
import { PixelGraph } from '../engine/pixel-graph';
import { Frame, loadIntegers } from '../frame';
import { Pool } from '../pool';
import { copyVectors } from '../simd';
import { Span, span } from '../span';
import { Floors } from './floors';
import { movement, pairSum, squaredGaps, wardCost } from './formula';

/** A region of more than one pixel. Its sum in each band follows in memory. */
@unmanaged
class Cluster {
  /** The sums of its pixels' summaries, of which the last is its area. */
  lowerSums: v128;
  upperSums: v128;

  @inline get area(): f64 {
    return f64x2.extract_lane(this.upperSums, 1);
  }

  @inline get sums(): usize {
    return changetype<usize>(this) + offsetof<Cluster>();
  }
}

/** Two of the four samples at an address. */
// @inline
function loadPair<T>(address: usize, second: bool): v128 {
  if (isInteger<T>()) {
    const four = loadIntegers<T>(address);
    return f64x2.convert_low_i32x4_s(second ? v128.shuffle<f64>(four, four, 1, 1) : four);
  }
  if (sizeof<T>() === 4)
    return f64x2.promote_low_f32x4(second ? v128.load64_zero(address, 8) : v128.load64_zero(address));
  return second ? v128.load(address, 16) : v128.load(address);
}

/** Ward's cost for any frame. A single pixel's sums are its samples, of type `T`. */
@unmanaged
export class AnyBandsCost<T> {
  private bounds: Floors;
  private clusters: Pool;
  /** Masks the padding out of the last four bands. */
  private lastBands: Span<v128> = span<v128>(2);

  constructor(
    private frame: Frame,
    private graph: PixelGraph,
  ) {
    this.bounds = new Floors(frame, graph);
    this.clusters = new Pool(32 * (1 + frame.vectors));
    for (let lane = 0; lane < 4; lane++) this.lastBands.as<i64>()[lane] = lane <= ((frame.bands - 1) & 3) ? -1 : 0;
  }

  @inline floors(region: i32, a: i32, b: i32, c: i32, d: i32): v128 {
    return this.bounds.between(region, a, b, c, d);
  }

  /** About a fifth of the pixels have a cluster at a time. */
  @inline get bytesPerRegion(): i32 {
    return this.frame.bands * (sizeof<T>() + 2) + 8;
  }

  @inline statisticsOf(region: i32): usize {
    const isCluster = i32(this.graph.nodeOf(region) > 0) & i32(!this.graph.isPixel(region));
    return select(this.graph.linksOf(region).statistics, this.samplesOf(region), isCluster);
  }

  @inline between(region: i32, neighbour: i32, _border: Border): f64 {
    const gap = this.squaredGap(region, neighbour);
    return wardCost(gap, this.areaOf(region), this.areaOf(neighbour)) * (this.frame.scale * this.frame.scale);
  }

  @inline join(kept: i32, absorbed: i32, _border: Border): void {
    const graph = this.graph;
    if (graph.isPixel(kept)) graph.addList(kept).statistics = changetype<usize>(this.newCluster(kept));
    const union = this.clusterOf(kept);
    if (graph.isPixel(absorbed)) {
      const summary = graph.regions[absorbed].summary;
      this.add<T>(union, lowerPair(summary), upperPair(summary), this.samplesOf(absorbed));
    } else {
      const other = this.clusterOf(absorbed);
      this.add<f64>(union, other.lowerSums, other.upperSums, other.sums);
      this.clusters.give(changetype<usize>(other));
    }
    const area = f64x2.splat(union.area);
    const lower = f32x4.demote_f64x2_zero(f64x2.div(union.lowerSums, area));
    const upper = f32x4.demote_f64x2_zero(f64x2.div(union.upperSums, f64x2.replace_lane(area, 1, 1)));
    graph.regions[kept].summary = v128.shuffle<f64>(lower, upper, 0, 2);
  }

  remember(hub: i32, anchor: usize): usize {
    const vectors = 2 * (1 + this.frame.vectors);
    if (!anchor) anchor = allocate(16 * vectors);
    copyVectors(changetype<Span<v128>>(anchor), changetype<Span<v128>>(this.clusterOf(hub)), vectors);
    return anchor;
  }

  drift(hub: i32, anchor: usize): f64 {
    const now = this.clusterOf(hub);
    const earlier = changetype<Cluster>(anchor);
    const gap = this.sumGaps<f64, f64>(now.sums, now.area, earlier.sums, earlier.area);
    return movement(gap * (this.frame.scale * this.frame.scale), now.area, earlier.area);
  }

  @inline steepness(_hub: i32, neighbour: i32, _border: Border, _cost: f64): f64 {
    return sqrt(this.areaOf(neighbour));
  }

  areTwins(a: i32, b: i32): bool {
    return this.areaOf(a) === this.areaOf(b) && this.squaredGap(a, b) === 0;
  }

  @inline private clusterOf(region: i32): Cluster {
    return changetype<Cluster>(this.graph.linksOf(region).statistics);
  }

  @inline private samplesOf(pixel: i32): usize {
    return this.frame.samples + usize(pixel - 1) * this.frame.bands * sizeof<T>();
  }

  @inline private areaOf(region: i32): f64 {
    return this.graph.isPixel(region) ? 1 : this.clusterOf(region).area;
  }

  @inline private newCluster(pixel: i32): Cluster {
    const cluster = changetype<Cluster>(this.clusters.take());
    cluster.lowerSums = lowerPair(this.graph.regions[pixel].summary);
    cluster.upperSums = upperPair(this.graph.regions[pixel].summary);
    let samples = this.samplesOf(pixel);
    let sums = cluster.sums;
    const end = sums + 32 * this.frame.vectors;
    do {
      v128.store(sums, loadPair<T>(samples, false));
      v128.store(sums, loadPair<T>(samples, true), 16);
      samples += 4 * sizeof<T>();
    } while ((sums += 32) < end);
    return cluster;
  }

  @inline private add<Source>(cluster: Cluster, lowerSums: v128, upperSums: v128, source: usize): void {
    cluster.lowerSums = f64x2.add(cluster.lowerSums, lowerSums);
    cluster.upperSums = f64x2.add(cluster.upperSums, upperSums);
    let sums = cluster.sums;
    const end = sums + 32 * this.frame.vectors;
    do {
      const lower = f64x2.add(v128.load(sums), loadPair<Source>(source, false));
      v128.store(sums, f64x2.add(v128.load(sums, 16), loadPair<Source>(source, true)), 16);
      v128.store(sums, lower);
      source += 4 * sizeof<Source>();
    } while ((sums += 32) < end);
  }

  @inline private squaredGap(a: i32, b: i32): f64 {
    const graph = this.graph;
    const larger = select(b, a, graph.isPixel(a));
    const smaller = a + b - larger;
    if (graph.isPixel(larger)) return this.sumGaps<T, T>(this.samplesOf(a), 1, this.samplesOf(b), 1);
    const cluster = this.clusterOf(larger);
    if (graph.isPixel(smaller)) return this.sumGaps<f64, T>(cluster.sums, cluster.area, this.samplesOf(smaller), 1);
    const other = this.clusterOf(smaller);
    return this.sumGaps<f64, f64>(cluster.sums, cluster.area, other.sums, other.area);
  }

  @inline private sumGaps<A, B>(a: usize, areaOfA: f64, b: usize, areaOfB: f64): f64 {
    const areaA = f64x2.splat(areaOfA);
    const areaB = f64x2.splat(areaOfB);
    let lower = f64x2.splat(0);
    let upper = lower;
    let nextLower = lower;
    let nextUpper = lower;
    let fours = this.frame.vectors;
    do {
      lower = f64x2.add(lower, nextLower);
      upper = f64x2.add(upper, nextUpper);
      nextLower = squaredGaps(loadPair<A>(a, false), areaA, loadPair<B>(b, false), areaB);
      nextUpper = squaredGaps(loadPair<A>(a, true), areaA, loadPair<B>(b, true), areaB);
      a += 4 * sizeof<A>();
      b += 4 * sizeof<B>();
    } while (--fours);
    lower = f64x2.add(lower, v128.and(nextLower, this.lastBands[0]));
    return pairSum(f64x2.add(lower, f64x2.add(upper, v128.and(nextUpper, this.lastBands[1]))));
  }
}

// @inline
function lowerPair(summary: v128): v128 {
  return f64x2.promote_low_f32x4(summary);
}

// @inline
function upperPair(summary: v128): v128 {
  return f64x2.promote_low_f32x4(v128.shuffle<f64>(summary, summary, 1, 1));
}
