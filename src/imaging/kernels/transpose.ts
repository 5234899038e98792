// From a row for each band to each pixel's bands together, four bands at a time.

/** a0 b0 a1 b1 ..., from the lower halves. */
// @inline
function zipLow<T>(a: v128, b: v128): v128 {
  if (sizeof<T>() === 1) return v128.shuffle<u8>(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  if (sizeof<T>() === 2) return v128.shuffle<u16>(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  if (sizeof<T>() === 4) return v128.shuffle<u32>(a, b, 0, 4, 1, 5);
  return v128.shuffle<u64>(a, b, 0, 2);
}

// @inline
function zipHigh<T>(a: v128, b: v128): v128 {
  if (sizeof<T>() === 1) return v128.shuffle<u8>(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  if (sizeof<T>() === 2) return v128.shuffle<u16>(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
  if (sizeof<T>() === 4) return v128.shuffle<u32>(a, b, 2, 6, 3, 7);
  return v128.shuffle<u64>(a, b, 1, 3);
}

/** Stores four bands of as many pixels as a vector holds, and gives the next pixel's address. */
// @inline
function storePixels<T>(at: usize, pixelBytes: usize, pixels: v128): usize {
  if (sizeof<T>() === 1) {
    v128.store32_lane(at, pixels, 0);
    v128.store32_lane(at + pixelBytes, pixels, 1);
    v128.store32_lane(at + 2 * pixelBytes, pixels, 2);
    v128.store32_lane(at + 3 * pixelBytes, pixels, 3);
  } else if (sizeof<T>() === 2) {
    v128.store64_lane(at, pixels, 0);
    v128.store64_lane(at + pixelBytes, pixels, 1);
  } else {
    v128.store(at, pixels);
  }
  return at + (4 / sizeof<T>()) * pixelBytes;
}

function transposeOf<T>(source: usize, rowBytes: usize, bands: i32, target: usize): void {
  const pixelBytes = usize(bands) * sizeof<T>();
  // The last four may be fewer. They go first, so that what they spill into the next pixel is overwritten.
  for (let band = (bands - 1) & ~3; band >= 0; band -= 4) {
    const row = source + usize(band) * rowBytes;
    let to = target + usize(band) * sizeof<T>();
    for (let from = row; from < row + rowBytes; from += 16) {
      const a = v128.load(from);
      const b = v128.load(from + rowBytes);
      const c = v128.load(from + 2 * rowBytes);
      const d = v128.load(from + 3 * rowBytes);
      if (sizeof<T>() === 8) {
        v128.store(to, zipLow<T>(a, b));
        v128.store(to, zipLow<T>(c, d), 16);
        v128.store(to + pixelBytes, zipHigh<T>(a, b));
        v128.store(to + pixelBytes, zipHigh<T>(c, d), 16);
        to += 2 * pixelBytes;
      } else {
        to = storePixels<T>(to, pixelBytes, zipLow<T>(zipLow<T>(a, c), zipLow<T>(b, d)));
        to = storePixels<T>(to, pixelBytes, zipHigh<T>(zipLow<T>(a, c), zipLow<T>(b, d)));
        to = storePixels<T>(to, pixelBytes, zipLow<T>(zipHigh<T>(a, c), zipHigh<T>(b, d)));
        to = storePixels<T>(to, pixelBytes, zipHigh<T>(zipHigh<T>(a, c), zipHigh<T>(b, d)));
      }
    }
  }
}

/** Reads up to three rows and a vector past the source, and writes up to 16 pixels and 32 bytes past the target. */
export function transpose(source: usize, rowBytes: usize, bands: i32, size: i32, target: usize): void {
  if (size === 1) transposeOf<u8>(source, rowBytes, bands, target);
  else if (size === 2) transposeOf<u16>(source, rowBytes, bands, target);
  else if (size === 4) transposeOf<u32>(source, rowBytes, bands, target);
  else transposeOf<u64>(source, rowBytes, bands, target);
}
