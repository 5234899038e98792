import { allocate } from './arena';
import { Joins, Partition } from './partition';
import { copyVectors } from './simd';
import { Span, zeros } from './span';

/** Where two regions touch. A method's own sums along it follow in memory, and add up when borders become one. */
@unmanaged
export class Border {
  low: i32;
  high: i32;
  /** The next border with the same `high` label. The merge engine puts the border that took this one's sums here. */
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

/** For borders that keep only their length. */
@unmanaged
export class NoSums {
  @inline add(_border: Border, _pixel: i32, _next: i32): void {}
}

/** The region adjacency graph, as a list of its edges. */
@unmanaged
export class Borders {
  count: i32 = 0;
  private first: usize;
  private borderBytes: usize;
  /** By label, its borders with lower labels: few, since only regions that reach its top row can have appeared before it. */
  private chains: Span<usize>;

  constructor(
    public regionCount: i32,
    public sumVectors: i32,
  ) {
    this.borderBytes = offsetof<Border>() + 16 * sumVectors;
    this.chains = zeros<usize>(regionCount + 1);
    // A planar graph has fewer than three edges a node.
    this.first = allocate(u64(regionCount) * 3 * this.borderBytes);
  }

  @inline at(index: i32): Border {
    return changetype<Border>(this.first + usize(index) * this.borderBytes);
  }

  @inline private find(low: i32, high: i32): Border | null {
    let link = this.chains[high];
    while (link && changetype<Border>(link).low !== low) link = changetype<Border>(link).link;
    return changetype<Border | null>(link);
  }

  /** Leaves the new border's length and sums to the caller. */
  @inline private append(low: i32, high: i32): Border {
    const border = this.at(this.count++);
    border.low = low;
    border.high = high;
    border.link = this.chains[high];
    this.chains[high] = changetype<usize>(border);
    return border;
  }

  /** The border of two regions, made empty if they have none yet. */
  @inline between(a: i32, b: i32): Border {
    const known = this.find(min(a, b), max(a, b));
    if (known) return known;
    const border = this.append(min(a, b), max(a, b));
    border.length = 0;
    for (let v = 0; v < this.sumVectors; v++) border.sums[v] = f32x4.splat(0);
    return border;
  }

  /** Becomes the graph of the joined regions, in place. */
  contract(joins: Joins): void {
    const newLabels = joins.newLabels;
    const sumVectors = this.sumVectors;
    const count = this.count;
    this.count = 0;
    this.regionCount = joins.newCount;
    this.chains.clear(joins.newCount + 1);
    for (let index = 0; index < count; index++) {
      const old = this.at(index);
      const low = min(newLabels[old.low], newLabels[old.high]);
      const high = max(newLabels[old.low], newLabels[old.high]);
      if (low === high) continue;
      const known = this.find(low, high);
      if (known) {
        known.add(old, sumVectors);
      } else {
        const border = this.append(low, high);
        border.length = old.length;
        copyVectors(border.sums, old.sums, sumVectors);
      }
    }
  }
}

/** Visits the pairs (pixel, pixel + step) in a row that lie in two regions. */
function traceRow<Sums>(borders: Borders, labels: Span<i32>, start: i32, end: i32, step: i32, sums: Sums): void {
  for (let block = start; block < end; block += 32) {
    let crossings: u32 = 0;
    for (let i = 0; i < 32 && block + i < end; i += 4) {
      const here = v128.load(labels.addressOf(block + i));
      const next = v128.load(labels.addressOf(block + i + step));
      const bothValid = i32x4.gt_s(i32x4.min_s(here, next), i32x4.splat(0));
      crossings |= i32x4.bitmask(v128.andnot(bothValid, i32x4.eq(here, next))) << i;
    }
    if (end - block < 32) crossings &= (1 << (end - block)) - 1;
    for (; crossings; crossings &= crossings - 1) {
      const pixel = block + ctz(crossings);
      const border = borders.between(labels[pixel], labels[pixel + step]);
      border.length++;
      sums.add(border, pixel, pixel + step);
    }
  }
}

/** Finds a partition's borders, and calls `sums.add(border, pixel, next)` for each pair of pixels across one. */
export function traceBorders<Sums>(partition: Partition, sumVectors: i32, sums: Sums): Borders {
  const borders = new Borders(partition.count, sumVectors);
  const width = partition.frame.width;
  const pixelCount = partition.frame.pixelCount;
  for (let row = 0; row < pixelCount; row += width) {
    traceRow<Sums>(borders, partition.labels, row, row + width - 1, 1, sums);
    if (row + width < pixelCount) traceRow<Sums>(borders, partition.labels, row, row + width, width, sums);
  }
  return borders;
}

export function plainBorders(partition: Partition): Borders {
  return traceBorders<NoSums>(partition, 0, new NoSums());
}
