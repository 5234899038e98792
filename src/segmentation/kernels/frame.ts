import { Spectrum, scramble } from './simd';
import { Span, span } from './span';

/** In the order of `sampleTypes` in ../samples.ts. */
export const enum SampleType {
  U8,
  U16,
  I16,
  F32,
  F64,
}

/** So many vectors of spectra stay in the nearest cache between reading and use. */
const BATCH_VECTORS = 512;

/** Four whole-number samples, each in a lane of 32 bits. */
// @inline
export function loadIntegers<T>(address: usize): v128 {
  if (sizeof<T>() === 1) return i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(address)));
  return isSigned<T>() ? v128.load16x4_s(address) : v128.load16x4_u(address);
}

// @inline
function loadFloats<T>(address: usize): v128 {
  if (isInteger<T>()) return f32x4.convert_i32x4_s(loadIntegers<T>(address));
  if (sizeof<T>() === 4) return v128.load(address);
  const low = f32x4.demote_f64x2_zero(v128.load(address));
  return v128.shuffle<f64>(low, f32x4.demote_f64x2_zero(v128.load(address, 16)), 0, 2);
}

/** An image's samples in their own type. Kernels see them through `read`, as spectra on the scale of 0 to 255. */
@unmanaged
export class Frame {
  pixelCount: i32;
  /** The length of a spectrum. */
  vectors: i32;
  validCount: i32 = 0;
  /** The largest magnitude among the valid samples. */
  largest: f64 = 0;
  scale: f64 = 1;
  /** Masks the padding out of a spectrum's last vector. */
  private realBands: v128;

  constructor(
    public width: i32,
    public height: i32,
    public bands: i32,
    public type: SampleType,
    public samples: usize,
    /** 1 for a valid pixel and 0 for any other. */
    public valid: Span<u8>,
  ) {
    this.pixelCount = width * height;
    this.vectors = (bands + 3) >> 2;
    this.realBands = i32x4.le_s(i32x4(0, 1, 2, 3), i32x4.splat((bands - 1) & 3));
  }

  /** How many pixels to read at a time. */
  @inline get batchSize(): i32 {
    return max(1, BATCH_VECTORS / this.vectors);
  }

  spectra(count: i32): Spectrum {
    return span<v128>(i64(count) * this.vectors);
  }

  /** Writes `count` pixels, at least one, as spectra. Invalid pixels come out as they are, NaN included. */
  read(first: i32, count: i32, spectra: Spectrum): void {
    if (this.type === SampleType.U8) this.convert<u8>(first, count, spectra);
    else if (this.type === SampleType.U16) this.convert<u16>(first, count, spectra);
    else if (this.type === SampleType.I16) this.convert<i16>(first, count, spectra);
    else if (this.type === SampleType.F32) this.convert<f32>(first, count, spectra);
    else this.convert<f64>(first, count, spectra);
  }

  private convert<T>(first: i32, count: i32, spectra: Spectrum): void {
    const last = this.vectors - 1;
    const scale = f32x4.splat(f32(this.scale));
    const realBands = this.realBands;
    const pixelBytes = usize(this.bands) * sizeof<T>();
    const tailOffset = usize(last) * 4 * sizeof<T>();
    let pixel = this.samples + usize(first) * pixelBytes;
    let out = spectra.addressOf(0);
    const end = pixel + usize(count) * pixelBytes;
    // These loops test at the bottom, since V8 moves what never changes into a loop that tests at the top.
    if (last === 0) {
      do {
        v128.store(out, v128.and(f32x4.mul(loadFloats<T>(pixel), scale), realBands));
        out += 16;
      } while ((pixel += pixelBytes) < end);
      return;
    }
    do {
      const tail = pixel + tailOffset;
      let four = pixel;
      do {
        v128.store(out, f32x4.mul(loadFloats<T>(four), scale));
        out += 16;
      } while ((four += 4 * sizeof<T>()) < tail);
      v128.store(out, v128.and(f32x4.mul(loadFloats<T>(tail), scale), realBands));
      out += 16;
    } while ((pixel += pixelBytes) < end);
  }

  /** Writes the sum of `count` pixels, unscaled, which is exact for whole numbers up to 2²⁴. */
  @inline sum(first: i32, count: i32, total: Spectrum): void {
    if (this.type === SampleType.U8) this.sumAs<u8>(first, count, total);
    else if (this.type === SampleType.U16) this.sumAs<u16>(first, count, total);
    else if (this.type === SampleType.I16) this.sumAs<i16>(first, count, total);
    else if (this.type === SampleType.F32) this.sumAs<f32>(first, count, total);
    else this.sumAs<f64>(first, count, total);
  }

  @inline private sumAs<T>(first: i32, count: i32, total: Spectrum): void {
    const vectors = this.vectors;
    const pixelBytes = usize(this.bands) * sizeof<T>();
    const step = 4 * sizeof<T>();
    let pixel = this.samples + usize(first) * pixelBytes;
    const end = pixel + usize(count) * pixelBytes;
    if (vectors === 1) {
      let sum = f32x4.splat(0);
      do sum = f32x4.add(sum, loadFloats<T>(pixel));
      while ((pixel += pixelBytes) < end);
      total[0] = sum;
    } else {
      // In the order of memory, so that the processor reads ahead, and two pixels to a store.
      for (let v = 0; v < vectors; v++) total[v] = count & 1 ? loadFloats<T>(pixel + v * step) : f32x4.splat(0);
      for (pixel += usize(count & 1) * pixelBytes; pixel < end; pixel += 2 * pixelBytes) {
        let four = pixel;
        let sum = total.addressOf(0);
        do {
          v128.store(sum, f32x4.add(v128.load(sum), f32x4.add(loadFloats<T>(four), loadFloats<T>(four + pixelBytes))));
          sum += 16;
        } while ((four += step) < pixel + pixelBytes);
      }
    }
    total[vectors - 1] = v128.and(total[vectors - 1], this.realBands);
  }

  /** Picks `count` valid pixels, at most `validCount`: one from each of as many equal stretches, always the same ones. */
  sample(count: i32): Span<i32> {
    const pixels = span<i32>(count);
    const total = i64(this.validCount);
    const allValid = this.validCount === this.pixelCount;
    let pixel = -1;
    let passed = 0;
    for (let i = 0; i < count; i++) {
      const start = i32((total * i) / count);
      const rank = start + i32(scramble(i) % u32(i32((total * (i + 1)) / count) - start));
      if (allValid) pixel = rank;
      else while (passed <= rank) passed += this.valid[++pixel];
      pixels[i] = pixel;
    }
    return pixels;
  }

  /** The spectra of those pixels. */
  readSample(count: i32): Spectrum {
    const pixels = this.sample(count);
    const spectra = this.spectra(count);
    for (let i = 0; i < count; i++) this.read(pixels[i], 1, spectra.from(i * this.vectors));
    return spectra;
  }
}
