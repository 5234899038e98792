// A run is a stretch of equal numbers in an array. Label maps are mostly long runs, so these go four at a time.
import { Span } from './span';

/** The first place after `start`, at most `limit`, that has another value. */
// @inline
export function endOfRun(values: Span<i32>, start: i32, limit: i32): i32 {
  const value = i32x4.splat(values[start]);
  let end = start + 1;
  let others = 0;
  while (end < limit && !(others = i32x4.bitmask(i32x4.ne(v128.load(values.addressOf(end)), value)))) end += 4;
  return min(others ? end + ctz(others) : end, limit);
}

// @inline
export function fillRun(values: Span<i32>, start: i32, end: i32, value: i32): void {
  for (; start + 4 <= end; start += 4) v128.store(values.addressOf(start), i32x4.splat(value));
  for (; start < end; start++) values[start] = value;
}
