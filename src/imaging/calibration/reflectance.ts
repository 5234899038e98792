// From a camera's counts to reflectance: (sample − dark) / (white − dark).
import type { Raster, Samples } from '../../segmentation/types.ts';
import type { Image } from '../image.ts';
import { allocate, isFloat, typeOf } from '../samples.ts';
import type { FlatField } from './flat-field.ts';

export type Numbers = Exclude<Samples, BigInt64Array | BigUint64Array>;

export const asNumbers = (samples: Samples): Numbers =>
  samples instanceof BigInt64Array || samples instanceof BigUint64Array
    ? Float64Array.from<bigint>(samples, Number)
    : samples;

/** Calibrating or binning changes the value that means no reading, so it is judged first, by the segmenter's rule. */
export function validPixels({ width, height, bands, data, valid, nodata }: Raster): Uint8Array | undefined {
  if (nodata === undefined) return valid;
  const samples = asNumbers(data);
  const missing = samples instanceof Float32Array ? Math.fround(nodata) : nodata;
  const tolerated = nodata === 0 || data instanceof Uint8Array ? bands - 1 : 0;
  return new Uint8Array(width * height).map((_, pixel) => {
    let count = 0;
    for (let at = pixel * bands; at < (pixel + 1) * bands; at++) if (samples[at] === missing) count++;
    return count <= tolerated ? (valid?.[pixel] ?? 1) : 0;
  });
}

/** With no white the samples stay counts of their own type, and so keep their full scale. */
export function subtractDark(image: Image, dark: Float32Array): Image {
  const samples = asNumbers(image.data);
  const type = typeOf(samples);
  const data = allocate(type, samples.length) as Numbers;
  const range = 2 ** (8 * data.BYTES_PER_ELEMENT);
  const least = type.startsWith('uint') ? 0 : -range / 2;
  const [lowest, highest] = isFloat(type) ? [-Infinity, Infinity] : [least, least + range - 1];
  const levels = isFloat(type) ? dark : dark.map(Math.round);
  for (let start = 0; start < data.length; start += levels.length) {
    for (let i = 0; i < levels.length; i++) {
      const value = (samples[start + i] as number) - (levels[i] as number);
      data[start + i] = value < lowest ? lowest : value > highest ? highest : value;
    }
  }
  return { ...image, data, valid: validPixels(image), nodata: undefined };
}

/** Gives the pixels that have no band left. */
function replaceDead(data: Float32Array, bands: number, { span, standIns }: FlatField): number[] {
  const lost: number[] = [];
  for (let start = 0; start < data.length; start += span.length) {
    for (let pair = 0, pixel = -1, missing = 0; pair < standIns.length; pair += 2) {
      const [at, standIn] = [start + (standIns[pair] as number), standIns[pair + 1] as number];
      data[at] = standIn < 0 ? 0 : (data[start + standIn] as number);
      if (standIn >= 0) continue;
      missing = pixel === Math.floor(at / bands) ? missing + 1 : 1;
      pixel = Math.floor(at / bands);
      if (missing === bands) lost.push(pixel);
    }
  }
  return lost;
}

export function toReflectance(image: Image, field: FlatField): Image {
  const { dark, span } = field;
  const samples = asNumbers(image.data);
  const data = new Float32Array(samples.length);
  const lineLength = image.width * image.bands;
  for (let line = 0; line < data.length; line += lineLength) {
    const [inDark, inSpan] = [line % dark.length, line % span.length];
    for (let i = 0; i < lineLength; i++) {
      data[line + i] = ((samples[line + i] as number) - (dark[inDark + i] as number)) / (span[inSpan + i] as number);
    }
  }
  const lost = replaceDead(data, image.bands, field);
  let valid = validPixels(image);
  if (lost.length > 0) valid = valid?.slice() ?? new Uint8Array(image.width * image.height).fill(1);
  if (valid) for (const pixel of lost) valid[pixel] = 0;
  return { ...image, data, valid, nodata: undefined, fullScale: 1 };
}
