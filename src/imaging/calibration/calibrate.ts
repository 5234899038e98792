// From an image as it was stored to the image that is segmented.
import type { Shape } from '../../segmentation/types.ts';
import { ImageError } from '../errors.ts';
import type { Image } from '../image.ts';
import { describeShape } from '../limits.ts';
import { isFloat, sizeOf, typeOf } from '../samples.ts';
import { cut, cutSamples, keepsAllBands, type Selection, type Window, windowOf } from './cut.ts';
import { type FlatField, flatFieldOf } from './flat-field.ts';
import { asNumbers, subtractDark, toReflectance } from './reflectance.ts';

export type Shade = 'white' | 'dark';

/** A reference of the frame's height is used pixel by pixel. Any other is a line camera's, and its lines are averaged. */
export type Calibration = Selection & Partial<Record<Shade, Image>>;

export interface CalibratedImage extends Image {
  /** Each band's number in the file, from 1, where they are not simply all. */
  sourceBands?: number[];
}

/**
 * Fills the gaps among the `given` references with a capture's own. A float cube beside a camera's integer references
 * has been calibrated by them already.
 */
export async function chooseReferences<Reference extends Image>(
  image: Image,
  given: Partial<Record<Shade, Reference>>,
  readOwn: (shade: Shade) => Promise<Reference> | undefined,
): Promise<Partial<Record<Shade, Reference>>> {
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

// Frame after frame has the same references, and working them through takes longer than using them.
const fields = new WeakMap<Image, { dark?: Image; key: string; field: FlatField }>();

function flatFieldFor(frame: Shape, window: Window, white: Image, dark?: Image): FlatField {
  const key = JSON.stringify([window, white.height === frame.height, dark?.height === frame.height]);
  const known = fields.get(white);
  if (known?.key === key && known.dark === dark) return known.field;
  const shape = { ...window.box, bands: window.bands.length };
  const black = dark ? levelsOf(dark, frame, window) : new Float32Array(shape.width * shape.bands);
  const field = flatFieldOf(shape, levelsOf(white, frame, window), black);
  fields.set(white, { dark, key, field });
  return field;
}

/** Throws where a pair of references could serve no frame. */
export function checkReferences(white: Image, dark: Image): void {
  checkFits(dark, 'dark', white, 'white one');
  flatFieldFor(white, windowOf(white, {}), white, dark);
}

/**
 * Leaves out bad bands, keeps the bands and the box asked for, and applies the references: `white` gives reflectance as
 * float32, and `dark` alone is subtracted. What follows from a reference is remembered, so do not change its samples.
 */
export function calibrate(image: Image, calibration: Calibration = {}): CalibratedImage {
  const { white, dark } = calibration;
  const window = windowOf(image, calibration);
  if (white) checkFits(white, 'white', image);
  if (dark) checkFits(dark, 'dark', image);
  const sourceBands = keepsAllBands(image, window) ? undefined : window.bands.map((band) => band + 1);
  const part = { ...cut(image, window), sourceBands };
  if (white) return toReflectance(part, flatFieldFor(image, window, white, dark));
  return dark ? subtractDark(part, levelsOf(dark, image, window)) : part;
}
