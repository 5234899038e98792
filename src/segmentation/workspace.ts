// An instance of the kernels, with its memory.
import { kernelsBase64 } from './kernels.generated.ts';
import { memoryLimit, SegmentationError } from './memory.ts';

/** Where something lies in the kernels' memory. */
export type Address = number;

/** kernels/index.ts, as the host sees it. */
export interface Kernels {
  mark(): Address;
  release(mark: Address): void;
  reserve(bytes: number): Address;

  newFrame(width: number, height: number, bands: number, type: number, samples: Address, valid: Address): Address;
  survey(frame: Address, nodata: number): number;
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

interface ArrayType<View> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): View;
  BYTES_PER_ELEMENT: number;
}

let compiled: WebAssembly.Module | undefined;

function outOfMemory(): never {
  throw new SegmentationError(
    'too-large',
    `Segmenting this image takes more than the ${memoryLimit / 2 ** 30} GiB that one frame may have. Crop it, or choose fewer bands.`,
  );
}

export class Workspace {
  readonly kernels: Kernels;
  readonly #memory = new WebAssembly.Memory({ initial: 16 });

  constructor() {
    compiled ??= new WebAssembly.Module(Buffer.from(kernelsBase64, 'base64'));
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory: this.#memory }, arena: { outOfMemory } });
    this.kernels = exports as unknown as Kernels;
  }

  get bytes(): number {
    return this.#memory.buffer.byteLength;
  }

  /** Good until the next call of a kernel, which may move the memory. */
  view<View>(Type: ArrayType<View>, address: Address, length: number): View {
    // Addresses past 2 GiB arrive as negative numbers.
    return new Type(this.#memory.buffer, address >>> 0, length);
  }

  /** Frees what `work` allocates. */
  scoped<Result>(work: () => Result): Result {
    const mark = this.kernels.mark();
    try {
      return work();
    } finally {
      this.kernels.release(mark);
    }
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
