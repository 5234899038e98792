// An instance of a module of kernels with its memory, and the reuse of that memory from frame to frame.
import { memoryLimit, SegmentationError } from './memory.ts';

/** Where something lies in the kernels' memory. */
export type Address = number;

/** What every module built on kernels/arena.ts exports. */
export interface Arena {
  mark(): Address;
  release(mark: Address): void;
  reserve(bytes: number): Address;
}

/** What kernels/common.ts exports. */
export interface FrameKernels extends Arena {
  newFrame(width: number, height: number, bands: number, type: number, samples: Address, valid: Address): Address;
  survey(frame: Address, nodata: number): number;
  validCount(frame: Address): number;
  samplePixels(frame: Address, count: number): Address;
  setScale(frame: Address, scale: number): void;
}

interface ArrayType<View> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): View;
  BYTES_PER_ELEMENT: number;
}

function outOfMemory(): never {
  throw new SegmentationError(
    'too-large',
    `Segmenting this image takes more than the ${memoryLimit / 2 ** 30} GiB that one frame may have. Bin or crop it, or choose fewer bands.`,
  );
}

export class KernelMemory<Exports extends Arena> {
  readonly kernels: Exports;
  readonly #memory = new WebAssembly.Memory({ initial: 16 });

  constructor(module: WebAssembly.Module) {
    const { exports } = new WebAssembly.Instance(module, { env: { memory: this.#memory }, arena: { outOfMemory } });
    this.kernels = exports as unknown as Exports;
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

/** Makes instances of one module, which is compiled when the first is needed. */
export function workspacesOf<Exports extends Arena>(base64: string) {
  let compiled: WebAssembly.Module | undefined;
  let kept: KernelMemory<Exports> | undefined;
  let large: WeakRef<KernelMemory<Exports>> | undefined;

  function newWorkspace(): KernelMemory<Exports> {
    compiled ??= new WebAssembly.Module(Buffer.from(base64, 'base64'));
    return new KernelMemory(compiled);
  }

  /** Lends an empty workspace to work that needs about `bytes`. */
  function inSpareWorkspace<Result>(bytes: number, work: (workspace: KernelMemory<Exports>) => Result): Result {
    const workspace = (bytes > keptBytes ? large?.deref() : undefined) ?? kept ?? newWorkspace();
    try {
      return workspace.scoped(() => work(workspace));
    } finally {
      const isLarge = workspace.bytes > keptBytes;
      if (isLarge) large = new WeakRef(workspace);
      kept = isLarge ? undefined : workspace;
    }
  }

  return { newWorkspace, inSpareWorkspace };
}
