// The mask of the pixels that hold a reading.
import type { Raster, Shape } from '../segmentation/types.ts';
import { firstBands, pickBands } from './bands.ts';
import { ImageError } from './errors.ts';
import { asNumbers, isFloat, typeOf } from './samples.ts';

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

/** `valid`, less the pixels that are nodata by the segmenter's rule: in any band, or in all where nodata is an ordinary value. */
export function validPixels({ width, height, bands, data, valid, nodata }: Raster): Uint8Array | undefined {
  if (nodata === undefined) return valid;
  const samples = asNumbers(data);
  const missing = samples instanceof Float32Array ? Math.fround(nodata) : nodata;
  const tolerated = nodata === 0 || typeOf(data) === 'uint8' ? bands - 1 : 0;
  const found = new Uint8Array(width * height);
  for (let pixel = 0, at = 0; pixel < found.length; pixel++) {
    let count = 0;
    for (const end = at + bands; at < end; at++) if (samples[at] === missing) count++;
    if (count <= tolerated && valid?.[pixel] !== 0) found[pixel] = 1;
  }
  return found;
}

/**
 * `floats` are the image's samples on another scale. This makes NaN those that were nodata, so that the same pixels
 * are invalid and the same bands are empty.
 */
export function nodataAsNaN(image: Raster, floats: Float32Array | Float64Array): void {
  const { bands, data, nodata } = image;
  if (nodata === undefined) return;
  const valid = validPixels({ ...image, valid: undefined }) as Uint8Array;
  const missing = data instanceof Float32Array ? Math.fround(nodata) : nodata;
  for (let pixel = valid.indexOf(0); pixel >= 0; pixel = valid.indexOf(0, pixel + 1)) {
    for (let at = pixel * bands; at < (pixel + 1) * bands; at++) if (Number(data[at]) === missing) floats[at] = NaN;
  }
}

/** One byte a pixel of `image`: 1 where the mask is neither black nor transparent. `role` names the mask in an error. */
export function maskFor(
  image: Pick<Shape, 'width' | 'height'>,
  { width, height, bands, data, valid }: Raster,
  role = 'the mask',
): Uint8Array {
  if (width !== image.width || height !== image.height) {
    const sizes = `The image is ${image.width} × ${image.height} pixels, but ${role} is ${width} × ${height}`;
    throw new ImageError('mismatch', `${sizes}. Give one of the image's size.`);
  }
  const mask = new Uint8Array(width * height);
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (valid?.[pixel] === 0) continue;
    for (let band = 0; band < bands; band++) if (data[pixel * bands + band]) mask[pixel] = 1;
  }
  return mask;
}

/** No instrument reads this much, so a float from here on is a fill value. */
const leastFill = 1e30;

/** Headers round a huge fill value, such as float32's lowest to -3.4e38. This gives all such samples the declared value. */
export function withExactFill<Picture extends Raster>(image: Picture): Picture {
  const { nodata = 0 } = image;
  if (!(Math.abs(nodata) >= leastFill) || !isFloat(typeOf(image.data))) return image;
  const stored = image.data as Float32Array | Float64Array;
  const fill = stored instanceof Float32Array ? Math.fround(nodata) : nodata;
  let data = stored;
  for (let at = 0; at < stored.length; at++) {
    const sample = stored[at] as number;
    if (sample === fill || !(Math.abs(sample) >= leastFill)) continue;
    // The samples may share the file's memory.
    if (data === stored) data = stored.slice();
    data[at] = fill;
  }
  return { ...image, data };
}
