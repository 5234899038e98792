import type { MergeTree } from '../segmentation/types.ts';
import { bytesOf } from './samples.ts';

/** SciPy wants one tree, so separate valid parts are joined last, at an infinite cost. */
function linkageRows({ startCount, children, costs }: MergeTree): Float64Array {
  const rows = new Float64Array(4 * Math.max(startCount - 1, 0));
  const leavesUnder = new Uint32Array(2 * startCount).fill(1, 0, startCount);
  const hasParent = new Uint8Array(startCount + costs.length);
  let nextNode = startCount;
  const join = (a: number, b: number, cost: number) => {
    const leaves = (leavesUnder[a] as number) + (leavesUnder[b] as number);
    rows.set([a, b, cost, leaves], 4 * (nextNode - startCount));
    leavesUnder[nextNode] = leaves;
    return nextNode++;
  };
  costs.forEach((cost, merge) => join(children[2 * merge] as number, children[2 * merge + 1] as number, cost));
  for (const child of children) hasParent[child] = 1;
  let joined = hasParent.indexOf(0);
  for (let root = joined + 1; root < hasParent.length; root++)
    if (!hasParent[root]) joined = join(root, joined, Infinity);
  return rows;
}

/** A `.npy` file of float64, with a row for each merge: its two nodes, its cost, and the start regions in it. */
export function encodeLinkage(tree: MergeTree): Uint8Array {
  const rows = linkageRows(tree);
  const description = `{'descr': '<f8', 'fortran_order': False, 'shape': (${rows.length / 4}, 4), }`;
  // The magic, version 1.0 and the length of the rest of a header of 128 bytes.
  const header = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${description.padEnd(117)}\n`, 'latin1');
  return Buffer.concat([header, bytesOf(rows)]);
}
