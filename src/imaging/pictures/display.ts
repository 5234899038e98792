// The picture as a viewer should see it: any depth and band count, as 8-bit RGB.
import type { Image } from '../image.ts';
import { bytesOf, isFloat, typeOf } from '../samples.ts';
import { validPixels } from '../valid-pixels.ts';

/** Three bytes a pixel, row by row. */
export interface Picture {
  width: number;
  height: number;
  rgb: Uint8Array;
}

const redGreenBlueNm = [640, 550, 460];
/** A band further than this from a primary does not stand for it. */
const primaryToleranceNm = 60;
const stretchSampleSize = 4096;
/** The share of pixels at each end that a stretch clips, so that a glint or a hot pixel does not dim the rest. */
const clippedShare = 0.005;
/** A camera's linear counts look too dark on a screen without it. */
const cubeGamma = 1.6;
const toneSteps = 1024;

type Stretch = readonly [black: number, white: number];
type Bands = Pick<Image, 'bands' | 'wavelengths'>;

/** The bands that are red, green and blue, where the image has them. */
function trueColourBands({ bands, wavelengths }: Bands): number[] | undefined {
  if (!wavelengths || bands < 3) return bands === 3 ? [0, 1, 2] : undefined;
  const nearest = redGreenBlueNm.map((nm) => {
    const distances = wavelengths.map((wavelength) => Math.abs(wavelength - nm));
    const least = Math.min(...distances);
    return least <= primaryToleranceNm ? distances.indexOf(least) : -1;
  });
  return nearest.includes(-1) || new Set(nearest).size < 3 ? undefined : nearest;
}

function spreadBands(bands: number): number[] {
  if (bands <= 3) return [0, Math.min(1, bands - 1), bands - 1];
  return [5 / 6, 1 / 2, 1 / 6].map((share) => Math.floor(bands * share));
}

/** The bands shown as red, green and blue: those nearest these colours, else three well spread. */
export const displayBands = (image: Bands) => trueColourBands(image) ?? spreadBands(image.bands);

/** The values to show as black and white, from the valid pixels of a fixed sample. */
function stretchOf(image: Image, shown: number[], valid?: ArrayLike<number>): Stretch {
  const { data, bands, nodata } = image;
  const pixels = image.width * image.height;
  const step = Math.max(1, (pixels * shown.length) / stretchSampleSize);
  const values: number[] = [];
  for (let i = 0; i * step < pixels; i++) {
    // The golden ratio's jitter keeps the sample from falling on a few columns.
    const pixel = Math.min(pixels - 1, Math.floor((i + ((i * 0.618034) % 1)) * step));
    if (valid && !valid[pixel]) continue;
    for (const band of shown) {
      const value = Number(data[pixel * bands + band]);
      if (Number.isFinite(value) && value !== nodata) values.push(value);
    }
  }
  const sorted = Float64Array.from(values).sort();
  const clipped = Math.floor(sorted.length * clippedShare);
  const [low = 0, high = 1] = [sorted[clipped], sorted[sorted.length - 1 - clipped]];
  // True colours keep their black. Heights, and bands shown in false colour, start anywhere.
  const black = shown.length === 1 && high > low ? low : Math.min(0, low);
  return [black, high > black ? high : black + 1];
}

const tonesFor = (gamma: number) =>
  new Uint8ClampedArray(toneSteps).map((_, step) => 255 * (step / (toneSteps - 1)) ** (1 / gamma));
const [linearTones, cubeTones] = [tonesFor(1), tonesFor(cubeGamma)];

const toneAt = (tones: Uint8ClampedArray, step: number) =>
  tones[step > 0 ? (step < tones.length - 1 ? (step + 0.5) | 0 : tones.length - 1) : 0] as number;

function copyBands(rgb: Uint8Array, data: Uint8Array, bands: number, [red = 0, green = 0, blue = 0]: number[]): void {
  for (let from = 0, to = 0; to < rgb.length; from += bands, to += 3) {
    rgb[to] = data[from + red] as number;
    rgb[to + 1] = data[from + green] as number;
    rgb[to + 2] = data[from + blue] as number;
  }
}

/** Each of the three has its own stretch. They go together, since a cube's pixel is a trip to memory. */
function paintBands(
  rgb: Uint8Array,
  { data, bands }: Image,
  shown: number[],
  stretches: Stretch[],
  tones: Uint8ClampedArray,
): void {
  const blacks = Float64Array.from(stretches, ([black]) => black);
  const gains = Float64Array.from(stretches, ([black, white]) => (toneSteps - 1) / (white - black));
  const [red = 0, green = 0, blue = 0] = shown;
  for (let from = 0, to = 0; to < rgb.length; from += bands, to += 3) {
    rgb[to] = toneAt(tones, (Number(data[from + red]) - (blacks[0] as number)) * (gains[0] as number));
    rgb[to + 1] = toneAt(tones, (Number(data[from + green]) - (blacks[1] as number)) * (gains[1] as number));
    rgb[to + 2] = toneAt(tones, (Number(data[from + blue]) - (blacks[2] as number)) * (gains[2] as number));
  }
}

/** Light and blue, so that it is like no grey of a depth map, whose nearest pixels are black. */
const hatching = [Uint8Array.of(58, 104, 188), Uint8Array.of(112, 156, 226)];

function paintInvalid({ width, height, rgb }: Picture, valid: ArrayLike<number>): void {
  const stripe = Math.max(2, Math.round(Math.max(width, height) / 128));
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      if (valid[pixel]) continue;
      const colour = hatching[Math.floor((x + y) / stripe) & 1] as Uint8Array;
      for (let channel = 0; channel < 3; channel++) rgb[3 * pixel + channel] = colour[channel] as number;
    }
  }
}

/** The pixels that have a reading to show, as far as the bands that are `shown` tell. */
function readablePixels(image: Image, shown: number[]): Uint8Array | undefined {
  const { width, height, bands, data } = image;
  const valid = validPixels(image);
  if (!isFloat(typeOf(data))) return valid;
  const readable = valid?.slice() ?? new Uint8Array(width * height).fill(1);
  for (const band of new Set(shown)) {
    for (let pixel = 0; pixel < readable.length; pixel++)
      if (!Number.isFinite(data[pixel * bands + band])) readable[pixel] = 0;
  }
  return readable;
}

/**
 * 8-bit grey and colour pictures are shown as they are, and everything else is stretched to its own range.
 * Invalid pixels are hatched in blue. Where the valid ones are `known`, as by a label map, that spares the search.
 */
export function displayPicture(image: Image, known?: Uint8Array | Uint32Array | 'all'): Picture {
  const { width, height, bands, data } = image;
  const shown = displayBands(image);
  const valid = known === 'all' ? undefined : (known ?? readablePixels(image, shown));
  const rgb = new Uint8Array(width * height * 3);
  const isPlain = typeOf(data) === 'uint8' && bands <= 3 && (image.fullScale ?? 255) === 255;
  const isTrueColour = trueColourBands(image) !== undefined;
  if (isPlain && shown.join() === '0,1,2') rgb.set(bytesOf(data));
  else if (isPlain) copyBands(rgb, bytesOf(data), bands, shown);
  else {
    const tones = bands > 3 && isTrueColour ? cubeTones : linearTones;
    const shared = isTrueColour || bands === 1 ? stretchOf(image, [...new Set(shown)], valid) : undefined;
    paintBands(
      rgb,
      image,
      shown,
      shown.map((band) => shared ?? stretchOf(image, [band], valid)),
      tones,
    );
  }
  const picture = { width, height, rgb };
  if (valid) paintInvalid(picture, valid);
  return picture;
}
