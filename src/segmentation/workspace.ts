// The segmentation kernels, and the reuse of their memory from frame to frame.
import { type Address, type Arena, KernelMemory } from './kernel-memory.ts';
import { kernelsBase64 } from './kernels.generated.ts';

export type { Address };

/** kernels/index.ts, as the host sees it. */
export interface Kernels extends Arena {
  newFrame(width: number, height: number, bands: number, type: number, samples: Address, valid: Address): Address;
  survey(frame: Address, nodata: number): number;
  validCount(frame: Address): number;
  samplePixels(frame: Address, count: number): Address;
  setScale(frame: Address, scale: number): void;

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

  baseLevel(tree: Address, merges: number, sigma: number): Address;
  estimateLevels(base: Address, sampleSize: number, levels: Address, count: number, out: Address): void;
  describeRegions(partition: Address, image: Address, sigma: number): Address;
}

let compiled: WebAssembly.Module | undefined;

export class Workspace extends KernelMemory<Kernels> {
  constructor() {
    compiled ??= new WebAssembly.Module(Buffer.from(kernelsBase64, 'base64'));
    super(compiled);
  }
}

/** Reusing memory saves its page faults, but it never shrinks, so a workspace past this is left to the garbage collector. */
const keptBytes = 192 * 2 ** 20;
let kept: Workspace | undefined;
let large: WeakRef<Workspace> | undefined;

/** Lends an empty workspace to work that needs about `bytes`. */
export function inSpareWorkspace<Result>(bytes: number, work: (workspace: Workspace) => Result): Result {
  const workspace = (bytes > keptBytes ? large?.deref() : undefined) ?? kept ?? new Workspace();
  try {
    return workspace.scoped(() => work(workspace));
  } finally {
    const isLarge = workspace.bytes > keptBytes;
    if (isLarge) large = new WeakRef(workspace);
    kept = isLarge ? undefined : workspace;
  }
}
