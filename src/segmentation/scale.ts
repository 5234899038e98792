// Chooses which sample values count as the levels 0 and 255, from a fixed sample of the frame.
import type { Samples, Shape } from './types.ts';

/** A sample's level is (sample − offset) · 255 / fullScale. */
export interface Scale {
  fullScale: number;
  offset: number;
}

/** A frame in the kernels' memory. Good until the next call of a kernel. */
export interface FrameView extends Shape {
  data: Uint8Array | Uint16Array | Int16Array | Float32Array | Float64Array;
  valid: Uint8Array;
}

/** What most of a frame's samples are like, in their own unit. */
export interface Spread {
  /** All but a hundredth of the samples lie above `low`, and as many below `high`. */
  low: number;
  high: number;
  /** The median step between adjacent samples that differ. It is 0 in a drawing, where hardly any do. */
  noise: number;
}

const sampleSize = 1024;
const outlyingShare = 0.01;
/** Where fewer adjacent samples than this differ, they are edges and not noise. */
const leastNoisyShare = 0.1;

/** Reflectance goes past 1 on highlights, so a scale holds samples of up to this many times its own value. */
export const headroom = 2;

/** A faint frame is stretched until it fills the scale or its noise has this many levels, if that gains `leastStretch` times. */
const stretchedNoise = 2;
const leastStretch = 4;
/** Noise alone spans fewer of its median steps than this, even in tens of megapixels. */
const noiseSpan = 12;

/** The golden ratio's multiples fall evenly on rows, columns and bands, whatever their counts. */
const evenShare = (index: number) => (index * 0.6180339887498949) % 1;

/** `pixels` are valid ones, as `samplePixels` gives them. */
export function spreadOf({ width, bands, data, valid }: FrameView, pixels: Int32Array, liveBands: number[]): Spread {
  const count = Math.min(sampleSize, pixels.length * liveBands.length);
  const values = new Float64Array(count);
  const steps = new Float64Array(count);
  let [pairCount, stepCount] = [0, 0];
  for (let i = 0; i < count; i++) {
    const pixel = pixels[i % pixels.length] ?? 0;
    const turn = Math.floor(evenShare(i % pixels.length) * liveBands.length) + Math.floor(i / pixels.length);
    const at = pixel * bands + (liveBands[turn % liveBands.length] ?? 0);
    const value = data[at] ?? 0;
    values[i] = value;
    if ((pixel + 1) % width === 0 || !valid[pixel + 1]) continue;
    pairCount++;
    if (data[at + bands] !== value) steps[stepCount++] = Math.abs((data[at + bands] ?? 0) - value);
  }
  values.sort();
  const outlying = Math.floor(outlyingShare * count);
  const noise = stepCount > leastNoisyShare * pairCount ? steps.subarray(0, stepCount).sort()[stepCount >> 1] : 0;
  return { low: values[outlying] ?? 0, high: values[count - 1 - outlying] ?? 0, noise: noise ?? 0 };
}

export const samplePixelCount = (validCount: number) => Math.min(sampleSize, validCount);

const isFloat = (data: Samples) => data[Symbol.toStringTag].startsWith('Float');

/** The first of a few coarse steps that holds most samples, so that one camera's frames get the same one. */
export function usualFullScale(data: Samples, { low, high }: Spread): number {
  const largest = Math.max(-low, high);
  if (isFloat(data) && largest <= headroom) return 1;
  if (isFloat(data) && largest <= 255) return 255;
  let step = 4096;
  while (step - 1 < largest) step *= 4;
  return step - 1;
}

/** A power of two for a frame that has next to no contrast or noise on its usual scale, such as temperatures in kelvin. */
export function stretchedFullScale(data: Samples, { low, high, noise }: Spread, usual: number): number | undefined {
  // One count of whole numbers stays within the noise's levels, too.
  const step = isFloat(data) ? noise : Math.max(noise, 1);
  const needed = Math.max(headroom * (high - low), (step * 255) / stretchedNoise);
  if (needed === 0 || needed * leastStretch > usual) return undefined;
  let fullScale = 1;
  while (fullScale < needed) fullScale *= 2;
  while (fullScale / 2 >= needed) fullScale /= 2;
  return fullScale;
}

/** 0, unless the frame lies outside the scale. Then its low samples come to lie in the scale's second quarter. */
export function offsetFor({ low, high }: Spread, fullScale: number): number {
  const quarter = fullScale / 4;
  return low > fullScale || high < 0 ? (Math.floor(low / quarter) - 1) * quarter : 0;
}

/** Whether any band varies by more than noise does. An empty belt does not, and so keeps its camera's usual scale. */
export function showsAnything({ bands, data, valid }: FrameView, { noise }: Spread): boolean {
  const lows = new Float64Array(bands).fill(Infinity);
  const highs = new Float64Array(bands).fill(-Infinity);
  for (let pixel = 0; pixel < valid.length; pixel++) {
    for (let band = 0; valid[pixel] && band < bands; band++) {
      const value = data[pixel * bands + band] ?? 0;
      if (value < (lows[band] ?? 0)) lows[band] = value;
      if (value > (highs[band] ?? 0)) highs[band] = value;
      if ((highs[band] ?? 0) - (lows[band] ?? 0) > noiseSpan * noise) return true;
    }
  }
  return false;
}
