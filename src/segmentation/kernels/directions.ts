import { mark, release } from './arena';
import { Frame } from './frame';
import { Spectrum, addProduct, blend, laneSum, scramble, square, transform } from './simd';
import { Span, span, zeros } from './span';

export const SAMPLE_SIZE = 512;
const ITERATIONS = 6;
/** The share of the total variance that is added in every direction, so that none collapses in a flat frame. */
const RIDGE: f32 = 1e-4;

/** Four orthonormal directions that hold most of a frame's variance, strongest first. Up to four bands they are the bands. */
@unmanaged
export class PrincipalDirections {
  /** By band, its weight in each direction. */
  weights: Span<v128>;

  constructor(public vectors: i32) {
    this.weights = zeros<v128>(4 * vectors);
  }

  @inline project(spectrum: Spectrum): v128 {
    if (this.vectors === 1) return spectrum[0];
    const weights = this.weights;
    let sum = f32x4.splat(0);
    for (let v = 0, end = this.vectors; v < end; v++) sum = f32x4.add(sum, transform(weights.from(4 * v), spectrum[v]));
    return sum;
  }
}

/** Gram-Schmidt on the four columns of a matrix with a row for each band. */
function orthonormalise(matrix: Span<f32>, bands: i32): void {
  for (let column = 0; column < 4; column++) {
    for (let other = 0; other <= column; other++) {
      let dot = 0.0;
      for (let at = 0; at < 4 * bands; at += 4) dot += f64(matrix[at + column]) * matrix[at + other];
      for (let at = 0; at < 4 * bands; at += 4) {
        const weight = f64(matrix[at + column]);
        matrix[at + column] = f32(other < column ? weight - dot * matrix[at + other] : weight / sqrt(dot));
      }
    }
  }
}

/** A fixed sample of the frame's spectra, less their mean. */
function centredSample(frame: Frame, count: i32): Spectrum {
  const vectors = frame.vectors;
  const pixels = frame.sample(count);
  const sample = frame.spectra(count);
  const mean = zeros<v128>(vectors);
  for (let i = 0; i < count; i++) {
    frame.read(pixels[i], 1, sample.from(i * vectors));
    blend(mean, sample.from(i * vectors), 1 / f32(i + 1), vectors);
  }
  for (let v = 0; v < count * vectors; v++) sample[v] = f32x4.sub(sample[v], mean[v % vectors]);
  return sample;
}

export function findDirections(frame: Frame): PrincipalDirections {
  const directions = new PrincipalDirections(frame.vectors);
  if (frame.vectors === 1) return directions;
  const scratch = mark();
  const count = min(SAMPLE_SIZE, frame.validCount);
  fitDirections(directions, centredSample(frame, count), count, frame.bands);
  release(scratch);
  return directions;
}

/** By subspace iteration, which never forms the covariance and so is linear in the bands. */
export function fitDirections(directions: PrincipalDirections, sample: Spectrum, count: i32, bands: i32): void {
  const vectors = directions.vectors;
  let scatter: f32 = 1;
  for (let v = 0; v < count * vectors; v++) scatter += laneSum(square(sample[v]));

  const weights = directions.weights;
  const projections = span<v128>(count);
  for (let i = 0; i < 4 * bands; i++) weights.as<f32>()[i] = f32(scramble(i + 1) >> 16) - 32768;
  orthonormalise(weights.as<f32>(), bands);
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    for (let i = 0; i < count; i++) {
      projections[i] = f32x4.div(directions.project(sample.from(i * vectors)), f32x4.splat(scatter));
    }
    for (let band = 0; band < bands; band++) weights[band] = f32x4.mul(weights[band], f32x4.splat(RIDGE));
    for (let i = 0; i < count; i++) {
      const values = sample.from(i * vectors).as<f32>();
      for (let band = 0; band < bands; band++) {
        weights[band] = addProduct(weights[band], projections[i], f32x4.splat(values[band]));
      }
    }
    // Once leaves rounding errors that matter where one direction holds nearly all the variance.
    orthonormalise(weights.as<f32>(), bands);
    orthonormalise(weights.as<f32>(), bands);
  }
}
