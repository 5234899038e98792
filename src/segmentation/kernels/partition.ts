import { Frame } from './frame';
import { endOfRun } from './runs';
import { Span, span } from './span';

/** A label for each pixel: 0 if it is invalid, else from 1 to `count` in order of first appearance. Regions are connected. */
@unmanaged
export class Partition {
  labels: Span<i32>;
  count: i32 = 0;

  constructor(public frame: Frame) {
    this.labels = span<i32>(frame.pixelCount);
  }

  /** The first pixel after `start`, at most `limit`, that has another label. */
  @inline runEnd(start: i32, limit: i32): i32 {
    return endOfRun(this.labels, start, limit);
  }

  /** Becomes `source`, which may be this partition, with its regions joined as in `joins`. */
  relabel(source: Partition, joins: Joins): void {
    const labels = this.labels;
    const before = source.labels;
    const newLabels = joins.newLabels;
    for (let pixel = 0, end = this.frame.pixelCount; pixel < end; pixel++) labels[pixel] = newLabels[before[pixel]];
    this.count = joins.newCount;
  }
}

/** Which of the labels from 1 to `count` become one region: `join` them, `settle`, then read `newLabels`. */
@unmanaged
export class Joins {
  /** Until `settle`, a forest in which each label points to a lower one, or to itself. */
  newLabels: Span<i32>;
  newCount: i32;

  constructor(public count: i32) {
    const parents = span<i32>(count + 1);
    for (let label = 0; label <= count; label++) parents[label] = label;
    this.newLabels = parents;
    this.newCount = count;
  }

  /** The lowest label of those joined with this one. */
  @inline root(label: i32): i32 {
    const parents = this.newLabels;
    while (parents[label] !== label) {
      const grandparent = parents[parents[label]];
      parents[label] = grandparent;
      label = grandparent;
    }
    return label;
  }

  @inline join(a: i32, b: i32): void {
    const rootA = this.root(a);
    const rootB = this.root(b);
    this.newLabels[max(rootA, rootB)] = min(rootA, rootB);
  }

  /** Numbers the joined regions by their lowest labels, which keeps the order of first appearance. */
  settle(): Joins {
    const labels = this.newLabels;
    let count = 0;
    for (let label = 1; label <= this.count; label++) {
      const parent = labels[label];
      count += i32(parent === label);
      labels[label] = select(count, labels[parent], parent === label);
    }
    this.newCount = count;
    return this;
  }

  /** Follows these settled joins with later ones. */
  extend(later: Joins): void {
    for (let label = 1; label <= this.count; label++) this.newLabels[label] = later.newLabels[this.newLabels[label]];
    this.newCount = later.newCount;
  }
}

/** Each valid pixel as a region of its own. */
export function singlePixels(frame: Frame): Partition {
  const partition = new Partition(frame);
  let count = 0;
  for (let pixel = 0; pixel < frame.pixelCount; pixel++) partition.labels[pixel] = frame.valid[pixel] ? ++count : 0;
  partition.count = count;
  return partition;
}
