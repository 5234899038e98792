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
  isSettled: boolean;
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

export const shareOf = (mark: Uint8Array) => mark.reduce((sum, isMarked) => sum + isMarked, 0) / mark.length;

function distancesFrom(colour: number[], data: Numbers): Float32Array {
  const distances = new Float32Array(data.length / colour.length);
  for (let pixel = 0, at = 0; pixel < distances.length; pixel++) {
    for (const level of colour)
      distances[pixel] = Math.max(distances[pixel] as number, Math.abs((data[at++] as number) - level));
  }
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
  const highest = distances.reduce((most, distance) => (distance > most ? distance : most), 0);
  const half = medianOf(distances.filter((distance) => distance > highest / 2)) / 2;
  const least = floor > 0 || hasSoftEdges(distances, width, half) ? Math.max(half, floor) : 0;
  const paint = new Uint8Array(distances.length);
  for (let pixel = 0; pixel < paint.length; pixel++) if ((distances[pixel] as number) > least) paint[pixel] = 1;
  return paint;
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
    const uneven = paint.map((isPaint, pixel) => Number(!isPaint && (distances[pixel] as number) > faint));
    return { paint, isPlain: shareOf(uneven) <= mostUneven * (1 - shareOf(paint)) };
  }
  const { paint: onBlack, isPlain: mayBeOnBlack } = paintOn(Array(bands).fill(0));
  const settled = (onGround: Uint8Array) => ({
    ...known,
    onGround,
    groundShare: 1,
    isSettled: true,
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
  if (mayBeOnBlack && onBorder(onBlack) <= 0.5) return settled(onBlack);
  const ground = Array.from({ length: bands }, (_, band) =>
    medianOf(Float32Array.from(border, (pixel) => data[pixel * bands + band] as number)),
  );
  const { paint: onGround, isPlain } = paintOn(ground);
  if (!isPlain) return { ...settled(onGround), isSettled: false, groundShare: 0 };
  const [groundShare, isBlank] = [1 - (shareOf(onGround) + onBorder(onGround)) / 2, !onGround.includes(1)];
  return {
    ...known,
    onGround,
    groundShare,
    isSettled: false,
    isBlank,
    ...((isBlank || (mayBeOnBlack && onBlack.includes(0))) && { onBlack }),
  };
}
