import { addProduct, laneSum, Spectrum, square, transform } from '../simd';
import { Span } from '../span';

/** Σ is singular for a flat or tiny region, so it is shrunk towards this many pixels of this variance in every band. */
const PRIOR_PIXELS = 30.0;
const PRIOR_VARIANCE = 400.0;
const PRIOR_SCATTER = PRIOR_PIXELS * PRIOR_VARIANCE;

const SCATTER_OFFSET = 6;
const MEAN_OFFSET = SCATTER_OFFSET + 8;

/**
 * A region as a normal distribution: its mean in every band, and Σ in the frame's principal directions, with one variance
 * for all the rest. Its matrices and its mean follow in memory.
 */
@unmanaged
export class Gaussian {
  /** The mean in the principal directions. */
  centre: v128;
  area: i32;
  /** The inverse of the variance outside them, or 0 where there is no outside. */
  restPrecision: f32;
  restScatter: f64;

  @inline static vectorsFor(spectrumVectors: i32): i32 {
    return MEAN_OFFSET + spectrumVectors;
  }

  /** The columns of W, where Σ⁻¹ = WᵀW. */
  @inline get whitening(): Span<v128> {
    return changetype<Span<v128>>(this).from(2);
  }

  /** Σ (x − μ)(x − μ)ᵀ, 4 × 4. */
  @inline get scatter(): Span<f64> {
    return changetype<Span<v128>>(this).from(SCATTER_OFFSET).as<f64>();
  }

  @inline get mean(): Spectrum {
    return changetype<Span<v128>>(this).from(MEAN_OFFSET);
  }

  /** zᵀ Σ⁻¹ z, in parts that add up to it. */
  @inline mahalanobis(z: v128): v128 {
    return square(transform(this.whitening, z));
  }

  /** The trace of Σ⁻¹, which no direction's precision exceeds. */
  @inline get mostPrecision(): f32 {
    const w = this.whitening;
    const squares = addProduct(addProduct(addProduct(square(w[0]), w[1], w[1]), w[2], w[2]), w[3], w[3]);
    return laneSum(squares) + this.restPrecision;
  }

  /** Adds `weight` times a row of f32 to a row of the scatter. */
  @inline addToScatter(row: i32, values: v128, weight: f64): void {
    const pairs = this.scatter.from(4 * row).as<v128>();
    const weights = f64x2.splat(weight);
    pairs[0] = f64x2.add(pairs[0], f64x2.mul(f64x2.promote_low_f32x4(values), weights));
    pairs[1] = f64x2.add(
      pairs[1],
      f64x2.mul(f64x2.promote_low_f32x4(v128.shuffle<f64>(values, values, 1, 1)), weights),
    );
  }

  /** Derives the precisions from the scatter: W is the inverse of Σ's Cholesky factor. */
  invert(bands: i32): void {
    const size = min(bands, 4);
    const weight = this.area + PRIOR_PIXELS;
    const scatter = this.scatter;
    // Holds the reciprocals on its diagonal.
    const factor = changetype<Span<f64>>(memory.data(128));
    for (let row = 0; row < size; row++) {
      for (let column = 0; column <= row; column++) {
        let rest = scatter[4 * row + column];
        for (let k = 0; k < column; k++) rest -= factor[4 * row + k] * factor[4 * column + k];
        // The prior is the least that a pivot can be, whatever the rounding.
        factor[4 * row + column] =
          column < row ? rest * factor[5 * column] : 1 / sqrt(max(rest + PRIOR_SCATTER, PRIOR_SCATTER));
      }
    }
    const whitening = this.whitening.as<f32>();
    const root = sqrt(weight);
    for (let column = 0; column < size; column++) {
      for (let row = column; row < size; row++) {
        let rest = row === column ? root : 0;
        for (let k = column; k < row; k++) rest -= factor[4 * row + k] * whitening[4 * column + k];
        whitening[4 * column + row] = f32(rest * factor[5 * row]);
      }
    }
    if (bands > 4) this.restPrecision = f32(weight / (max(this.restScatter, 0) / (bands - 4) + PRIOR_SCATTER));
  }

  /** A share t such that Σ is at most 1 + t times that of an earlier state of the same region, in every direction. */
  wideningSince(earlier: Gaussian): f64 {
    // The Frobenius norm of W (Σ − Σ₀) Wᵀ, whose columns are built one by one.
    const whitening = earlier.whitening;
    const change = changetype<Span<f32>>(memory.data(64));
    const weight = 1 / (this.area + PRIOR_PIXELS);
    const earlierWeight = 1 / (earlier.area + PRIOR_PIXELS);
    for (let i = 0; i < 16; i++) change[i] = f32(this.scatter[i] * weight - earlier.scatter[i] * earlierWeight);
    for (let i = 0; i < 4; i++) change[5 * i] += f32(PRIOR_SCATTER * (weight - earlierWeight));
    let squares = f32x4.splat(0);
    for (let row = 0; row < 4; row++) {
      const w = whitening.as<f32>().from(row);
      const column = transform(whitening, transform(change.as<v128>(), f32x4(w[0], w[4], w[8], w[12])));
      squares = addProduct(squares, column, column);
    }
    const restWidening: f32 = this.restPrecision > 0 ? earlier.restPrecision / this.restPrecision - 1 : 0;
    return max(sqrt(laneSum(squares)), restWidening);
  }
}
