import { Frame } from './frame';
import { addProduct, blend, dot, laneSums, Spectrum } from './simd';
import { zeros } from './span';

/** A variance in each band below which the sample holds only rounding errors. */
const LEAST_VARIANCE: f32 = 1e-5;

/** An axis that is further than this from a right angle to another was made of rounding errors. */
const MOST_OVERLAP: f32 = 1e-4;

/** target += factor · source */
// @inline
function addMultiple(target: Spectrum, source: Spectrum, factor: f32, vectors: i32): void {
  const factors = f32x4.splat(factor);
  for (let v = 0; v < vectors; v++) target[v] = addProduct(target[v], source[v], factors);
}

/** Orthonormal axes that hold most of a sample's variance. They are found one by one, without forming the covariance. */
@unmanaged
export class Axes {
  count: i32 = 0;
  /** The part of the sample's mean square, in each band, that the axes do not hold. */
  unexplained: f32 = 0;
  /** Zeros from `count` on. */
  private spectra: Spectrum;
  /** The sample, less its parts along the axes. */
  private residuals: Spectrum;
  private largest: i32 = 0;

  /** Uses up the sample. `capacity` is a multiple of four. */
  constructor(
    private frame: Frame,
    sample: Spectrum,
    private sampleSize: i32,
    capacity: i32,
  ) {
    this.spectra = zeros<v128>((capacity + 1) * frame.vectors);
    this.residuals = sample;
    this.remove(this.at(0));
  }

  @inline at(index: i32): Spectrum {
    return this.spectra.from(index * this.frame.vectors);
  }

  /** A spectrum's parts along four axes. */
  @inline project(spectrum: Spectrum, first: i32): v128 {
    const vectors = this.frame.vectors;
    const a = this.at(first);
    const b = a.from(vectors);
    const c = b.from(vectors);
    const d = c.from(vectors);
    let alongA = f32x4.splat(0);
    let alongB = alongA;
    let alongC = alongA;
    let alongD = alongA;
    let v = 0;
    do {
      const values = spectrum[v];
      alongA = addProduct(alongA, values, a[v]);
      alongB = addProduct(alongB, values, b[v]);
      alongC = addProduct(alongC, values, c[v]);
      alongD = addProduct(alongD, values, d[v]);
    } while (++v < vectors);
    return laneSums(alongA, alongB, alongC, alongD);
  }

  /** Adds the axis along which all bands are equal. */
  addFlat(): void {
    const axis = this.at(this.count++);
    for (let band = 0; band < this.frame.bands; band++) axis.as<f32>()[band] = 1 / sqrt<f32>(f32(this.frame.bands));
    this.remove(axis);
  }

  /** Adds about the strongest axis that is left, by power iteration from the largest residual. It is zero if none is left. */
  addStrongest(iterations: i32): void {
    const vectors = this.frame.vectors;
    const axis = this.at(this.count++);
    if (!(this.unexplained > LEAST_VARIANCE && this.unexplained < 1e15)) return;
    const next = this.at(this.count);
    this.normalise(this.residuals.from(this.largest * vectors), axis);
    for (let iteration = 0; iteration < iterations; iteration++) {
      for (let i = 0; i < this.sampleSize; i++) {
        const residual = this.residuals.from(i * vectors);
        addMultiple(next, residual, dot(residual, axis, vectors) / this.unexplained, vectors);
      }
      // Where one axis holds nearly all the variance, rounding leaves some of it in the residuals.
      for (let i = 0; i < this.count - 1; i++) addMultiple(next, this.at(i), -dot(next, this.at(i), vectors), vectors);
      this.normalise(next, axis);
      next.clear(vectors);
    }
    for (let i = 0; i < this.count - 1; i++) {
      if (!(abs(dot(axis, this.at(i), vectors)) < MOST_OVERLAP)) axis.clear(vectors);
    }
    this.remove(axis);
  }

  private normalise(source: Spectrum, target: Spectrum): void {
    const vectors = this.frame.vectors;
    target.clear(vectors);
    addMultiple(target, source, 1 / sqrt(dot(source, source, vectors)), vectors);
  }

  private remove(axis: Spectrum): void {
    const vectors = this.frame.vectors;
    let total: f32 = 0;
    let most: f32 = 0;
    for (let i = 0; i < this.sampleSize; i++) {
      const residual = this.residuals.from(i * vectors);
      addMultiple(residual, axis, -dot(residual, axis, vectors), vectors);
      const squares = dot(residual, residual, vectors);
      total += squares;
      if (squares <= most) continue;
      most = squares;
      this.largest = i;
    }
    this.unexplained = total / f32(max(this.sampleSize, 1) * this.frame.bands);
  }
}

/** No axes yet, for a fixed sample of the frame less its mean. `origin`, which comes cleared, gets that mean. */
export function centredAxes(
  frame: Frame,
  sampleSize: i32,
  capacity: i32,
  origin: Spectrum = zeros<v128>(frame.vectors),
): Axes {
  const vectors = frame.vectors;
  const count = min(sampleSize, frame.validCount);
  const sample = frame.readSample(count);
  for (let i = 0; i < count; i++) blend(origin, sample.from(i * vectors), 1 / f32(i + 1), vectors);
  for (let i = 0; i < count; i++) addMultiple(sample.from(i * vectors), origin, -1, vectors);
  return new Axes(frame, sample, count, capacity);
}
