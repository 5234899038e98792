// From an image as it was stored to the image that is segmented.
import type { Shape } from '../../segmentation/types.ts';
import { ImageError } from '../errors.ts';
import { type Image, joinNotes } from '../image.ts';
import { describeShape } from '../limits.ts';
import { asNumbers, isFloat, sizeOf, typeOf } from '../samples.ts';
import { demosaic } from './bayer.ts';
import { binned } from './bin.ts';
import { cut, cutSamples, keepsAllBands, type Selection, type Window, windowOf } from './cut.ts';
import { emptyBandsIn } from './empty-bands.ts';
import { type FlatField, flatFieldOf } from './flat-field.ts';
import { subtractDark, toReflectance } from './reflectance.ts';
import { type BayerPattern, formatBands } from './selection.ts';

export type Shade = 'white' | 'dark';

export interface Reference extends Image {
  /** For a white reference of another exposure than the frame's: the dark frame that was taken with it. */
  dark?: Image;
}

/** A reference of the frame's height is used pixel by pixel. Any other is a line camera's, and its lines are averaged. */
export type Calibration = Selection & Partial<Record<Shade, Reference>>;

/** Its `bayer`, `crop` and `bin` are those that were applied. */
export interface CalibratedImage extends Image, Pick<Selection, 'bayer' | 'crop' | 'bin'> {
  /** Each band's number in the file, from 1, where they are not simply all. */
  sourceBands?: number[];
  /** `white` where the samples are reflectance, and `dark` where only a dark reference was subtracted. */
  calibration?: Shade;
}

/**
 * Fills the gaps among the `given` references with a capture's own. A float cube beside a camera's integer references
 * has been calibrated by them already.
 */
export async function chooseReferences<Given extends Reference>(
  image: Image,
  given: Partial<Record<Shade, Given>>,
  readOwn: (shade: Shade) => Promise<Given> | undefined,
): Promise<Partial<Record<Shade, Given>>> {
  const choose = async (shade: Shade) => {
    if (given[shade]) return given[shade];
    const own = await readOwn(shade);
    return own && isFloat(typeOf(image.data)) && !isFloat(typeOf(own.data)) ? undefined : own;
  };
  return { white: await choose('white'), dark: await choose('dark') };
}

function checkFits(reference: Image, shade: Shade, image: Image, role = 'image'): void {
  const [type, referenceType] = [typeOf(image.data), typeOf(reference.data)];
  const depthsAgree = isFloat(type) || isFloat(referenceType) || (sizeOf(type) === 1) === (sizeOf(referenceType) === 1);
  if (reference.width === image.width && reference.bands === image.bands && depthsAgree) return;
  const sizes = `The ${shade} reference is ${describeShape(reference)} (${referenceType}), but the ${role} is ${describeShape(image)} (${type})`;
  throw new ImageError('mismatch', `${sizes}. A reference needs the frames' width, bands and depth.`);
}

/** The reference within the window, or its mean line. */
function levelsOf(reference: Image, frame: Shape, window: Window): Float32Array {
  if (reference.height === frame.height) return new Float32Array(asNumbers(cutSamples(reference, window)));
  const { height } = reference;
  const lines = asNumbers(cutSamples(reference, { ...window, box: { ...window.box, y: 0, height } }));
  const sums = new Float64Array(lines.length / height);
  for (let start = 0; start < lines.length; start += sums.length) {
    for (let i = 0; i < sums.length; i++) sums[i] = (sums[i] as number) + (lines[start + i] as number);
  }
  return Float32Array.from(sums, (sum) => sum / height);
}

/** How much more light the frame gathered than its white reference, where both name their exposure. */
const exposureRatio = (frame: Image, white: Image) =>
  frame.exposure && white.exposure ? frame.exposure / white.exposure : 1;

// Frame after frame has the same references, and working them through takes longer than using them.
const fields = new WeakMap<Image, { dark?: Image; key: string; field: FlatField }>();

