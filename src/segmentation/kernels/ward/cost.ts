import { allocate } from '../arena';
import { Pool } from '../pool';
import { Border } from '../borders';
import { Adjacency, Region } from '../engine/adjacency';
import { Frame, loadIntegers } from '../frame';
import { Partition } from '../partition';
import { copyVectors, sameVectors } from '../simd';
import { Span, span } from '../span';

/** A region's mean in the unit of the samples, as f64, since the order of merges hangs on tiny differences. Its area comes last. */
type Cluster = Span<v128>;

// @inline
function loadPair<T>(address: usize, second: bool): v128 {
  if (isInteger<T>()) {
    const four = loadIntegers<T>(address);
    return f64x2.convert_low_i32x4_s(second ? v128.shuffle<f64>(four, four, 1, 1) : four);
  }
  const pair = address + (second ? 2 * sizeof<T>() : 0);
  return sizeof<T>() === 4 ? f64x2.promote_low_f32x4(v128.load64_zero(pair)) : v128.load(pair);
}

// @inline
function addSquare(sum: v128, difference: v128): v128 {
  return f64x2.add(sum, f64x2.mul(difference, difference));
}

/** Ward's criterion: ni nj / (ni + nj) · ‖μi − μj‖², the rise in squared error. */
@unmanaged
export class WardCost<T> {
  /** A region's `statistics` is its cluster. A single pixel needs none, and points at its samples, which lie lower in memory. */
  private regions: Span<Region>;
  private clusters: Pool;
  private samplesEnd: usize;
  /** A cluster is this many fours of bands and then a last four, which holds the area. */
  private wholeFours: i32;
  private lastBands: Span<v128> = span<v128>(2);
  private squaredScale: f64;
  /** A single pixel spelled out as a cluster, and where its samples are. */
  private spare: Cluster;
  private sparePixel: usize = 0;

  constructor(pixels: Partition, graph: Adjacency) {
    const frame: Frame = pixels.frame;
    const pixelBytes = usize(frame.bands) * sizeof<T>();
    this.samplesEnd = frame.samples + usize(frame.pixelCount) * pixelBytes;
    this.wholeFours = frame.bands >> 2;
    this.squaredScale = frame.scale * frame.scale;
    this.clusters = new Pool(32 * ((frame.bands >> 2) + 1));
    this.spare = span<v128>(2 * ((frame.bands >> 2) + 1));
    this.regions = graph.regions;
    for (let lane = 0; lane < 4; lane++) this.lastBands.as<i64>()[lane] = lane < (frame.bands & 3) ? -1 : 0;
    for (let pixel = 0; pixel < frame.pixelCount; pixel++) {
      this.regions[pixels.labels[pixel]].statistics = frame.samples + usize(pixel) * pixelBytes;
    }
  }

  @inline between(region: i32, neighbour: i32, _border: Border): f64 {
    const own = this.clusterOf(region);
    const address = this.regions[neighbour].statistics;
    const area = this.areaOf(own);
    if (this.isPixel(address)) return (area / (area + 1)) * this.distanceToPixel(own, address) * this.squaredScale;
    const other = changetype<Cluster>(address);
    const otherArea = this.areaOf(other);
    return ((area * otherArea) / (area + otherArea)) * this.distance(own, other) * this.squaredScale;
  }

  @inline join(kept: i32, absorbed: i32, _border: Border): void {
    // Always towards the newcomer from the larger, so that the rounding does not depend on which is kept.
    let larger = kept;
    let smaller = absorbed;
    if (this.areaOfRegion(absorbed) > this.areaOfRegion(kept)) {
      larger = absorbed;
      smaller = kept;
    }
    let union = changetype<Cluster>(this.regions[larger].statistics);
    if (this.isPixel(this.regions[larger].statistics))
      union = this.spellOut(this.regions[larger].statistics, changetype<Cluster>(this.clusters.take()));
    const other = this.clusterOf(smaller);
    const area = this.areaOf(union) + this.areaOf(other);
    const share = f64x2.splat(this.areaOf(other) / area);
    for (let v = 0, end = this.vectors; v < end; v++) {
      union[v] = f64x2.add(union[v], f64x2.mul(f64x2.sub(other[v], union[v]), share));
    }
    union.as<f64>()[2 * this.vectors - 1] = area;
    if (other !== this.spare) this.clusters.give(changetype<usize>(other));
    this.regions[kept].statistics = changetype<usize>(union);
  }

