import { mark, release } from './arena';
import { Crossings, visitCrossings } from './crossings';
import { Joins, Partition } from './partition';
import { copyVectors } from './simd';
import { alignedZeros, Span, span, zeros } from './span';

/** Where two regions touch. A method's own sums along it follow in memory, and add up when borders become one. */
@unmanaged
export class Border {
  low: i32;
  high: i32;
  /** The next in a listing's chain. The merge engine puts the border that took this one's sums here. */
  link: usize;
  /** In pairs of adjacent pixels. */
  length: i32;

  @inline get sums(): Span<v128> {
    return changetype<Span<v128>>(changetype<usize>(this) + offsetof<Border>());
  }

  @inline add(other: Border, sumVectors: i32): void {
    this.length += other.length;
    for (let v = 0; v < sumVectors; v++) this.sums[v] = f32x4.add(this.sums[v], other.sums[v]);
  }
}

/** A region's borders with lower labels: few, since only regions that reach its top row can have appeared before it. */
@unmanaged
class Listing {
  /** The first four of those labels, then zeros. */
  lows: v128;
  /** Their borders. Later ones hang in a chain from the fourth. */
  borders: v128;
}

/** The region adjacency graph, as a list of its edges. */
@unmanaged
export class Borders {
  count: i32 = 0;
  private first: usize;
  private borderBytes: usize;

  constructor(
    public regionCount: i32,
    public sumVectors: i32,
  ) {
    this.borderBytes = offsetof<Border>() + 16 * sumVectors;
    // A planar graph has fewer than three edges a node.
    this.first = alignedZeros<v128>(3 * i64(regionCount) * (1 + sumVectors)).addressOf(0);
  }

  @inline at(index: i32): Border {
    return changetype<Border>(this.first + usize(index) * this.borderBytes);
  }

  /** The border of two regions. If they have none yet it is the next in the list, whose labels are left to the caller. */
  @inline lookUp(listings: Span<Listing>, low: i32, high: i32): Border {
    const listing = listings.from(high).as<i32>();
    const lows = listings[high].lows;
    const fits = i32x4.bitmask(v128.or(i32x4.eq(lows, i32x4.splat(low)), i32x4.eq(lows, i32x4.splat(0))));
    if (!fits) return this.lookUpInChain(changetype<Border>(listing[7]), low);
    // Whether a border is new cannot be predicted, so this has no branch for it.
    const slot = ctz(fits);
    const isNew = listing[slot] === 0;
    const border = select(changetype<i32>(this.at(this.count)), listing[4 + slot], isNew);
    this.count += i32(isNew);
    listings[high].lows = v128.or(lows, v128.and(i32x4.splat(low), i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(slot))));
    listing[4 + slot] = border;
    return changetype<Border>(border);
  }

  private lookUpInChain(fourth: Border, low: i32): Border {
    let border = changetype<Border>(fourth.link);
    while (changetype<usize>(border) && border.low !== low) border = changetype<Border>(border.link);
    if (changetype<usize>(border)) return border;
    border = this.at(this.count++);
    border.link = fourth.link;
    fourth.link = changetype<usize>(border);
    return border;
  }

  /** Becomes the graph of the joined regions, in place. */
  contract(joins: Joins): void {
    const scratch = mark();
    const listings = zeros<Listing>(joins.newCount + 1);
    const newLabels = joins.newLabels;
    const sumVectors = this.sumVectors;
    const count = this.count;
    for (let index = 0; index < count; index++) this.at(index).link = 0;
    this.count = 0;
    this.regionCount = joins.newCount;
    for (let index = 0; index < count; index++) {
      const old = this.at(index);
      const low = min(newLabels[old.low], newLabels[old.high]);
      const high = max(newLabels[old.low], newLabels[old.high]);
      if (low === high) continue;
      const known = this.count;
      const border = this.lookUp(listings, low, high);
      if (this.count === known) {
        border.add(old, sumVectors);
      } else {
        border.low = low;
        border.high = high;
        border.length = old.length;
        copyVectors(border.sums, old.sums, sumVectors);
      }
    }
    release(scratch);
  }
}

@unmanaged
class Tracer<Sums> {
  private listings: Span<Listing>;
  private crossed: Span<usize>;

  constructor(
    private partition: Partition,
    private borders: Borders,
    private sums: Sums,
  ) {
    this.listings = alignedZeros<Listing>(partition.count + 1);
    this.crossed = span<usize>(partition.frame.width);
  }

  visit(crossings: Crossings): void {
    const labels = this.partition.labels;
    const borders = this.borders;
    const listings = this.listings;
    const crossed = this.crossed;
    const pixels = crossings.pixels;
    for (let i = 0, count = crossings.count, step = crossings.step; i < count; i++) {
      const low = min(labels[pixels[i]], labels[pixels[i] + step]);
      const high = max(labels[pixels[i]], labels[pixels[i] + step]);
      const border = borders.lookUp(listings, low, high);
      border.low = low;
      border.high = high;
      border.length++;
      crossed[i] = changetype<usize>(border);
    }
    this.sums.add(crossings, crossed);
  }
}

/** Finds a partition's borders. `sums.add(crossings, crossed)` gets the address of each crossing's border. */
export function traceBorders<Sums>(partition: Partition, sumVectors: i32, sums: Sums): Borders {
  const borders = new Borders(partition.count, sumVectors);
  const scratch = mark();
  visitCrossings<Tracer<Sums>>(partition, new Tracer<Sums>(partition, borders, sums));
  release(scratch);
  return borders;
}

@unmanaged
class NoSums {
  @inline add(_crossings: Crossings, _crossed: Span<usize>): void {}
}

/** Borders that keep only their length. */
export function plainBorders(partition: Partition): Borders {
  return traceBorders<NoSums>(partition, 0, new NoSums());
}
