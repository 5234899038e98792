// A block is 8 rows of 8 signed 16-bit values, and each row is one vector.

// @inline
export function row(block: usize, index: usize): v128 {
  return v128.load(block + 16 * index);
}

// @inline
export function setRow(block: usize, index: usize, values: v128): void {
  v128.store(block + 16 * index, values);
}

/** The first four values of each, by turns. */
// @inline
export function zipLow(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}

// @inline
export function zipHigh(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}

/** For each pair of values, the first times `first` plus the second times `second`, in 32 bits. */
// @inline
export function weigh(pairs: v128, first: i32, second: i32): v128 {
  return i32x4.dot_i16x8_s(pairs, i32x4.splat((first & 0xffff) | (second << 16)));
}

/** Times a factor below 1, which is given in 32,768ths. */
// @inline
export function scaled(values: v128, factor: i16): v128 {
  return i16x8.q15mulr_sat_s(values, i16x8.splat(factor));
}

/** Four columns become four rows, from those columns' pairs in the rows 0 and 1, 2 and 3, and so on. */
// @inline
function setFourRows(block: usize, first: usize, a: v128, b: v128, c: v128, d: v128): void {
  const topLeft = i32x4.shuffle(a, b, 0, 4, 1, 5);
  const topRight = i32x4.shuffle(a, b, 2, 6, 3, 7);
  const bottomLeft = i32x4.shuffle(c, d, 0, 4, 1, 5);
  const bottomRight = i32x4.shuffle(c, d, 2, 6, 3, 7);
  setRow(block, first, i64x2.shuffle(topLeft, bottomLeft, 0, 2));
  setRow(block, first + 1, i64x2.shuffle(topLeft, bottomLeft, 1, 3));
  setRow(block, first + 2, i64x2.shuffle(topRight, bottomRight, 0, 2));
  setRow(block, first + 3, i64x2.shuffle(topRight, bottomRight, 1, 3));
}

// @inline
export function transposeBlock(block: usize): void {
  const a = row(block, 0);
  const b = row(block, 1);
  const c = row(block, 2);
  const d = row(block, 3);
  const e = row(block, 4);
  const f = row(block, 5);
  const g = row(block, 6);
  const h = row(block, 7);
  setFourRows(block, 0, zipLow(a, b), zipLow(c, d), zipLow(e, f), zipLow(g, h));
  setFourRows(block, 4, zipHigh(a, b), zipHigh(c, d), zipHigh(e, f), zipHigh(g, h));
}
