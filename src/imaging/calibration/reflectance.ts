// From a camera's counts to reflectance: (sample − dark) / (white − dark).
import type { Image } from '../image.ts';
import { allocate, asNumbers, isFloat, type Numbers, typeOf } from '../samples.ts';
import { validPixels } from '../valid-pixels.ts';
import type { FlatField } from './flat-field.ts';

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
