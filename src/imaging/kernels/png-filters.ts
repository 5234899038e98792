// Undoes PNG's filters, which store each byte less a guess from the pixels to its left and above it.

/** A pixel of up to 8 bytes, as lanes of 16 bits. The lanes past its end hold other bytes, and are never used. */
// @inline
function loadPixel(at: usize): v128 {
  return v128.load8x8_u(at);
}

/**
 * Of left, above and above left, the one nearest to left + above − above left. That is the greater of left and above where
 * left is over one bound, the lesser where it is under another, and else the corner. Each pixel waits for the one to its
 * left, and the bounds do not.
 */
// @inline
function paeth(left: v128, above: v128, corner: v128): v128 {
  const pivot = i16x8.sub(i16x8.add(corner, i16x8.add(corner, corner)), above);
  const half = i16x8.shr_s(pivot, 1);
  const rest = i16x8.sub(pivot, above);
  const notLesser = i16x8.gt_s(left, i16x8.min_s(half, rest));
  const notGreater = i16x8.lt_s(left, i16x8.max_s(i16x8.sub(pivot, half), rest));
  const outer = v128.or(
    v128.andnot(i16x8.min_s(left, above), notLesser),
    v128.andnot(i16x8.max_s(left, above), notGreater),
  );
  return v128.or(outer, v128.and(v128.and(corner, notLesser), notGreater));
}

/** Filters 1, 3 and 4, which need each pixel before the next. */
// @inline
function undoByPixel(filter: i32, source: usize, target: usize, rowBytes: usize, pixelBytes: usize): void {
  let left = i16x8.splat(0);
  let corner = left;
  for (let at: usize = 0; at < rowBytes; at += pixelBytes) {
    const above = loadPixel(target - rowBytes + at);
    const guess =
      filter === 1 ? left : filter === 3 ? i16x8.shr_u(i16x8.add(left, above), 1) : paeth(left, above, corner);
    // Adding as bytes drops the carry.
    left = i8x16.add(loadPixel(source + at), guess);
    corner = above;
    v128.store64_lane(target + at, i8x16.narrow_i16x8_u(left, left), 0);
  }
}

/**
 * From `rows` stored rows, each after its filter's byte, to plain rows at `target`, which the row above them precedes.
 * Gives 0 where a filter is unknown. It reads and writes up to 16 bytes past each.
 */
export function undoPngFilters(source: usize, target: usize, rows: i32, rowBytes: usize, pixelBytes: usize): i32 {
  for (let row = 0; row < rows; row++, source += rowBytes, target += rowBytes) {
    const filter = load<u8>(source++);
    if (filter === 0) memory.copy(target, source, rowBytes);
    else if (filter === 1) undoByPixel(1, source, target, rowBytes, pixelBytes);
    else if (filter === 3) undoByPixel(3, source, target, rowBytes, pixelBytes);
    else if (filter === 4) undoByPixel(4, source, target, rowBytes, pixelBytes);
    else if (filter !== 2) return 0;
    else {
      for (let at: usize = 0; at < rowBytes; at += 16) {
        v128.store(target + at, i8x16.add(v128.load(source + at), v128.load(target - rowBytes + at)));
      }
    }
  }
  return 1;
}
