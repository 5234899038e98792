// Finds where a label map changes. Nearly everywhere it does not, so four pixels are compared at a time.

/**
 * Lists at `found` each of the first `count` labels that differs from the one `step` labels on, by its index.
 * Gives how many there are. It reads up to 12 bytes past the last.
 */
export function findChanges(labels: usize, count: i32, step: i32, found: usize): i32 {
  let total = 0;
  for (let first = 0; first < count; first += 4) {
    const at = labels + 4 * first;
    let lanes = i32x4.bitmask(i32x4.ne(v128.load(at), v128.load(at + 4 * step)));
    for (; lanes; lanes &= lanes - 1) {
      const index = first + ctz(lanes);
      if (index < count) store<i32>(found + 4 * total++, index);
    }
  }
  return total;
}
