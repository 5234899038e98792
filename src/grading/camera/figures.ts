// What a picture says about the camera that took it. Where there is a belt, only the belt is measured, so the goods have no say.
import type { Raster } from '../../segmentation/types.ts';
import type { Cells } from '../scene/cells.ts';
import type { Colour } from '../scene/model.ts';
import { median, quantile } from '../statistics/summaries.ts';
import { spectrumOf } from './light.ts';
import { commonestLook, type Look, samplePlaces } from './looks.ts';
import type { Figures } from './model.ts';

/** In units of white: about what rounding to 8 bits leaves. */
export const leastDetail = 0.002;
/** The side of JPEG's blocks. */
const period = 8;

/** The mean of the short, the middle and the long wavelengths. A colour camera's bands run the other way from a cube's. */
function thirdsOf(spectrum: number[]): number[] {
  const rising = spectrum.length === 3 ? spectrum.toReversed() : spectrum;
  return [0, 1, 2].map((third) => {
    const bands = rising.slice(Math.floor((third * rising.length) / 3), Math.ceil(((third + 1) * rising.length) / 3));
    return bands.reduce((sum, level) => sum + level) / bands.length;
  });
}

/** The mean step in tone from a cell to the next. Blur takes it away, and so does fog. */
function sharpnessOf({ width, valid, channels: [tone = new Float32Array()] }: Cells, places: number[]): number {
  let [sum, count] = [0, 0];
  for (const place of places) {
    for (const step of [1, width]) {
      for (
        let at = place, left = 4;
        left > 0 && valid[at + step] && (step > 1 || (at + 1) % width);
        at += step, left--, count++
      )
        sum += Math.abs((tone[at + step] as number) - (tone[at] as number));
    }
  }
  return sum / (count || 1) + leastDetail;
}

/** Of the whole frame, since the belt may be grey. */
function colourfulnessOf(cells: Cells): number {
  const places = samplePlaces(cells);
  let sum = 0;
  for (const channel of cells.channels.slice(1)) for (const at of places) sum += Math.abs(channel[at] as number);
  return sum / (places.length || 1) + leastDetail / 10;
}

/** Immerkær's filter, which leaves little of a picture but its noise. */
function roughnessAt(data: ArrayLike<number>, at: number, across: number, down: number): number {
  const bend = (middle: number) =>
    (data[middle - across] as number) - 2 * (data[middle] as number) + (data[middle + across] as number);
  return (bend(at - down) - 2 * bend(at) + bend(at + down)) / 6;
}

/** Bands share a surface's texture but not their noise, so the difference of two shows noise even on a rough belt. */
function noiseOf({ width, bands }: Raster, data: ArrayLike<number>, pixels: number[], scale: number) {
  const [plain, apart] = [[0], [0]];
  const middle = bands >> 1;
  for (const pixel of pixels) {
    const [one, other] = [middle, Math.max(middle - 1, 0)].map((band) =>
      roughnessAt(data, pixel * bands + band, bands, width * bands),
    ) as [number, number];
    if (!Number.isFinite(one - other)) continue;
    plain.push(Math.abs(one));
    apart.push(Math.abs(one - other));
  }
  return { noise: median(plain) / scale + leastDetail, colourNoise: median(apart) / scale + leastDetail };
}

/** How much larger the steps between pixels are at one place in every eight than at the usual one. */
function blockinessOf({ width, bands }: Raster, data: ArrayLike<number>, pixels: number[], scale: number): number {
  const ratios = [1, width].map((step) => {
    const sums = new Float64Array(period).fill(Math.sqrt(leastDetail));
    for (const pixel of pixels) {
      const phase = step === 1 ? pixel % width : Math.floor(pixel / width);
      for (let offset = 0, at = pixel * bands + (bands >> 1); offset < period; offset++, at += step * bands) {
        const change = Math.abs((data[at + step * bands] as number) - (data[at] as number)) / scale || 0;
        (sums[(phase + offset) % period] as number) += Math.sqrt(change + leastDetail);
      }
    }
    return quantile(sums, 1) / median(sums);
  });
  // A pattern on the belt may do the same, but seldom both ways.
  return Math.min(...ratios) ** 2;
}

/** `places` are cells. `taught` is where the search for their commonest look starts. */
export function measureCamera(
  image: Raster,
  cells: Cells,
  places: number[],
  taught: Look,
  colour: Colour,
): { look: Look; figures: Figures } {
  const { width, height } = image;
  const data = (
    typeof image.data[0] === 'bigint' ? Float64Array.from(image.data as BigInt64Array, Number) : image.data
  ) as ArrayLike<number>;
  const pixels: number[] = [];
  for (const [index, at] of places.entries()) {
    // Odd pixels too, or JPEG's blocks would be seen from one side only.
    const [x, y] = [2 * (at % cells.width) + (index & 1), 2 * Math.floor(at / cells.width) + (index & 1)];
    if (x > 0 && y > 0 && x < width - period && y < height - period) pixels.push(y * width + x);
  }
  const look = commonestLook(cells, places, taught);
  const [short = 1, middle = 1, long = 1] = thirdsOf(spectrumOf(look, colour));
  const scale = colour.white - colour.black;
  const figures = {
    size: Math.sqrt(width * height),
    brightness: (short + middle + long) / 3,
    colourBalance: long / short,
    tint: middle / Math.sqrt(short * long),
    colourfulness: colourfulnessOf(cells),
    sharpness: sharpnessOf(cells, places),
    ...noiseOf(image, data, pixels, scale),
    blockiness: blockinessOf(image, data, pixels, scale),
  };
  return { look, figures };
}
