import { Matrix } from 'ml-matrix';
import type { GradingWorkspace } from '../workspace.ts';
import { findNearest, putRows } from './tables.ts';

const rounds = 8;

export const meanOf = (rows: number[][]) => new Matrix(rows).mean('column');

/** Up to `count` groups of rows that lie close together, by k-means from the first rows. None is empty. */
export function clustersOf(workspace: GradingWorkspace, rows: number[][], count: number): number[][][] {
  return workspace.scoped(() => {
    const table = putRows(workspace, rows);
    let groups = rows.slice(0, count).map((row) => [row]);
    for (let round = 0; round < rounds; round++) {
      const { nearest } = findNearest(workspace, table, groups.map(meanOf));
      groups = groups
        .map((_, group) => rows.filter((_, row) => nearest[row] === group))
        .filter(({ length }) => length > 0);
    }
    return groups;
  });
}
