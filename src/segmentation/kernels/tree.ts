import { mark, release } from './arena';
import { Joins, Partition } from './partition';
import { Span, span } from './span';

/** Nodes from 1 to `start.count` are the start regions, and merge i makes node `start.count + 1 + i`. */
@unmanaged
export class Tree {
  mergeCount: i32 = 0;
  /** Two nodes a merge, the lower first. */
  children: Span<i32>;
  costs: Span<f64>;
  /** With each region named by its lowest start label: the name that each merge ends, and the name that each joins. */
  ended: Span<i32> = changetype<Span<i32>>(0);
  joinedTo: Span<i32> = changetype<Span<i32>>(0);

  constructor(public start: Partition) {
    this.children = span<i32>(2 * i64(start.count));
    this.costs = span<f64>(start.count);
  }

  /** Gives the new node. */
  @inline add(a: i32, b: i32, cost: f64): i32 {
    const merge = this.mergeCount++;
    this.children[2 * merge] = min(a, b);
    this.children[2 * merge + 1] = max(a, b);
    this.costs[merge] = cost;
    return this.start.count + 1 + merge;
  }

  /** How the first `merges` merges join the start regions. */
  joinsAfter(merges: i32): Joins {
    const joins = new Joins(this.start.count);
    joins.newLabels.copy(this.joinedTo, this.start.count + 1);
    for (let merge = merges; merge < this.mergeCount; merge++) joins.newLabels[this.ended[merge]] = this.ended[merge];
    return joins.settle();
  }

  /** Readies the finished tree for cuts, which then read memory in order. Call it once the merging's memory is free. */
  index(): Tree {
    const count = this.start.count;
    const children = this.children;
    const ended = (this.ended = span<i32>(count));
    const joinedTo = (this.joinedTo = span<i32>(count + 1));
    const scratch = mark();
    const names = span<i32>(count + 1 + this.mergeCount);
    for (let label = 0; label <= count; label++) names[label] = label;
    joinedTo.copy(names, count + 1);
    for (let merge = 0, end = this.mergeCount; merge < end; merge++) {
      const a = names[children[2 * merge]];
      const b = names[children[2 * merge + 1]];
      names[count + 1 + merge] = min(a, b);
      ended[merge] = max(a, b);
    }
    // Apart from the loop above, whose reads would wait for the addresses of these writes.
    for (let merge = 0, end = this.mergeCount; merge < end; merge++) joinedTo[ended[merge]] = names[count + 1 + merge];
    release(scratch);
    return this;
  }

  /** The partition after the first `merges` merges. */
  cut(merges: i32): Partition {
    const partition = new Partition(this.start.frame);
    const scratch = mark();
    partition.relabel(this.start, this.joinsAfter(merges));
    release(scratch);
    return partition;
  }
}
