import type { MergeTree, Shape } from './types.ts';
import type { Address, Workspace } from './workspace.ts';

/** A merge tree in the kernels' memory. A level of it is named by how many merges lead there. */
export class KernelTree {
  readonly workspace: Workspace;
  readonly address: Address;
  readonly startCount: number;
  readonly mergeCount: number;

  constructor(workspace: Workspace, address: Address) {
    this.workspace = workspace;
    this.address = address;
    this.startCount = workspace.kernels.startCount(address);
    this.mergeCount = workspace.kernels.mergeCount(address);
  }

  /** Good until the next call of a kernel. */
  get costs(): Float64Array {
    return this.workspace.view(Float64Array, this.workspace.kernels.mergeCosts(this.address), this.mergeCount);
  }

  /** The level with this many regions, or the nearest that there is. */
  levelOf(regions: number): number {
    return Math.min(Math.max(this.startCount - regions, 0), this.mergeCount);
  }

  /** Gives the partition's address. */
  cut(level: number): Address {
    return this.workspace.kernels.cutTree(this.address, level);
  }

  copyOut({ width, height }: Shape): MergeTree {
    const { workspace, address, startCount, mergeCount } = this;
    const { kernels } = workspace;
    return {
      width,
      height,
      startCount,
      startLabels: workspace.view(Uint32Array, kernels.startLabels(address), width * height).slice(),
      children: workspace.view(Uint32Array, kernels.mergeChildren(address), 2 * mergeCount).map((node) => node - 1),
      costs: this.costs.slice(),
    };
  }
}
