// Loops over the bands of sums, of any type. A single pixel's sums are its samples.
import { loadIntegers } from '../frame';
import { Span } from '../span';
import { pairSum, squaredGaps } from './formula';

/** So many samples of 16 bits add up within an i32, which takes half the room of an f64. */
export const NARROW_AREA = 32767;

/** Two of the four sums at an address, as f64. */
// @inline
function loadPair<T>(address: usize, second: bool): v128 {
  if (sizeof<T>() === 8) return second ? v128.load(address, 16) : v128.load(address);
  if (sizeof<T>() === 4) {
    const pair = second ? v128.load64_zero(address, 8) : v128.load64_zero(address);
    return isFloat<T>() ? f64x2.promote_low_f32x4(pair) : f64x2.convert_low_i32x4_s(pair);
  }
  const four = loadIntegers<T>(address);
  return f64x2.convert_low_i32x4_s(second ? v128.shuffle<f64>(four, four, 1, 1) : four);
}

/** Four whole-number sums, as i32. */
// @inline
function loadWhole<T>(address: usize): v128 {
  return sizeof<T>() === 4 ? v128.load(address) : loadIntegers<T>(address);
}

/** Adds `fours` fours of sums to others of i32 or f64, or with `replaces` copies them there. */
// @inline
export function addSums<Target, Source>(target: usize, source: usize, fours: i32, replaces: bool): void {
  do {
    if (isInteger<Target>()) {
      const four = loadWhole<Source>(source);
      v128.store(target, replaces ? four : i32x4.add(v128.load(target), four));
    } else {
      const lower = loadPair<Source>(source, false);
      const upper = loadPair<Source>(source, true);
      v128.store(target, replaces ? lower : f64x2.add(v128.load(target), lower));
      v128.store(target, replaces ? upper : f64x2.add(v128.load(target, 16), upper), 16);
    }
    target += 4 * sizeof<Target>();
    source += 4 * sizeof<Source>();
  } while (--fours);
}

/** ‖nb a − na b‖². `lastBands` masks the padding out of the last four. */
// @inline
export function sumSquaredGaps<A, B>(
  a: usize,
  areaOfA: f64,
  b: usize,
  areaOfB: f64,
  fours: i32,
  lastBands: Span<v128>,
): f64 {
  if (isInteger<A>() && isInteger<B>()) {
    if (areaOfA * areaOfB <= NARROW_AREA)
      return sumGaps<A, B, i32>(a, i32x4.splat(i32(areaOfA)), b, i32x4.splat(i32(areaOfB)), fours, lastBands);
  }
  return sumGaps<A, B, f64>(a, f64x2.splat(areaOfA), b, f64x2.splat(areaOfB), fours, lastBands);
}

/** The gaps are worked out in `Gap`. An i32 is quicker, and gives the same wherever it holds them. */
// @inline
function sumGaps<A, B, Gap>(a: usize, areaA: v128, b: usize, areaB: v128, fours: i32, lastBands: Span<v128>): f64 {
  let lower = f64x2.splat(0);
  let upper = lower;
  let nextLower = lower;
  let nextUpper = lower;
  do {
    lower = f64x2.add(lower, nextLower);
    upper = f64x2.add(upper, nextUpper);
    if (isInteger<Gap>()) {
      const gaps = i32x4.sub(i32x4.mul(loadWhole<A>(a), areaB), i32x4.mul(loadWhole<B>(b), areaA));
      const lowerGaps = f64x2.convert_low_i32x4_s(gaps);
      const upperGaps = f64x2.convert_low_i32x4_s(v128.shuffle<f64>(gaps, gaps, 1, 1));
      nextLower = f64x2.mul(lowerGaps, lowerGaps);
      nextUpper = f64x2.mul(upperGaps, upperGaps);
    } else {
      nextLower = squaredGaps(loadPair<A>(a, false), areaA, loadPair<B>(b, false), areaB);
      nextUpper = squaredGaps(loadPair<A>(a, true), areaA, loadPair<B>(b, true), areaB);
    }
    a += 4 * sizeof<A>();
    b += 4 * sizeof<B>();
  } while (--fours);
  lower = f64x2.add(lower, v128.and(nextLower, lastBands[0]));
  return pairSum(f64x2.add(lower, f64x2.add(upper, v128.and(nextUpper, lastBands[1]))));
}
