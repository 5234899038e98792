import type { Raster } from '../segmentation/types.ts';
import { firstBands, pickBands } from './bands.ts';

/** Keeps the first `bands` bands, and makes the last one, alpha, the mask of valid pixels if any is transparent. */
export function splitAlpha<Picture extends Raster>(image: Picture, bands = image.bands - 1): Picture {
  const { data, bands: stride } = image;
  const valid = new Uint8Array(image.width * image.height);
  for (let pixel = 0; pixel < valid.length; pixel++) valid[pixel] = data[(pixel + 1) * stride - 1] ? 1 : 0;
  return { ...image, bands, data: pickBands(image, firstBands(bands)), ...(valid.includes(0) && { valid }) };
}
