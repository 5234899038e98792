import { allocate } from '../arena';
import { Border } from '../borders';
import { PixelGraph } from '../engine/pixel-graph';
import { Frame } from '../frame';
import { Pool } from '../pool';
import { Span, span } from '../span';
import { Floors } from './floors';
import { movement, wardCost } from './formula';
import { addSums, NARROW_AREA, sumSquaredGaps } from './sums';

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

  @inline addSummary(summary: v128): void {
    this.lowerSums = f64x2.add(this.lowerSums, f64x2.promote_low_f32x4(summary));
    this.upperSums = f64x2.add(this.upperSums, f64x2.promote_low_f32x4(v128.shuffle<f64>(summary, summary, 1, 1)));
  }

  @inline get summary(): v128 {
    const area = f64x2.splat(this.area);
    const lower = f32x4.demote_f64x2_zero(f64x2.div(this.lowerSums, area));
    const upper = f32x4.demote_f64x2_zero(f64x2.div(this.upperSums, f64x2.replace_lane(area, 1, 1)));
    return v128.shuffle<f64>(lower, upper, 0, 2);
  }
}

/** Ward's cost for any frame, with samples of type `T`. Sums are of type `Narrow` up to `NARROW_AREA`, and f64 beyond. */
@unmanaged
export class AnyBandsCost<T, Narrow> {
  private bounds: Floors;
  private narrowClusters: Pool;
  private wideClusters: Pool;
  private lastBands: Span<v128> = span<v128>(2);

  constructor(
    private frame: Frame,
    private graph: PixelGraph,
  ) {
    this.bounds = new Floors(frame, graph);
    this.narrowClusters = new Pool(offsetof<Cluster>() + 4 * sizeof<Narrow>() * frame.vectors);
    this.wideClusters = new Pool(offsetof<Cluster>() + 32 * frame.vectors);
    for (let lane = 0; lane < 4; lane++) this.lastBands.as<i64>()[lane] = lane <= ((frame.bands - 1) & 3) ? -1 : 0;
  }

  /** About a quarter of the pixels have a cluster at a time. */
  @inline get bytesPerRegion(): i32 {
    return this.frame.bands * (sizeof<T>() + sizeof<Narrow>() / 4) + 8;
  }

  @inline statisticsOf(region: i32): usize {
    const isCluster = i32(this.graph.nodeOf(region) > 0) & i32(!this.graph.isPixel(region));
    return select(this.graph.linksOf(region).statistics, this.samplesOf(region), isCluster);
  }

  @inline floors(region: i32, a: i32, b: i32, c: i32, d: i32): v128 {
    return this.bounds.between(region, a, b, c, d);
  }

  @inline between(region: i32, neighbour: i32, _border: Border): f64 {
    const cost = wardCost(this.squaredGap(region, neighbour), this.areaOf(region), this.areaOf(neighbour));
    return cost * (this.frame.scale * this.frame.scale);
  }

  @inline join(kept: i32, absorbed: i32, _border: Border): void {
    const graph = this.graph;
    if (graph.isPixel(kept)) this.startCluster(kept);
    const isWide = this.areaOf(kept) + this.areaOf(absorbed) > NARROW_AREA;
    if (isWide && this.areaOf(kept) <= NARROW_AREA) this.widen(kept);
    const union = this.clusterOf(kept);
    if (isWide) this.absorb<f64>(union, absorbed);
    else this.absorb<Narrow>(union, absorbed);
    graph.regions[kept].summary = union.summary;
  }

  remember(hub: i32, anchor: usize): usize {
    if (!anchor) anchor = allocate(offsetof<Cluster>() + 32 * this.frame.vectors);
    this.copyAsWide(this.clusterOf(hub), changetype<Cluster>(anchor));
    return anchor;
  }

  drift(hub: i32, anchor: usize): f64 {
    const earlier = changetype<Cluster>(anchor);
    const gap = this.squaredGapFrom<f64>(earlier.sums, earlier.area, hub);
    return movement(gap * (this.frame.scale * this.frame.scale), this.areaOf(hub), earlier.area);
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

  @inline private startCluster(pixel: i32): void {
    const cluster = changetype<Cluster>(this.narrowClusters.take());
    cluster.lowerSums = cluster.upperSums = f64x2.splat(0);
    cluster.addSummary(this.graph.regions[pixel].summary);
    addSums<Narrow, T>(cluster.sums, this.samplesOf(pixel), this.frame.vectors, true);
    this.graph.addList(pixel).statistics = changetype<usize>(cluster);
  }

  private widen(region: i32): void {
    const wide = this.wideClusters.take();
    this.copyAsWide(this.clusterOf(region), changetype<Cluster>(wide));
    this.narrowClusters.give(changetype<usize>(this.clusterOf(region)));
    this.graph.linksOf(region).statistics = wide;
  }

  private copyAsWide(source: Cluster, target: Cluster): void {
    target.lowerSums = source.lowerSums;
    target.upperSums = source.upperSums;
    if (source.area > NARROW_AREA) addSums<f64, f64>(target.sums, source.sums, this.frame.vectors, true);
    else addSums<f64, Narrow>(target.sums, source.sums, this.frame.vectors, true);
  }

  @inline private absorb<Sum>(union: Cluster, region: i32): void {
    const fours = this.frame.vectors;
    if (this.graph.isPixel(region)) {
      union.addSummary(this.graph.regions[region].summary);
      return addSums<Sum, T>(union.sums, this.samplesOf(region), fours, false);
    }
    const other = this.clusterOf(region);
    const isWide = other.area > NARROW_AREA;
    union.lowerSums = f64x2.add(union.lowerSums, other.lowerSums);
    union.upperSums = f64x2.add(union.upperSums, other.upperSums);
    if (isWide) addSums<f64, f64>(union.sums, other.sums, fours, false);
    else addSums<Sum, Narrow>(union.sums, other.sums, fours, false);
    (isWide ? this.wideClusters : this.narrowClusters).give(changetype<usize>(other));
  }

  @inline private squaredGap(a: i32, b: i32): f64 {
    if (this.graph.isPixel(a)) return this.squaredGapFrom<T>(this.samplesOf(a), 1, b);
    const cluster = this.clusterOf(a);
    if (cluster.area > NARROW_AREA) return this.squaredGapFrom<f64>(cluster.sums, cluster.area, b);
    return this.squaredGapFrom<Narrow>(cluster.sums, cluster.area, b);
  }

  private squaredGapFrom<Sum>(sums: usize, area: f64, region: i32): f64 {
    const fours = this.frame.vectors;
    const last = this.lastBands;
    if (this.graph.isPixel(region)) return sumSquaredGaps<Sum, T>(sums, area, this.samplesOf(region), 1, fours, last);
    const other = this.clusterOf(region);
    if (other.area > NARROW_AREA) return sumSquaredGaps<Sum, f64>(sums, area, other.sums, other.area, fours, last);
    return sumSquaredGaps<Sum, Narrow>(sums, area, other.sums, other.area, fours, last);
  }
}
