// Samples that are stored as they are, with nothing between them.
import type { Raster, Samples, Shape } from '../../segmentation/types.ts';
import type { SampleType } from '../image.ts';
import { interleave } from '../interleave.ts';
import { orient } from '../orient.ts';
import { samplesIn, sizeOf, swapBytes } from '../samples.ts';

export interface RawLayout {
  interleave: 'bsq' | 'bil' | 'bip';
  bigEndian: boolean;
}

type TypedShape = Shape & { type: SampleType };

export const byteLengthOf = ({ width, height, bands, type }: TypedShape) => width * height * bands * sizeOf(type);

/** Shares the memory of `bytes` where they are in the right order already, and never changes them. */
export function unpack(bytes: Uint8Array, shape: TypedShape, layout: RawLayout): Samples {
  const { type } = shape;
  const swap = layout.bigEndian && sizeOf(type) > 1;
  const samples =
    layout.interleave === 'bip' || shape.bands === 1
      ? samplesIn(swap ? new Uint8Array(bytes) : bytes, type)
      : interleave(bytes, shape, type, layout.interleave);
  if (swap) swapBytes(samples, sizeOf(type));
  return samples;
}

/** The orientation that swaps rows and columns. */
const transposed = 5;

/** For an image whose samples run down each column first, as in Fortran and MATLAB. */
export const fromColumns = (image: Raster) =>
  orient({ ...image, width: image.height, height: image.width }, transposed);