  remember(hub: i32, anchor: usize): usize {
    if (!anchor) anchor = allocate(16 * this.vectors);
    copyVectors(changetype<Cluster>(anchor), this.clusterOf(hub), this.vectors);
    return anchor;
  }

  drift(hub: i32, anchor: usize): f64 {
    return sqrt(this.distance(this.clusterOf(hub), changetype<Cluster>(anchor)) * this.squaredScale);
  }

  /** The size factor only grows, and the distance falls by no more than the hub's mean moves. */
  @inline steepness(_hub: i32, neighbour: i32, _border: Border, _cost: f64): f64 {
    return sqrt(this.areaOfRegion(neighbour));
  }

  areTwins(a: i32, b: i32): bool {
    const address = this.regions[b].statistics;
    if (this.areaOfRegion(a) !== this.areaOfRegion(b)) return false;
    if (this.isPixel(address)) return this.distanceToPixel(this.clusterOf(a), address) === 0;
    return sameVectors(this.clusterOf(a), changetype<Cluster>(address), this.vectors);
  }

  @inline private get vectors(): i32 {
    return 2 * this.wholeFours + 2;
  }

  @inline private areaOf(cluster: Cluster): f64 {
    return cluster.as<f64>()[4 * this.wholeFours + 3];
  }

  @inline private areaOfRegion(region: i32): f64 {
    return this.isPixel(this.regions[region].statistics)
      ? 1
      : this.areaOf(changetype<Cluster>(this.regions[region].statistics));
  }

  @inline private isPixel(address: usize): bool {
    return address < this.samplesEnd;
  }

  @inline private clusterOf(region: i32): Cluster {
    const address = this.regions[region].statistics;
    if (!this.isPixel(address)) return changetype<Cluster>(address);
    if (address !== this.sparePixel) this.spellOut((this.sparePixel = address), this.spare);
    return this.spare;
  }

  @inline private spellOut(pixel: usize, cluster: Cluster): Cluster {
    const last = 2 * this.wholeFours;
    for (let v = 0; v < last; v += 2, pixel += 4 * sizeof<T>()) {
      cluster[v] = loadPair<T>(pixel, false);
      cluster[v + 1] = loadPair<T>(pixel, true);
    }
    cluster[last] = v128.and(loadPair<T>(pixel, false), this.lastBands[0]);
    cluster[last + 1] = f64x2.replace_lane(v128.and(loadPair<T>(pixel, true), this.lastBands[1]), 1, 1);
    return cluster;
  }

  @inline private distance(a: Cluster, b: Cluster): f64 {
    let even = f64x2.splat(0);
    let odd = even;
    const last = 2 * this.wholeFours;
    for (let v = 0; v < last; v += 2) {
      even = addSquare(even, f64x2.sub(a[v], b[v]));
      odd = addSquare(odd, f64x2.sub(a[v + 1], b[v + 1]));
    }
    return this.finishDistance(even, odd, f64x2.sub(a[last], b[last]), f64x2.sub(a[last + 1], b[last + 1]));
  }

  @inline private distanceToPixel(a: Cluster, pixel: usize): f64 {
    let even = f64x2.splat(0);
    let odd = even;
    const last = 2 * this.wholeFours;
    for (let v = 0; v < last; v += 2, pixel += 4 * sizeof<T>()) {
      even = addSquare(even, f64x2.sub(a[v], loadPair<T>(pixel, false)));
      odd = addSquare(odd, f64x2.sub(a[v + 1], loadPair<T>(pixel, true)));
    }
    const lastEven = f64x2.sub(a[last], loadPair<T>(pixel, false));
    return this.finishDistance(even, odd, lastEven, f64x2.sub(a[last + 1], loadPair<T>(pixel, true)));
  }

  @inline private finishDistance(even: v128, odd: v128, lastEven: v128, lastOdd: v128): f64 {
    even = addSquare(even, v128.and(lastEven, this.lastBands[0]));
    odd = addSquare(odd, v128.and(lastOdd, this.lastBands[1]));
    const sum = f64x2.add(even, odd);
    return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1);
  }
}
