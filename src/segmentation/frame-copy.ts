import type { Address, FrameKernels, KernelMemory } from './kernel-memory.ts';
import { copySamples, sampleTypes } from './samples.ts';
import { type FrameView, samplePixelCount } from './scale.ts';
import type { Raster } from './types.ts';

/** The kernels' own copy of an image, which may be changed. Call `applyMasks`, then `survey`. */
export class FrameCopy {
  address: Address = 0;
  validCount = 0;
  /** The largest magnitude among the valid samples. */
  largest = 0;
  readonly #workspace: KernelMemory<FrameKernels>;
  readonly #image: Raster;
  readonly #valid: Address;
  #samples: { address: Address; type: number };

  constructor(workspace: KernelMemory<FrameKernels>, image: Raster) {
    this.#workspace = workspace;
    this.#image = image;
    this.#samples = copySamples(workspace, image.data);
    this.#valid = workspace.kernels.reserve(image.width * image.height);
  }

  get view(): FrameView {
    const { width, height, bands, data } = this.#image;
    const Type = sampleTypes[this.#samples.type] ?? Float64Array;
    return {
      width,
      height,
      bands,
      data: this.#workspace.view<FrameView['data']>(Type, this.#samples.address, data.length),
      valid: this.#workspace.view(Uint8Array, this.#valid, width * height),
    };
  }

  /** Makes all pixels valid, but for those that the image or the mask rules out. */
  applyMasks(mask?: Uint8Array): void {
    const valid = this.view.valid.fill(1);
    for (const bytes of [this.#image.valid, mask]) {
      if (bytes) for (let pixel = 0; pixel < bytes.length; pixel++) if (!bytes[pixel]) valid[pixel] = 0;
    }
  }

  /** Rules out pixels without a reading, and sets the public fields. Call it again after any change of the samples. */
  survey(nodata = Number.NaN): void {
    const { kernels } = this.#workspace;
    const { width, height, bands } = this.#image;
    this.address = kernels.newFrame(width, height, bands, this.#samples.type, this.#samples.address, this.#valid);
    this.largest = kernels.survey(this.address, nodata);
    this.validCount = kernels.validCount(this.address);
  }

  samplePixels(): Int32Array {
    const count = samplePixelCount(this.validCount);
    return this.#workspace.view(Int32Array, this.#workspace.kernels.samplePixels(this.address, count), count);
  }

  subtract(offset: number): void {
    // Whole numbers may have no room for what comes out.
    if (this.view.data.BYTES_PER_ELEMENT < 4)
      this.#samples = copySamples(this.#workspace, new Float32Array(this.view.data));
    const { data } = this.view;
    for (let at = 0; at < data.length; at++) data[at] = (data[at] ?? 0) - offset;
  }
}
