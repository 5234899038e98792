// From a JPEG's planes to RGB, rounded as libjpeg does. Each function reads and writes up to 48 bytes past a row.
import { scaled, weigh, zipHigh, zipLow } from './blocks';

// @inline
function blendedAt(near: usize, far: usize, x: isize): v128 {
  return i16x8.add(i16x8.mul(v128.load8x8_u(near + x), i16x8.splat(3)), v128.load8x8_u(far + x));
}

/**
 * Doubles a row of colour, each pixel from three parts of the nearest sample and one of the next. `far` is the next
 * row, or `near` itself where rows are not doubled. `sums` is room for the row in 16 bits, and 2 bytes before it.
 */
export function widenJpegRow(near: usize, far: usize, count: i32, doublesRows: bool, sums: usize, target: usize): void {
  for (let x = 0; x < count; x += 8) v128.store(sums + 2 * x, blendedAt(near, far, x));
  store<u16>(sums - 2, load<u16>(sums));
  store<u16>(sums + 2 * count, load<u16>(sums + 2 * count - 2));
  const leftBias = i16x8.splat(doublesRows ? 8 : 4);
  const rightBias = i16x8.splat(doublesRows ? 7 : 8);
  for (let at: usize = 0; at < usize(2 * count); at += 16) {
    const own = i16x8.mul(v128.load(sums + at), i16x8.splat(3));
    const left = i16x8.shr_u(i16x8.add(i16x8.add(own, v128.load(sums + at - 2)), leftBias), 4);
    const right = i16x8.shr_u(i16x8.add(i16x8.add(own, v128.load(sums + at + 2)), rightBias), 4);
    v128.store(target + at, v128.or(left, i16x8.shl(right, 8)));
  }
}

// @inline
function greenPart(pairs: v128): v128 {
  return i32x4.shr_s(i32x4.add(weigh(pairs, -22554, 18734), i32x4.splat(32768)), 16);
}

export function jpegRowToRgb(brightness: usize, blueness: usize, redness: usize, width: i32, target: usize): void {
  for (let x = 0; x < width; x += 8, target += 24) {
    const y = v128.load8x8_u(brightness + x);
    const cb = i16x8.sub(v128.load8x8_u(blueness + x), i16x8.splat(128));
    const cr = i16x8.sub(v128.load8x8_u(redness + x), i16x8.splat(128));
    const red = i16x8.add(i16x8.add(y, cr), scaled(cr, 13173));
    const green = i16x8.add(
      i16x8.sub(y, cr),
      i16x8.narrow_i32x4_s(greenPart(zipLow(cb, cr)), greenPart(zipHigh(cb, cr))),
    );
    const blue = i16x8.add(i16x8.add(y, i16x8.add(cb, cb)), scaled(cb, -7471));
    const reds = i8x16.narrow_i16x8_u(red, green);
    const blues = i8x16.narrow_i16x8_u(blue, blue);
    v128.store(target, i8x16.shuffle(reds, blues, 0, 8, 16, 1, 9, 17, 2, 10, 18, 3, 11, 19, 4, 12, 20, 5));
    v128.store(target, i8x16.shuffle(reds, blues, 13, 21, 6, 14, 22, 7, 15, 23, 0, 0, 0, 0, 0, 0, 0, 0), 16);
  }
}