function flatFieldFor(frame: Image, window: Window, white: Reference, dark?: Image): FlatField {
  const ratio = exposureRatio(frame, white);
  const key = JSON.stringify([window, ratio, [white, white.dark, dark].map((each) => each?.height === frame.height)]);
  const known = fields.get(white);
  if (known?.key === key && known.dark === dark) return known.field;
  const shape = { ...window.box, bands: window.bands.length };
  const black = dark ? levelsOf(dark, frame, window) : new Float32Array(shape.width * shape.bands);
  const blackOfWhite = dark && white.dark ? levelsOf(white.dark, frame, window) : black;
  const field = { ...flatFieldOf(shape, levelsOf(white, frame, window), blackOfWhite, ratio), dark: black };
  fields.set(white, { dark, key, field });
  return field;
}

/** Throws where a pair of references could serve no frame. */
export function checkReferences(white: Image, dark: Image): void {
  checkFits(dark, 'dark', white, 'white one');
  flatFieldFor(white, windowOf(white, {}), white, dark);
}

function emptyBandsNote(empty: number[]): string | undefined {
  if (empty.length === 0) return undefined;
  const numbers = formatBands(empty.toSorted((a, b) => a - b));
  return empty.length === 1
    ? `Band ${numbers} holds no reading, and was left out.`
    : `Bands ${numbers} hold no reading, and were left out.`;
}

function exposureNote(frame: Image, white?: Reference, dark?: Image): string | undefined {
  if (!white || exposureRatio(frame, white) === 1) return undefined;
  const borrowed = dark && !white.dark ? " It has no dark frame of its own, so the frame's was used." : '';
  return `The white reference was scaled from its exposure of ${white.exposure} to the frame's ${frame.exposure}.${borrowed}`;
}

const demosaicedReferences = new WeakMap<Reference, { bayer: BayerPattern; colour: Reference }>();

function inColour(reference: Reference | undefined, bayer: BayerPattern): Reference | undefined {
  if (!reference) return undefined;
  const known = demosaicedReferences.get(reference);
  if (known?.bayer === bayer) return known.colour;
  const colour = { ...demosaic(reference, bayer, 'a reference'), dark: inColour(reference.dark, bayer) };
  demosaicedReferences.set(reference, { bayer, colour });
  return colour;
}

/**
 * Demosaics, leaves out bad and empty bands, keeps the bands and the box asked for, and applies the references: `white` gives
 * reflectance as float32, and `dark` alone is subtracted. Binning comes last. What follows from a reference is
 * remembered, so do not change its samples.
 */
export function calibrate(image: CalibratedImage, calibration: Calibration = {}): CalibratedImage {
  const { bayer, white, dark, crop, bin = 1 } = calibration;
  if (bayer) {
    const rest = { ...calibration, bayer: undefined, white: inColour(white, bayer), dark: inColour(dark, bayer) };
    return calibrate({ ...demosaic(image, bayer), bayer }, rest);
  }
  const asked = windowOf(image, calibration);
  const empty = emptyBandsIn(image, asked);
  const window = { ...asked, bands: asked.bands.filter((band) => !empty.includes(band)) };
  if (white) checkFits(white, 'white', image);
  for (const each of [dark, white?.dark]) if (each) checkFits(each, 'dark', image);
  const numberInFile = (band: number) => image.sourceBands?.[band] ?? band + 1;
  const sourceBands = keepsAllBands(image, window) ? image.sourceBands : window.bands.map(numberInFile);
  const notes = joinNotes(image.notes, emptyBandsNote(empty.map(numberInFile)), exposureNote(image, white, dark));
  const part = { ...cut(image, window), sourceBands, notes, ...(crop && { crop }), ...(bin > 1 && { bin }) };
  if (white)
    return binned({ ...toReflectance(part, flatFieldFor(image, window, white, dark)), calibration: 'white' }, bin);
  return binned(dark ? { ...subtractDark(part, levelsOf(dark, image, window)), calibration: 'dark' } : part, bin);
}
