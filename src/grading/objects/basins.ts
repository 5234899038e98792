// Parts a grid along its edges, at ever coarser levels.
import type { Address } from '../../segmentation/kernel-memory.ts';
import type { Workspace } from '../planes/workspace.ts';
import { type Cells, lookWeights } from '../scene/cells.ts';
import { copyIn } from '../workspace.ts';

/** The gradients under which borders merge, round by round. A gradient of 0.1 is a step of about 10% in brightness. */
export const mergeLevels = Array.from({ length: 10 }, (_, round) => 0.015 * 1.5 ** round);

/** The numbers of 32 bits in `Basin` of kernels/basins.ts. */
const basinFields = 16;

export interface Basin {
  label: number;
  /** The mean of each channel. */
  look: number[];
  area: number;
  /** Its sides on the frame's edge. */
  rim: number;
  x: number;
  y: number;
  /** The sum over its blocks. */
  gradient: number;
  /** The length of its borders with other basins. */
  perimeter: number;
  /** The length of those with the belt, and the sum of the gradient along them. */
  beltLength: number;
  beltGradient: number;
}

/** It lives until the end of the workspace's scope. */
export class Basins {
  readonly #workspace: Workspace;
  readonly #graph: Address;
  readonly #grid: Cells;

  constructor(workspace: Workspace, grid: Cells, evidence: Float32Array, outline: number) {
    const { kernels } = workspace;
    const { width, height, valid, channels } = grid;
    const looks = kernels.reserve(16 * valid.length);
    workspace.view(Float32Array, looks, 4 * valid.length).fill(0);
    for (const [lane, channel] of channels.entries())
      workspace.scoped(() =>
        kernels.interleave(looks, lane, copyIn(workspace, channel), valid.length, lookWeights[lane] as number),
      );
    this.#workspace = workspace;
    this.#grid = grid;
    this.#graph = kernels.findBasins(
      looks,
      copyIn(workspace, evidence),
      copyIn(workspace, valid),
      width,
      height,
      outline,
    );
  }

  get #fields() {
    const [count = 0, borderCount = 0, basins = 0, borders = 0] = this.#workspace.view(Uint32Array, this.#graph, 4);
    return { count, borderCount, borders, sums: this.#workspace.view(Float32Array, basins, basinFields * (count + 1)) };
  }

  /** Labels run from 1 to this, and change at each merge. */
  get count(): number {
    return this.#fields.count;
  }

  /** By block. */
  gradient(): Float32Array {
    const [address = 0] = this.#workspace.view(Uint32Array, this.#graph + 16, 1);
    return this.#workspace.view(Float32Array, address, this.#grid.valid.length).slice();
  }

  /** See `mergeBasins`. */
  merge(limit: number, faint: number): void {
    this.#workspace.kernels.mergeBasins(this.#graph, limit, faint);
  }

  /** Visits the basins that are taken for belt. One object stands for each in turn, since there are thousands. */
  eachOfBelt(leastArea: number, visit: (basin: Basin) => void): void {
    this.#workspace.kernels.sumOutlines(this.#graph);
    const { count, sums } = this.#fields;
    const look = this.#grid.channels.map(() => 0.5);
    const basin = {
      label: 0,
      look,
      area: 0,
      rim: 0,
      x: 0,
      y: 0,
      gradient: 0,
      perimeter: 0,
      beltLength: 0,
      beltGradient: 0,
    };
    for (let label = 1, at = basinFields; label <= count; label++, at += basinFields) {
      const area = sums[at + 4] as number;
      if (area < leastArea || (sums[at + 5] as number) > 0) continue;
      for (let lane = 0; lane < look.length; lane++)
        look[lane] = (sums[at + lane] as number) / area / (lookWeights[lane] as number);
      basin.label = label;
      basin.area = area;
      basin.rim = sums[at + 6] as number;
      basin.x = (sums[at + 7] as number) / area;
      basin.y = (sums[at + 8] as number) / area;
      basin.gradient = sums[at + 9] as number;
      basin.perimeter = sums[at + 11] as number;
      basin.beltLength = sums[at + 12] as number;
      basin.beltGradient = sums[at + 13] as number;
      visit(basin);
    }
  }

  setEvidence({ label, area }: Basin, evidence: number): void {
    this.#fields.sums[basinFields * label + 5] = evidence * area;
  }

  /** By label: 1 where the evidence is for goods. */
  goods(): Int32Array {
    const { count, sums } = this.#fields;
    const goods = new Int32Array(count + 1);
    for (let label = 1; label <= count; label++) goods[label] = Number((sums[basinFields * label + 5] as number) > 0);
    return goods;
  }

  /** `gradient` is the sum along the border. */
  eachBorder(visit: (a: number, b: number, gradient: number, length: number) => void): void {
    const { borderCount, borders } = this.#fields;
    const ends = this.#workspace.view(Int32Array, borders, 4 * borderCount);
    const sums = this.#workspace.view(Float32Array, borders, 4 * borderCount);
    for (let at = 0; at < ends.length; at += 4)
      visit(ends[at] as number, ends[at + 1] as number, sums[at + 2] as number, sums[at + 3] as number);
  }

  /** Gives each block the value of its basin's label, which by default is that label. */
  paint(values: Int32Array = new Int32Array(this.count + 1).map((_, label) => label)): Uint32Array {
    const workspace = this.#workspace;
    const { length } = this.#grid.valid;
    return workspace.scoped(() => {
      const out = workspace.kernels.reserve(4 * length);
      workspace.kernels.paintBasins(out, this.#graph, length, copyIn(workspace, values));
      return workspace.view(Uint32Array, out, length).slice();
    });
  }
}
