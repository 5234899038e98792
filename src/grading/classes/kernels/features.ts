// What a pixel or a patch looks like, and where that puts it along a model's axes.
import { mark, release } from '../../../segmentation/kernels/arena';
import { plainBorders } from '../../../segmentation/kernels/borders';
import { measureMeans } from '../../../segmentation/kernels/means';
import { Partition } from '../../../segmentation/kernels/partition';
import { addProduct, dot, laneSum, Spectrum, squaredDistance } from '../../../segmentation/kernels/simd';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

/** Rounds of averaging with neighbours. Each reaches one patch further. */
const ROUNDS = 12;
/** The squared step along each axis, in units of the spread within a class, at which a neighbour counts for 1 / e. */
const LIKENESS: f32 = 2;
/** What the surround counts for, against the patch itself. */
const SURROUND_WEIGHT: f32 = 1.5;

/** ../features.ts reads these fields in this order. Each is a table with a row for each label, from 0. */
@unmanaged
export class Features {
  constructor(
    public count: i32,
    public labels: Span<i32>,
    public looks: Spectrum,
    public places: Spectrum,
  ) {}
}

// @inline
function vectorsFor(length: i32): i32 {
  return (length + 3) >> 2;
}

/** A look is a spectrum divided by its brightness, and then the weighted logarithm of that brightness. */
export function looksOf(spectra: Spectrum, count: i32, bands: i32, dark: f32, brightnessWeight: f32): Spectrum {
  const vectors = vectorsFor(bands);
  const lookVectors = vectorsFor(bands + 1);
  const looks = span<v128>(i64(count) * lookVectors);
  for (let i = 0; i < count; i++) {
    const spectrum = spectra.from(i * vectors);
    const look = looks.from(i * lookVectors);
    let sum = f32x4.splat(0);
    for (let v = 0; v < vectors; v++) {
      // A band without readings counts as black.
      look[v] = v128.and(spectrum[v], f32x4.lt(f32x4.abs(spectrum[v]), f32x4.splat(Infinity)));
      sum = f32x4.add(sum, f32x4.abs(look[v]));
    }
    const brightness = laneSum(sum) / f32(bands) + dark;
    const factor = f32x4.splat(1 / brightness);
    for (let v = 0; v < vectors; v++) look[v] = f32x4.mul(f32x4.add(look[v], f32x4.splat(dark)), factor);
    look.as<f32>()[bands] = brightnessWeight * Mathf.log(brightness / dark);
    for (let unused = bands + 1; unused < 4 * lookVectors; unused++) look.as<f32>()[unused] = 0;
  }
  return looks;
}

/** Averages each patch's place with those of neighbours that are like it, so that nothing spreads over a plain border. */
function addSurrounds(patches: Partition, areas: Span<i32>, places: Span<f32>, axisCount: i32): void {
  const scratch = mark();
  const vectors = vectorsFor(axisCount);
  const rows = patches.count + 1;
  const borders = plainBorders(patches);
  const weights = span<f32>(borders.count);
  const ownWeights = span<f32>(rows);
  const totals = span<f32>(rows);
  const placeLength = 4 * vectorsFor(2 * axisCount);
  const current = span<v128>(i64(rows) * vectors);
  const sums = span<v128>(i64(rows) * vectors);
  for (let row = 0; row < rows; row++) {
    ownWeights[row] = 2 * sqrt(f32(areas[row] + 1));
    totals[row] = ownWeights[row];
    current.from(row * vectors).copy(places.from(row * placeLength).as<v128>(), vectors);
  }
  for (let index = 0; index < borders.count; index++) {
    const border = borders.at(index);
    const step = squaredDistance(current.from(border.low * vectors), current.from(border.high * vectors), vectors);
    // Tiny weights would be denormal numbers, which are slow.
    weights[index] = f32(border.length) * Mathf.exp(-min<f32>(step / (LIKENESS * f32(axisCount)), 30));
    totals[border.low] += weights[index];
    totals[border.high] += weights[index];
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (let row = 0; row < rows; row++)
      scale(sums.from(row * vectors), current.from(row * vectors), ownWeights[row], vectors);
    for (let index = 0; index < borders.count; index++) {
      const weight = f32x4.splat(weights[index]);
      const low = borders.at(index).low * vectors;
      const high = borders.at(index).high * vectors;
      for (let v = 0; v < vectors; v++) {
        sums[low + v] = addProduct(sums[low + v], current[high + v], weight);
        sums[high + v] = addProduct(sums[high + v], current[low + v], weight);
      }
    }
    for (let row = 0; row < rows; row++)
      scale(current.from(row * vectors), sums.from(row * vectors), 1 / totals[row], vectors);
  }
  for (let row = 0; row < rows; row++) {
    const surround = current.from(row * vectors).as<f32>();
    for (let axis = 0; axis < axisCount; axis++)
      places[row * placeLength + axisCount + axis] = SURROUND_WEIGHT * surround[axis];
  }
  release(scratch);
}

// @inline
function scale(target: Spectrum, source: Spectrum, factor: f32, vectors: i32): void {
  for (let v = 0; v < vectors; v++) target[v] = f32x4.mul(source[v], f32x4.splat(factor));
}

/** A place is a look's parts along the axes, followed `withSurround` by as many for the surround. */
export function describePatches(
  patches: Partition,
  dark: f32,
  brightnessWeight: f32,
  axes: Spectrum,
  axisCount: i32,
  withSurround: bool,
): Features {
  const frame = patches.frame;
  const rows = patches.count + 1;
  const means = measureMeans(patches);
  const looks = looksOf(means.spectra, rows, frame.bands, dark, brightnessWeight);
  const lookVectors = vectorsFor(frame.bands + 1);
  const placeVectors = vectorsFor(withSurround ? 2 * axisCount : axisCount);
  const places = zeros<v128>(i64(rows) * placeVectors);
  for (let row = 1; row < rows; row++) {
    const place = places.from(row * placeVectors).as<f32>();
    for (let axis = 0; axis < axisCount; axis++) {
      place[axis] = dot(looks.from(row * lookVectors), axes.from(axis * lookVectors), lookVectors);
    }
  }
  if (withSurround) addSurrounds(patches, means.areas, places.as<f32>(), axisCount);
  return new Features(patches.count, patches.labels, looks, places);
}
