// Tells a mask's paint from its background.
import { decodeImage, largestHeader } from '../../imaging/decode.ts';
import { encodePng } from '../../imaging/encode.ts';
import { type ImageFile, viewOf } from '../../imaging/image.ts';
import { loadSharp } from '../../imaging/load-sharp.ts';
import { asNumbers, bytesOf, type Numbers } from '../../imaging/samples.ts';
import type { Size } from '../types.ts';

/** In a mask's own file, it says that the mask is white on black and fits the picture as shown. */
const ownSignature = 'Software\0segline mark';

/** A mask that leaves no doubt. `mark` is one byte a pixel, and not 0 on the mark. */
export const encodeMark = (mark: Uint8Array, { width, height }: Size) =>
  encodePng({ width, height, bands: 1, data: mark.map((isMarked) => (isMarked ? 255 : 0)) }, ownSignature);

/** A mask, read as far as its own file decides. */
export interface Mask extends Size {
  isUpright: boolean;
  /** 1 where it differs from the colour of its border, or on a transparent layer where it is opaque. */
  onGround: Uint8Array;
  /** Where its border is not black, and black may be the background all the same: 1 where it is not black. */
  onBlack?: Uint8Array;
  /** How much of the mask and of its border have the border's colour, as the mean of the two shares. */
  groundShare: number;
  /** Its background is black or transparent. */
  isOnBlack: boolean;
  /** It has one colour only. */
  isBlank: boolean;
}

/** Of the full scale. Compression leaves less than this on a plain background, but near an edge. */
const noise = 1 / 16;

const borderOf = ({ width, height }: Size) => [
  ...Array.from({ length: 2 * width }, (_, at) => (at % width) + (at < width ? 0 : (height - 1) * width)),
  ...Array.from({ length: 2 * height }, (_, at) => (at % height) * width + (at < height ? 0 : width - 1)),
];

const medianOf = (values: Float32Array) => values.sort()[values.length >> 1] ?? 0;
/** Of the pixels that are no paint, at most this share may be more than noise. */
const mostUneven = 0.25;

export function shareOf(mark: Uint8Array): number {
  let count = 0;
  for (let pixel = 0; pixel < mark.length; pixel++) count += mark[pixel] as number;
  return count / mark.length;
}

/** 1 where a distance is over `least`. */
function over(distances: Float32Array, least: number): Uint8Array {
  const mark = new Uint8Array(distances.length);
  for (let pixel = 0; pixel < mark.length; pixel++) if ((distances[pixel] as number) > least) mark[pixel] = 1;
  return mark;
}

function distancesFrom(colour: number[], data: Numbers): Float32Array {
  const distances = new Float32Array(data.length / colour.length);
  colour.forEach((level, band) => {
    for (let pixel = 0, at = band; pixel < distances.length; pixel++, at += colour.length) {
      const distance = Math.abs((data[at] as number) - level);
      if (distance > (distances[pixel] as number)) distances[pixel] = distance;
    }
  });
  return distances;
}

/** Faint values lie on a slope where they come from a soft brush or from compression. A label map's lie flat. */
function hasSoftEdges(distances: Float32Array, width: number, half: number): boolean {
  let balance = 0;
  for (let pixel = 0; pixel < distances.length; pixel++) {
    const own = distances[pixel] as number;
    if (own > 0 && own <= half)
      balance += [-1, 1, -width, width].some((step) => (distances[pixel + step] ?? 0) > own) ? 1 : -1;
  }
  return balance > 0;
}

/** 1 where a pixel is paint, by its distance from the background. A soft edge is cut at half its height. */
function paintAt(distances: Float32Array, width: number, floor = 0): Uint8Array {
  let highest = 0;
  for (let pixel = 0; pixel < distances.length; pixel++) highest = Math.max(highest, distances[pixel] as number);
  const strong: number[] = [];
  for (let pixel = 0; pixel < distances.length; pixel++)
    if ((distances[pixel] as number) > highest / 2) strong.push(distances[pixel] as number);
  const half = medianOf(new Float32Array(strong)) / 2;
  return over(distances, floor > 0 || hasSoftEdges(distances, width, half) ? Math.max(half, floor) : 0);
}

/** Decoding keeps only whether a pixel is transparent, and a soft brush fades. */
async function opaqueIn({ bytes }: ImageFile, width: number): Promise<Uint8Array> {
  const sharp = await loadSharp();
  const alpha = await sharp(bytes, { autoOrient: true }).extractChannel('alpha').toColourspace('b-w').raw().toBuffer();
  return paintAt(new Float32Array(alpha), width);
}

export async function readMask(files: ImageFile[]): Promise<Mask> {
  const [image, { format, orientation }] = [await decodeImage(files), await largestHeader(files.map(viewOf))];
  const { width, height, bands, valid } = image;
  const [file, data] = [files[0] as ImageFile, asNumbers(image.data)];
  const isOwn = bytesOf(file.bytes).subarray(0, 100).includes(ownSignature);
  const known = { width, height, isUpright: isOwn || orientation !== undefined };
  const faint = noise * (image.fullScale ?? (data.BYTES_PER_ELEMENT === 2 ? 65535 : 255));
  function paintOn(colour: number[]) {
    const distances = distancesFrom(colour, data);
    const paint = paintAt(distances, width, /JPEG|WebP/i.test(format) ? faint : 0);
    const painted = shareOf(paint);
    return { paint, isPlain: shareOf(over(distances, faint)) - painted <= mostUneven * (1 - painted) };
  }
  const { paint: onBlack, isPlain: mayBeOnBlack } = paintOn(Array(bands).fill(0));
  const settled = (onGround: Uint8Array) => ({
    ...known,
    onGround,
    groundShare: 1,
    isOnBlack: true,
    isBlank: !onGround.includes(1),
  });
  if (isOwn) return settled(onBlack);
  if (valid) {
    const opaque = /^(PNG|WebP)/.test(format) ? await opaqueIn(file, width) : valid;
    const coloured = opaque.map((isOpaque, pixel) => isOpaque & (onBlack[pixel] as number));
    // Black is paint, unless it is a background of its own that covers most of the picture.
    const hasBlackGround = coloured.includes(1) && shareOf(opaque) - shareOf(coloured) > 0.5;
    return settled(hasBlackGround ? coloured : opaque);
  }

  const border = borderOf(image);
  const onBorder = (mark: Uint8Array) => shareOf(Uint8Array.from(border, (pixel) => mark[pixel] as number));
  const groundShareOf = (paint: Uint8Array) => 1 - (shareOf(paint) + onBorder(paint)) / 2;
  if (mayBeOnBlack && onBorder(onBlack) <= 0.5) return { ...settled(onBlack), groundShare: groundShareOf(onBlack) };
  const ground = Array.from({ length: bands }, (_, band) =>
    medianOf(Float32Array.from(border, (pixel) => data[pixel * bands + band] as number)),
  );
  const { paint: onGround, isPlain } = paintOn(ground);
  if (!isPlain) return { ...settled(onGround), isOnBlack: false, groundShare: 0 };
  const [groundShare, isBlank] = [groundShareOf(onGround), !onGround.includes(1)];
  return {
    ...known,
    onGround,
    groundShare,
    isOnBlack: false,
    isBlank,
    ...((isBlank || (mayBeOnBlack && onBlack.includes(0))) && { onBlack }),
  };
}
