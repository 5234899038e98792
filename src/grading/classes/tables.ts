// Rows of numbers in the kernels' memory, each padded with zeros to whole vectors.
import type { Address } from '../../segmentation/kernel-memory.ts';
import { type GradingWorkspace, padded } from '../workspace.ts';

export interface Table {
  address: Address;
  count: number;
  /** Of a row, without its padding. */
  length: number;
}

/** There is at least one row, and all are equally long. */
export function putRows(workspace: GradingWorkspace, rows: number[][]): Table {
  const [count, length] = [rows.length, (rows[0] as number[]).length];
  const address = workspace.kernels.reserve(4 * count * padded(length));
  const values = workspace.view(Float32Array, address, count * padded(length)).fill(0);
  for (const [index, row] of rows.entries()) values.set(row, index * padded(length));
  return { address, count, length };
}

export const rowOf = (workspace: GradingWorkspace, { address, length }: Table, index: number): number[] =>
  Array.from(workspace.view(Float32Array, address + 4 * index * padded(length), length));

/** For each of `points`, the index of the nearest of `centres` and the distance to it. */
export function findNearest(workspace: GradingWorkspace, points: Table, centres: number[][]) {
  return workspace.scoped(() => {
    const { address, count } = putRows(workspace, centres);
    const found = workspace.kernels.nearestRows(
      points.address,
      points.count,
      address,
      count,
      padded(points.length) / 4,
    );
    return {
      nearest: workspace.view(Int32Array, found, points.count).slice(),
      distances: workspace.view(Float32Array, found + 4 * points.count, points.count).slice(),
    };
  });
}
