// The means of square blocks of pixels, a row of blocks at a time.

// @inline
function asFloats(whole: v128): v128 {
  return f32x4.convert_i32x4_s(whole);
}

/** In a mask, all that are not 0 count as 1. The sums of up to 257 bytes fit in 16 bits. */
function sumByteRows(source: usize, samples: usize, bin: i32, sums: usize, isMask: bool): void {
  const highest = i8x16.splat(isMask ? 1 : -1);
  for (let sample: usize = 0; sample < samples; sample += 16, sums += 64) {
    let low = i16x8.splat(0);
    let high = low;
    for (let row = 0, at = source + sample; row < bin; row++, at += samples) {
      const bytes = i8x16.min_u(v128.load(at), highest);
      low = i16x8.add(low, i16x8.extend_low_i8x16_u(bytes));
      high = i16x8.add(high, i16x8.extend_high_i8x16_u(bytes));
    }
    v128.store(sums, asFloats(i32x4.extend_low_i16x8_u(low)));
    v128.store(sums, asFloats(i32x4.extend_high_i16x8_u(low)), 16);
    v128.store(sums, asFloats(i32x4.extend_low_i16x8_u(high)), 32);
    v128.store(sums, asFloats(i32x4.extend_high_i16x8_u(high)), 48);
  }
}

function sumRows<T>(source: usize, samples: usize, bin: i32, sums: usize): void {
  for (let sample: usize = 0; sample < samples; sample += 4, sums += 16) {
    let sum = f32x4.splat(0);
    for (let row = 0, at = source + sample * sizeof<T>(); row < bin; row++, at += samples * sizeof<T>()) {
      sum = f32x4.add(sum, isFloat<T>() ? v128.load(at) : asFloats(v128.load16x4_u(at)));
    }
    v128.store(sums, sum);
  }
}

/** Four samples of `bytes` each: 1 and 2 are unsigned and rounded, and 4 is a float. */
// @inline
export function storeRounded(at: usize, samples: v128, bytes: usize): void {
  const whole = i32x4.trunc_sat_f32x4_s(f32x4.add(samples, f32x4.splat(0.5)));
  const shorts = i16x8.narrow_i32x4_u(whole, whole);
  if (bytes === 1) v128.store32_lane(at, i8x16.narrow_i16x8_u(shorts, shorts), 0);
  else if (bytes === 2) v128.store64_lane(at, shorts, 0);
  else v128.store(at, samples);
}

/**
 * From `bin` rows of `width` pixels to one row at `means`, of the samples' type, or of floats for a mask.
 * `size` is the samples' bytes: 1 and 2 are unsigned, 4 is a float, and 0 is a mask. `sums` is room for one row of floats.
 * It reads and writes up to 64 bytes past each.
 */
export function binRows(source: usize, width: i32, bands: i32, size: i32, bin: i32, sums: usize, means: usize): void {
  const samples = usize(width * bands);
  if (size <= 1) sumByteRows(source, samples, bin, sums, size === 0);
  else if (size === 2) sumRows<u16>(source, samples, bin, sums);
  else sumRows<f32>(source, samples, bin, sums);

  const pixelBytes = usize(bands) * 4;
  const meanBytes = usize(size === 0 ? 4 : size);
  const count = f32x4.splat(f32(bin * bin));
  for (let block = 0; block < width / bin; block++, sums += pixelBytes * bin, means += meanBytes * bands) {
    for (let offset: usize = 0; offset < pixelBytes; offset += 16) {
      let sum = v128.load(sums + offset);
      for (let column = 1; column < bin; column++) sum = f32x4.add(sum, v128.load(sums + offset + pixelBytes * column));
      storeRounded(means + (offset >> 2) * meanBytes, f32x4.div(sum, count), meanBytes);
    }
  }
}
