// The picture as a viewer should see it: any depth and band count, as 8-bit RGB.
import type { Image } from '../image.ts';

/** Three bytes a pixel, row by row. */
export interface Picture {
  width: number;
  height: number;
  rgb: Uint8Array;
}

const redGreenBlueNm = [640, 550, 460];
/** A band further than this from a primary does not stand for it. */
const primaryToleranceNm = 60;
const stretchSampleSize = 8192;
/** The share of pixels at each end that a stretch clips, so that a glint or a hot pixel does not dim the rest. */
const clippedShare = 0.005;
/** A camera's linear counts look too dark on a screen without it. */
const cubeGamma = 1.6;
const toneSteps = 1024;

/** One channel's byte for the pixel whose samples start at `first`. */
type ToneAt = (first: number) => number;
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
function stretchOf(image: Image, shown: number[], valid?: ArrayLike<number>): [number, number] {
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

function paintInvalid({ width, height, rgb }: Picture, valid: ArrayLike<number>): void {
  const square = Math.max(2, Math.round(Math.max(width, height) / 96));
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      if (valid[pixel]) continue;
      const shade = (Math.floor(x / square) + Math.floor(y / square)) & 1 ? 0 : 22;
      rgb[pixel * 3] = 24 + shade;
      rgb[pixel * 3 + 1] = 40 + shade;
      rgb[pixel * 3 + 2] = 96 + shade;
    }
  }
}

/**
 * 8-bit grey and colour pictures are shown as they are, and everything else is stretched to its own range.
 * Pixels that are 0 in `valid`, for which a label map will do, become a blue chequerboard.
 */
export function displayPicture(image: Image, valid: ArrayLike<number> | undefined = image.valid): Picture {
  const { width, height, bands, data } = image;
  const shown = displayBands(image);
  const rgb = new Uint8Array(width * height * 3);
  const isPlain = data instanceof Uint8Array && bands <= 3 && (image.fullScale ?? 255) === 255;
  if (isPlain && shown.join() === '0,1,2') rgb.set(data);
  else {
    const isTrueColour = trueColourBands(image) !== undefined;
    const gamma = bands > 3 && isTrueColour ? cubeGamma : 1;
    const tones = new Uint8ClampedArray(toneSteps).map((_, step) => 255 * (step / (toneSteps - 1)) ** (1 / gamma));
    const shared = isPlain ? ([0, 255] as const) : isTrueColour ? stretchOf(image, shown, valid) : undefined;
    const [red, green, blue] = shown.map((band) => {
      const [black, white] = shared ?? stretchOf(image, [band], valid);
      const gain = (toneSteps - 1) / (white - black);
      return (first: number) => {
        const step = (Number(data[first + band]) - black) * gain + 0.5;
        return tones[step > 0 ? Math.min(step, toneSteps - 1) | 0 : 0] as number;
      };
    }) as [ToneAt, ToneAt, ToneAt];
    for (let from = 0, to = 0; to < rgb.length; from += bands, to += 3) {
      const tone = red(from);
      rgb[to] = tone;
      rgb[to + 1] = bands === 1 ? tone : green(from);
      rgb[to + 2] = bands === 1 ? tone : blue(from);
    }
  }
  const picture = { width, height, rgb };
  if (valid) paintInvalid(picture, valid);
  return picture;
}
