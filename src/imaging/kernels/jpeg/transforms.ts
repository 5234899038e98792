// The cosine transform of a block, both ways.
import { row, scaled, setRow, transposeBlock, weigh, zipHigh, zipLow } from './blocks';

/** By Arai, Agui and Nakajima, whose results have a scale that the quantiser takes out. */
// @inline
function transformColumns(block: usize): void {
  const sum0 = i16x8.add(row(block, 0), row(block, 7));
  const sum1 = i16x8.add(row(block, 1), row(block, 6));
  const sum2 = i16x8.add(row(block, 2), row(block, 5));
  const sum3 = i16x8.add(row(block, 3), row(block, 4));
  const gap0 = i16x8.sub(row(block, 0), row(block, 7));
  const gap1 = i16x8.sub(row(block, 1), row(block, 6));
  const gap2 = i16x8.sub(row(block, 2), row(block, 5));
  const gap3 = i16x8.sub(row(block, 3), row(block, 4));

  const outer = i16x8.add(sum0, sum3);
  const inner = i16x8.add(sum1, sum2);
  const outerGap = i16x8.sub(sum0, sum3);
  const turned = scaled(i16x8.add(i16x8.sub(sum1, sum2), outerGap), 23170);
  setRow(block, 0, i16x8.add(outer, inner));
  setRow(block, 4, i16x8.sub(outer, inner));
  setRow(block, 2, i16x8.add(outerGap, turned));
  setRow(block, 6, i16x8.sub(outerGap, turned));

  const late = i16x8.add(gap3, gap2);
  const early = i16x8.add(gap1, gap0);
  const shared = scaled(i16x8.sub(late, early), 12540);
  const fromLate = i16x8.add(scaled(late, 17734), shared);
  const fromEarly = i16x8.add(i16x8.add(early, scaled(early, 10045)), shared);
  const middle = scaled(i16x8.add(gap2, gap1), 23170);
  setRow(block, 1, i16x8.add(i16x8.add(gap0, middle), fromEarly));
  setRow(block, 7, i16x8.sub(i16x8.add(gap0, middle), fromEarly));
  setRow(block, 5, i16x8.add(i16x8.sub(gap0, middle), fromLate));
  setRow(block, 3, i16x8.sub(i16x8.sub(gap0, middle), fromLate));
}

/** Leaves the coefficients transposed. */
export function transform(block: usize): void {
  transformColumns(block);
  transposeBlock(block);
  transformColumns(block);
}

// @inline
function setHalfRows(block: usize, index: usize, even: v128, odd: v128, shift: i32): void {
  const first = i32x4.shr_s(i32x4.add(even, odd), shift);
  const both = i16x8.narrow_i32x4_s(first, i32x4.shr_s(i32x4.sub(even, odd), shift));
  v128.store64_lane(block + 16 * index, both, 0);
  v128.store64_lane(block + 16 * (7 - index), both, 1);
}

/** Four columns, from their pairs of coefficients. The weights are cosines in 8,192ths, rounded as libjpeg's are. */
// @inline
function invertFourColumns(block: usize, c04: v128, c26: v128, c13: v128, c57: v128, shift: i32): void {
  const half = i32x4.splat(1 << (shift - 1));
  const sum = i32x4.add(weigh(c04, 8192, 8192), half);
  const gap = i32x4.add(weigh(c04, 8192, -8192), half);
  const outer = weigh(c26, 10703, 4433);
  const inner = weigh(c26, 4433, -10704);
  setHalfRows(block, 0, i32x4.add(sum, outer), i32x4.add(weigh(c13, 11363, 9633), weigh(c57, 6437, 2260)), shift);
  setHalfRows(block, 1, i32x4.add(gap, inner), i32x4.add(weigh(c13, 9633, -2259), weigh(c57, -11362, -6436)), shift);
  setHalfRows(block, 2, i32x4.sub(gap, inner), i32x4.add(weigh(c13, 6437, -11362), weigh(c57, 2261, 9633)), shift);
  setHalfRows(block, 3, i32x4.sub(sum, outer), i32x4.add(weigh(c13, 2260, -6436), weigh(c57, 9633, -11363)), shift);
}

// @inline
function invertColumns(block: usize, shift: i32): void {
  const c0 = row(block, 0);
  const c1 = row(block, 1);
  const c2 = row(block, 2);
  const c3 = row(block, 3);
  const c4 = row(block, 4);
  const c5 = row(block, 5);
  const c6 = row(block, 6);
  const c7 = row(block, 7);
  invertFourColumns(block, zipLow(c0, c4), zipLow(c2, c6), zipLow(c1, c3), zipLow(c5, c7), shift);
  invertFourColumns(block + 8, zipHigh(c0, c4), zipHigh(c2, c6), zipHigh(c1, c3), zipHigh(c5, c7), shift);
  transposeBlock(block);
}

/** Gives just what libjpeg's accurate method does. */
export function invert(block: usize): void {
  invertColumns(block, 11);
  invertColumns(block, 18);
}
