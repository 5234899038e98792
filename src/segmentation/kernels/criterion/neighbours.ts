import { Borders } from '../borders';
import { Span, span, zeros } from '../span';

/** Each region's neighbours, one list after another by label. */
@unmanaged
export class Neighbours {
  /** A region's list runs from `ends[label - 1]` to `ends[label]`. */
  ends: Span<i32>;
  labels: Span<i32>;

  constructor(regionCount: i32, mostBorders: i32) {
    this.ends = zeros<i32>(regionCount + 2);
    this.labels = span<i32>(2 * i64(mostBorders));
  }

  fill(borders: Borders): void {
    const ends = this.ends;
    const labels = this.labels;
    for (let index = 0; index < borders.count; index++) {
      ends[borders.at(index).low + 1]++;
      ends[borders.at(index).high + 1]++;
    }
    for (let label = 1; label <= borders.regionCount; label++) ends[label] += ends[label - 1];
    // Each entry moves from its list's start to its end.
    for (let index = 0; index < borders.count; index++) {
      const border = borders.at(index);
      labels[ends[border.low]++] = border.high;
      labels[ends[border.high]++] = border.low;
    }
  }

  clone(regionCount: i32): Neighbours {
    const copy = new Neighbours(regionCount, this.ends[regionCount] / 2);
    copy.ends.copy(this.ends, regionCount + 1);
    copy.labels.copy(this.labels, this.ends[regionCount]);
    return copy;
  }

  @inline of(label: i32): Span<i32> {
    return this.labels.from(this.ends[label - 1]);
  }

  @inline countOf(label: i32): i32 {
    return this.ends[label] - this.ends[label - 1];
  }
}
