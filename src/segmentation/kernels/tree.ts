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

  /** By node, the lowest start label beneath it, for the first `merges` merges. */
  lowestLabels(merges: i32): Span<i32> {
    const count = this.start.count;
    const lowest = span<i32>(count + 1 + merges);
    for (let label = 0; label <= count; label++) lowest[label] = label;
    for (let merge = 0; merge < merges; merge++) {
      lowest[count + 1 + merge] = min(lowest[this.children[2 * merge]], lowest[this.children[2 * merge + 1]]);
    }
    return lowest;
  }

  /** How the first `merges` merges join the start regions. */
  joinsAfter(merges: i32): Joins {
    const joins = new Joins(this.start.count);
    const scratch = mark();
    const lowest = this.lowestLabels(merges);
    for (let merge = 0; merge < merges; merge++) {
      joins.join(lowest[this.children[2 * merge]], lowest[this.children[2 * merge + 1]]);
    }
    release(scratch);
    return joins.settle();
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
