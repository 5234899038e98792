// An instance of a module of kernels, with its memory.
import { memoryLimit, SegmentationError } from './memory.ts';

/** Where something lies in the kernels' memory. */
export type Address = number;

/** What every module built on kernels/arena.ts exports. */
export interface Arena {
  mark(): Address;
  release(mark: Address): void;
  reserve(bytes: number): Address;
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
