import { Span, span, zeros } from '../span';
import { Tree } from '../tree';

/** Puts the start regions in an order in which those beneath any node of the tree are one stretch. */
@unmanaged
export class Family {
  nodeCount: i32;
  /** By node; 0 for a root. */
  parents: Span<i32>;
  /** By node, where its stretch starts and how long it is. Label 0 lies in no stretch. */
  firsts: Span<i32>;
  lengths: Span<i32>;

  constructor(public tree: Tree) {
    const startCount = tree.start.count;
    const nodeCount = startCount + tree.mergeCount;
    const parents = zeros<i32>(nodeCount + 1);
    const firsts = span<i32>(nodeCount + 1);
    const lengths = span<i32>(nodeCount + 1);
    const children = tree.children;
    for (let label = 1; label <= startCount; label++) lengths[label] = 1;
    for (let node = startCount + 1, at = 0; node <= nodeCount; node++, at += 2) {
      lengths[node] = lengths[children[at]] + lengths[children[at + 1]];
      parents[children[at]] = node;
      parents[children[at + 1]] = node;
    }
    firsts[0] = -1;
    for (let node = nodeCount, taken = 0; node > 0; node--) {
      if (!parents[node]) {
        firsts[node] = taken;
        taken += lengths[node];
      }
      if (node <= startCount) continue;
      const at = 2 * (node - startCount - 1);
      firsts[children[at]] = firsts[node];
      firsts[children[at + 1]] = firsts[node] + lengths[children[at]];
    }
    this.nodeCount = nodeCount;
    this.parents = parents;
    this.firsts = firsts;
    this.lengths = lengths;
  }

  /** Whether `other` is this node or lies beneath it. */
  @inline holds(node: i32, other: i32): bool {
    return other <= node && u32(this.firsts[other] - this.firsts[node]) < u32(this.lengths[node]);
  }
}
