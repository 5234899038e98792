import { Means } from '../means';
import { addProduct, laneSum, Spectrum } from '../simd';
import { Span, span } from '../span';

/** Neighbours are sorted into this many rings by their distance. */
const RINGS = 32;
const RINGS_IN_REACH: f32 = 12;

/** A neighbour's mean, seen from the mean of the region that is being scored. */
@unmanaged
class NeighbourMean {
  offset: Spectrum;
  squaredLength: f32;
  /** A pixel that is nearer than this to its own mean is out of reach of this mean and all later ones. */
  clearance: f32;
  ring: i32;
}

/** One region's neighbours at a time. */
@unmanaged
export class NeighbourMeans {
  /** Ends with two that no pixel can reach. */
  list: Span<NeighbourMean>;
  count: i32 = 0;
  private unsorted: Span<NeighbourMean>;
  private offsets: Spectrum;
  private ringEnds: Span<i32> = span<i32>(RINGS + 1);

  constructor(
    private means: Means,
    capacity: i32,
  ) {
    this.list = span<NeighbourMean>(capacity + 2);
    this.unsorted = span<NeighbourMean>(capacity + 2);
    this.offsets = span<v128>(i64(capacity) * means.vectors);
  }

  load(label: i32, neighbours: Span<i32>, count: i32): void {
    const vectors = this.means.vectors;
    const own = this.means.of(label);
    for (let i = 0; i < count; i++) {
      const mean = this.means.of(neighbours[i]);
      const offset = this.offsets.from(i * vectors);
      let squares = f32x4.splat(0);
      for (let v = 0; v < vectors; v++) {
        const difference = f32x4.sub(mean[v], own[v]);
        offset[v] = difference;
        squares = addProduct(squares, difference, difference);
      }
      const neighbour = this.list[i];
      neighbour.offset = offset;
      neighbour.squaredLength = laneSum(squares);
      neighbour.clearance = -1;
    }
    this.count = count;
    this.endList();
  }

  /** Puts the nearest first. A mean is out of a pixel's reach when they are further apart than `reach`. */
  sort(reach: f32): void {
    const unsorted = this.list;
    const sorted = this.unsorted;
    const ringEnds = this.ringEnds;
    const ringWidth = reach / RINGS_IN_REACH;
    for (let v = 0; v <= RINGS / 4; v++) ringEnds.as<v128>()[v] = i32x4.splat(0);
    for (let i = 0; i < this.count; i++) {
      const neighbour = unsorted[i];
      neighbour.ring = min(i32(sqrt(neighbour.squaredLength) / ringWidth), RINGS - 1);
      neighbour.clearance = f32(neighbour.ring) * ringWidth - reach;
      ringEnds[neighbour.ring + 1]++;
    }
    for (let ring = 1, end = 0; ring < RINGS; ring++) ringEnds[ring] = end += ringEnds[ring];
    for (let i = 0; i < this.count; i++) sorted.as<v128>()[ringEnds[unsorted[i].ring]++] = unsorted.as<v128>()[i];
    this.list = sorted;
    this.unsorted = unsorted;
    this.endList();
  }

  @inline private endList(): void {
    for (let i = this.count; i < this.count + 2; i++) {
      this.list[i].offset = this.offsets;
      this.list[i].squaredLength = 0;
      this.list[i].clearance = Infinity;
    }
  }
}
