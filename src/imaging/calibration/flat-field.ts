// What the references say of each element of the sensor, which is one band of one pixel.
import type { Shape } from '../../segmentation/types.ts';
import { ImageError } from '../errors.ts';

/** Each table is of the frame's size, or of one line that serves all its lines. */
export interface FlatField {
  dark: Float32Array;
  /** White less dark, at the frame's exposure. */
  span: Float32Array;
  /** Pairs of a dead element and the live one whose reflectance stands in for it, or -1 where none is near. */
  standIns: Int32Array;
}

/** An element with less than this share of the bright ones' span gives only noise. */
const leastShare = 1 / 200;
/** One that differs from its neighbours by more than this factor is faulty. */
const faultFactor = 2.5;
/** How many pixels to each side count as neighbours. */
const reach = 4;
/** How far away a stand-in may be, in pixels. */
const farthest = 8;
const sampleSize = 4096;

function brightLevel(span: Float32Array): number {
  // The golden ratio's steps fall on all bands and columns alike.
  const sample = Float32Array.from(
    { length: sampleSize },
    (_, i) => span[Math.floor(((i * 0.618034) % 1) * span.length)] || 0,
  );
  return sample.sort()[Math.floor(0.9 * sampleSize)] as number;
}

const areAlike = (a: number, b: number) => a < faultFactor * b && b < faultFactor * a;

/** Whether an element is like under half of the lit ones beside it in its line. */
function standsOut(span: Float32Array, at: number, x: number, { width, bands }: Shape, floor: number): boolean {
  let balance = 0;
  for (let step = Math.max(-reach, -x); step <= Math.min(reach, width - 1 - x); step++) {
    const other = span[at + step * bands] as number;
    if (other > floor) balance += areAlike(span[at] as number, other) ? 1 : -1;
  }
  return balance < 0;
}

function findDead(span: Float32Array, shape: Shape): Uint8Array {
  const { width, bands } = shape;
  const floor = leastShare * brightLevel(span);
  if (!(floor > 0)) {
    throw new ImageError(
      'mismatch',
      'The white reference is no brighter than the dark one, or than black. Are they swapped?',
    );
  }
  const dead = new Uint8Array(span.length);
  for (let at = 0, pixel = 0; at < span.length; pixel++) {
    const x = pixel % width;
    const [left, right] = [Math.min(reach, x) * bands, Math.min(reach, width - 1 - x) * bands];
    for (const end = at + bands; at < end; at++) {
      const own = span[at] as number;
      if (!(own > floor && own < Infinity)) dead[at] = 1;
      // Nearly all pass this, which spares them the longer look.
      else if (areAlike(own, span[at - left] as number) && areAlike(own, span[at + right] as number)) continue;
      else if (standsOut(span, at, x, shape, floor)) dead[at] = 1;
    }
  }
  return dead;
}

/** The nearest live element of the same band. A blend of two would invent a material at each edge. */
function standInFor(at: number, dead: Uint8Array, { width, bands }: Shape): number {
  const x = Math.floor(at / bands) % width;
  for (let distance = 1; distance <= farthest; distance++) {
    const [across, down] = [distance * bands, distance * bands * width];
    if (x >= distance && dead[at - across] === 0) return at - across;
    if (x + distance < width && dead[at + across] === 0) return at + across;
    if (at >= down && dead[at - down] === 0) return at - down;
    if (at + down < dead.length && dead[at + down] === 0) return at + down;
  }
  return -1;
}

/** `white` and `dark` are each of `shape`, or of one line of it. The frame's exposure is `gain` times the white's. */
export function flatFieldOf(shape: Shape, white: Float32Array, dark: Float32Array, gain: number): FlatField {
  const span = new Float32Array(Math.max(white.length, dark.length));
  const lineLength = shape.width * shape.bands;
  for (let line = 0; line < span.length; line += lineLength) {
    const [inWhite, inDark] = [line % white.length, line % dark.length];
    for (let i = 0; i < lineLength; i++) {
      span[line + i] = gain * ((white[inWhite + i] as number) - (dark[inDark + i] as number));
    }
  }
  const dead = findDead(span, shape);
  let count = 0;
  for (let at = dead.indexOf(1); at >= 0; at = dead.indexOf(1, at + 1)) count++;
  const standIns = new Int32Array(2 * count);
  for (let at = dead.indexOf(1), pair = 0; at >= 0; at = dead.indexOf(1, at + 1)) {
    standIns[pair++] = at;
    standIns[pair++] = standInFor(at, dead, shape);
  }
  return { dark, span, standIns };
}
