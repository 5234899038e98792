// Checks an image, and copies its samples into the memory of some kernels.
import type { Address, Arena, KernelMemory } from './kernel-memory.ts';
import { SegmentationError } from './memory.ts';
import type { Raster, Samples } from './types.ts';

/** In the order of `SampleType` in kernels/frame.ts. */
export const sampleTypes = [Uint8Array, Uint16Array, Int16Array, Float32Array, Float64Array] as const;

/** The narrowest of `sampleTypes` that holds each kind of array. */
const heldAs: Record<string, (typeof sampleTypes)[number]> = {
  Uint8Array,
  Uint8ClampedArray: Uint8Array,
  Int8Array: Int16Array,
  Uint16Array,
  Int16Array,
  Float32Array,
  Uint32Array: Float64Array,
  Int32Array: Float64Array,
  Float64Array,
  BigUint64Array: Float64Array,
  BigInt64Array: Float64Array,
};

const kindOf = (data: Samples | undefined) => data?.[Symbol.toStringTag] ?? '';

export function checkImage(image: Raster, mask: Uint8Array | undefined): void {
  const { width, height, bands, data, valid } = image;
  const refuse = (message: string) => {
    throw new SegmentationError('invalid', message);
  };
  const shape = `${width} × ${height} × ${bands}`;
  if (![width, height, bands].every((size) => Number.isInteger(size) && size > 0)) {
    refuse(`An image's width, height and bands must be whole numbers from 1, but they are ${shape}.`);
  }
  if (!heldAs[kindOf(data)]) refuse("An image's data must be a typed array, such as a Uint8Array or a Float32Array.");
  if (data.length !== width * height * bands) {
    refuse(`The image's data holds ${data.length} samples, but ${shape} is ${width * height * bands}.`);
  }
  for (const [name, bytes] of Object.entries({ mask, valid })) {
    if (bytes && bytes.length !== width * height) {
      refuse(`\`${name}\` has ${bytes.length} pixels, but the image has ${width * height} (${width} × ${height}).`);
    }
  }
  if (image.fullScale !== undefined && !(image.fullScale > 0 && Number.isFinite(image.fullScale))) {
    refuse(`The image's fullScale must be a number above 0, but it is ${image.fullScale}.`);
  }
}

export const heldTypeOf = (data: Samples) => heldAs[kindOf(data)] ?? Float64Array;

/** `type` is a `SampleType` of kernels/frame.ts. */
export function copySamples(memory: KernelMemory<Arena>, data: Samples): { address: Address; type: number } {
  const Type = heldTypeOf(data);
  const address = memory.kernels.reserve(data.length * Type.BYTES_PER_ELEMENT);
  const numbers = kindOf(data).startsWith('Big') ? Float64Array.from<number | bigint>(data, Number) : data;
  memory.view<{ set(source: ArrayLike<number>): void }>(Type, address, data.length).set(numbers as ArrayLike<number>);
  return { address, type: sampleTypes.indexOf(Type) };
}
