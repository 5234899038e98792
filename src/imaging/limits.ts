// The largest image that is read at all. A method may need a smaller one: see `memoryNeeded`.
import type { Shape } from '../segmentation/types.ts';
import { ImageError } from './errors.ts';
import type { SampleType } from './image.ts';
import { sizeOf } from './samples.ts';

export const limits = {
  pixels: 100_000_000,
  bands: 4096,
  /** Of the decoded samples, and of any one file. It is the most that Node reads at once. */
  bytes: 2 ** 31 - 1,
};

export const describeShape = ({ width, height, bands }: Shape) =>
  [width, height, bands].map((size) => size.toLocaleString('en')).join(' × ');

/** How an image passes the limits, in words, if it does. */
export function excessOf(shape: Shape, type: SampleType): string | undefined {
  const pixels = shape.width * shape.height;
  const over = (limit: string) => `${describeShape(shape)} (${type}), over the limit of ${limit}`;
  if (pixels > limits.pixels) return over(`${limits.pixels / 1e6} megapixels`);
  if (shape.bands > limits.bands) return over(`${limits.bands.toLocaleString('en')} bands`);
  return pixels * shape.bands * sizeOf(type) > limits.bytes ? over('2 GiB of samples') : undefined;
}

export function checkShape(name: string, shape: Shape, type: SampleType): void {
  if (![shape.width, shape.height, shape.bands].every((size) => Number.isInteger(size) && size > 0)) {
    throw new ImageError('corrupt', `${name} describes an image of ${describeShape(shape)}, which cannot be.`);
  }
  const excess = excessOf(shape, type);
  if (excess) throw new ImageError('too-large', `${name} is ${excess}. Split it into smaller images.`);
}
