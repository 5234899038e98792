// Demosaicing by the linear filters of Malvar, He and Cutler (2004), four pixels at a time.
import { storeRounded } from './bin';

// @inline
function times(weight: f32, values: v128): v128 {
  return f32x4.mul(f32x4.splat(weight), values);
}

// @inline
function pairAround(at: usize, step: usize): v128 {
  return f32x4.add(v128.load(at - step), v128.load(at + step));
}

/** Four pixels, from a vector for each colour. */
// @inline
function storePixels(at: usize, size: usize, highest: v128, red: v128, green: v128, blue: v128): void {
  storeSamples(at, size, highest, f32x4.shuffle(f32x4.shuffle(red, green, 0, 4, 0, 1), blue, 0, 1, 4, 3));
  storeSamples(at + 4 * size, size, highest, f32x4.shuffle(f32x4.shuffle(green, blue, 1, 5, 0, 2), red, 0, 1, 6, 3));
  storeSamples(at + 8 * size, size, highest, f32x4.shuffle(f32x4.shuffle(blue, red, 2, 7, 0, 3), green, 0, 1, 7, 3));
}

// @inline
function storeSamples(at: usize, size: usize, highest: v128, samples: v128): void {
  storeRounded(at, f32x4.pmin(samples, highest), size);
}

/**
 * One row of RGB at `target`, from the row of floats at `source`, which has two more samples on each side and two more
 * rows above and below. `size` is as `storeRounded` takes it. It reads and writes up to 48 bytes past each row.
 */
export function demosaicRow(
  source: usize,
  rowBytes: usize,
  width: i32,
  startsGreen: bool,
  hasRed: bool,
  size: usize,
  highest: f32,
  target: usize,
): void {
  const isGreen = startsGreen ? i32x4(-1, 0, -1, 0) : i32x4(0, -1, 0, -1);
  const ceiling = f32x4.splat(highest);
  for (let x = 0, at = source; x < width; x += 4, at += 16, target += 12 * size) {
    const own = v128.load(at);
    const across = pairAround(at, 4);
    const down = pairAround(at, rowBytes);
    const farAcross = pairAround(at, 8);
    const farDown = pairAround(at, 2 * rowBytes);
    const far = f32x4.add(farAcross, farDown);
    const corners = f32x4.add(pairAround(at - rowBytes, 4), pairAround(at + rowBytes, 4));
    const onGreen = f32x4.sub(times(0.625, own), times(0.125, f32x4.add(corners, far)));
    const fromRow = f32x4.add(onGreen, f32x4.add(times(0.5, across), times(0.1875, farDown)));
    const fromColumn = f32x4.add(onGreen, f32x4.add(times(0.5, down), times(0.1875, farAcross)));
    const fromSides = f32x4.add(f32x4.sub(times(0.5, own), times(0.125, far)), times(0.25, f32x4.add(across, down)));
    const fromCorners = f32x4.add(f32x4.sub(times(0.75, own), times(0.1875, far)), times(0.25, corners));
    const rowColour = v128.bitselect(fromRow, own, isGreen);
    const otherColour = v128.bitselect(fromColumn, fromCorners, isGreen);
    const green = v128.bitselect(own, fromSides, isGreen);
    storePixels(target, size, ceiling, hasRed ? rowColour : otherColour, green, hasRed ? otherColour : rowColour);
  }
}
