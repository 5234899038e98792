// Brings an image into the kernels' memory, with its valid pixels and its scale.
import { memoryLimit, memoryNeeded, SegmentationError } from './memory.ts';
import type { MethodParameters } from './parameters.ts';
import type { Raster, Samples, Shape } from './types.ts';
import type { Address, Workspace } from './workspace.ts';

export interface Frame extends Shape {
  address: Address;
  fullScale: number;
}

/** In the order of `SampleType` in kernels/frame.ts. */
const sampleTypes = [Uint8Array, Uint16Array, Int16Array, Float32Array, Float64Array] as const;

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

function check(image: Raster, mask: Uint8Array | undefined): void {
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

/** Reflectance goes a little past 1 on highlights, which must not throw a frame to the next step. */
const reflectanceHeadroom = 2;

/** The first of a few coarse steps that holds the samples, so that one camera's frames get the same one. */
function impliedFullScale(data: Samples, largest: number): number {
  if (data.BYTES_PER_ELEMENT === 1) return 255;
  const isFloat = kindOf(data).startsWith('Float');
  if (isFloat && largest <= reflectanceHeadroom) return 1;
  if (isFloat && largest <= 255) return 255;
  let step = 4096;
  while (step - 1 < largest) step *= 4;
  return step - 1;
}

export function loadFrame(workspace: Workspace, image: Raster, parameters: MethodParameters, mask?: Uint8Array): Frame {
  check(image, mask);
  const { width, height, bands, data } = image;
  const { kernels } = workspace;
  const Type = heldAs[kindOf(data)] ?? Float64Array;
  const needed = memoryNeeded(image, parameters.method, Type.BYTES_PER_ELEMENT) - data.byteLength;
  if (needed > memoryLimit) {
    const gibibytes = (bytes: number) => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
    throw new SegmentationError(
      'too-large',
      `Segmenting ${width} × ${height} × ${bands} by ${parameters.method} takes about ${gibibytes(needed)}, but one frame may have ${gibibytes(memoryLimit)}. Crop it, or choose fewer bands.`,
    );
  }

  const samples = kernels.reserve(data.length * Type.BYTES_PER_ELEMENT);
  const numbers = kindOf(data).startsWith('Big') ? Float64Array.from<number | bigint>(data, Number) : data;
  workspace
    .view<{ set(source: ArrayLike<number>): void }>(Type, samples, data.length)
    .set(numbers as ArrayLike<number>);

  const validAddress = kernels.reserve(width * height);
  const valid = workspace.view(Uint8Array, validAddress, width * height).fill(1);
  for (const bytes of [image.valid, mask]) {
    if (bytes) for (let pixel = 0; pixel < bytes.length; pixel++) if (!bytes[pixel]) valid[pixel] = 0;
  }

  const address = kernels.newFrame(width, height, bands, sampleTypes.indexOf(Type), samples, validAddress);
  const largest = kernels.survey(address, parameters.nodata ?? image.nodata ?? Number.NaN);
  const fullScale = parameters.fullScale ?? image.fullScale ?? impliedFullScale(data, largest);
  kernels.setScale(address, 255 / fullScale);
  return { address, width, height, bands, fullScale };
}
