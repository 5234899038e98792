// The segmentation kernels, as the host sees them.
import { type Address, type FrameKernels, type KernelMemory, workspacesOf } from './kernel-memory.ts';
import { kernelsBase64 } from './kernels.generated.ts';

export type { Address };

/** What kernels/index.ts exports. */
export interface Kernels extends FrameKernels {
  startByWatershed(frame: Address): Address;
  mergeByInspection(start: Address): Address;
  finishInspection(start: Address, tree: Address, detail: number, minArea: number): Address;

  startByQuadtree(frame: Address): Address;
  mergeByD(start: Address, inBatches: boolean): Address;

  surfaceNormals(frame: Address, pixelPitch: number, focalLength: number): Address;
  singlePixels(frame: Address): Address;
  mergeByWard(pixels: Address): Address;

  blankLike(partition: Address): Address;
  labelsOf(partition: Address): Address;
  regionCountOf(partition: Address): number;
  splitByKeys(partition: Address, keys: Address): Address;

  startCount(tree: Address): number;
  startLabels(tree: Address): Address;
  mergeCount(tree: Address): number;
  mergeChildren(tree: Address): Address;
  mergeCosts(tree: Address): Address;
  cutTree(tree: Address, merges: number): Address;

  baseLevel(tree: Address, merges: number, sigma: number, rowStep: number): Address;
  estimateLevels(base: Address, sampleSize: number, levels: Address, count: number, out: Address): void;
  describeRegions(partition: Address, image: Address, sigma: number): Address;
}

export type Workspace = KernelMemory<Kernels>;

export const { newWorkspace, inSpareWorkspace } = workspacesOf<Kernels>(kernelsBase64);
