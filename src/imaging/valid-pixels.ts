// The mask of the pixels that hold a reading.
import type { Raster } from '../segmentation/types.ts';
import { firstBands, pickBands } from './bands.ts';

/** Keeps the first `bands` bands, and makes the last one, alpha, the mask of valid pixels if any is transparent. */
export function splitAlpha<Picture extends Raster>(image: Picture, bands = image.bands - 1): Picture {
  const { data, bands: stride } = image;
  const valid = new Uint8Array(image.width * image.height);
  for (let pixel = 0; pixel < valid.length; pixel++) valid[pixel] = data[(pixel + 1) * stride - 1] ? 1 : 0;
  return { ...image, bands, data: pickBands(image, firstBands(bands)), ...(valid.includes(0) && { valid }) };
}

export function bothValid(a?: Uint8Array, b?: Uint8Array): Uint8Array | undefined {
  return a && b ? a.map((valid, pixel) => valid & (b[pixel] as number)) : (a ?? b);
}

/** For samples that are about to lose their stored values: a pixel is invalid where all of them are `nodata`. */
export function validUnless(nodata: number | undefined, { data, bands, valid }: Raster): Uint8Array | undefined {
  if (nodata === undefined) return valid;
  const found = new Uint8Array(data.length / bands);
  for (let pixel = 0, at = 0; pixel < found.length; pixel++) {
    for (const end = at + bands; at < end; at++) if (Number(data[at]) !== nodata) found[pixel] = 1;
  }
  return found.includes(0) ? bothValid(found, valid) : valid;
}
