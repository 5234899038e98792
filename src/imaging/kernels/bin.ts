// The means of square blocks of pixels, a row of blocks at a time.

/** Four samples as floats. In a mask, all that are not 0 count as 1. */
// @inline
function loadFour<T>(at: usize, isMask: bool): v128 {
  if (isFloat<T>()) return v128.load(at);
  if (sizeof<T>() === 2) return f32x4.convert_i32x4_s(v128.load16x4_u(at));
  const bytes = isMask ? i8x16.min_u(v128.load32_zero(at), i8x16.splat(1)) : v128.load32_zero(at);
  return f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(bytes)));
}

function sumRows<T>(source: usize, samples: usize, bin: i32, sums: usize, isMask: bool): void {
  const rowBytes = samples * sizeof<T>();
  for (let sample: usize = 0; sample < samples; sample += 4) {
    let at = source + sample * sizeof<T>();
    let sum = loadFour<T>(at, isMask);
    for (let row = 1; row < bin; row++) sum = f32x4.add(sum, loadFour<T>((at += rowBytes), isMask));
    v128.store(sums + sample * 4, sum);
  }
}

/**
 * From `bin` rows of `width` pixels to one row of floats at `means`, rounded where the samples are whole numbers.
 * `size` is the samples' bytes: 1 and 2 are unsigned, 4 is a float, and 0 is a mask. `sums` is room for one row of floats.
 * It reads and writes up to 16 bytes past each.
 */
export function binRows(source: usize, width: i32, bands: i32, size: i32, bin: i32, sums: usize, means: usize): void {
  const samples = usize(width * bands);
  if (size === 0) sumRows<u8>(source, samples, bin, sums, true);
  else if (size === 1) sumRows<u8>(source, samples, bin, sums, false);
  else if (size === 2) sumRows<u16>(source, samples, bin, sums, false);
  else sumRows<f32>(source, samples, bin, sums, false);

  const pixelBytes = usize(bands) * 4;
  const count = f32x4.splat(f32(bin * bin));
  for (let block = 0; block < width / bin; block++, sums += pixelBytes * bin, means += pixelBytes) {
    for (let offset: usize = 0; offset < pixelBytes; offset += 16) {
      let sum = v128.load(sums + offset);
      for (let column = 1; column < bin; column++) sum = f32x4.add(sum, v128.load(sums + offset + pixelBytes * column));
      const mean = f32x4.div(sum, count);
      v128.store(means + offset, size === 1 || size === 2 ? f32x4.floor(f32x4.add(mean, f32x4.splat(0.5))) : mean);
    }
  }
}
