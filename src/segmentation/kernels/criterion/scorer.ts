// Equations 4 and 5. With k(x, R) = exp(−‖x − μR‖² / 2σ²), where ‖·‖² is the mean over bands,
// a pixel adds k(x, its region) to Si, and the product of 1 − k(x, R′) over its region's neighbours to Se.
import { Means } from '../means';
import { addProduct, laneMax, laneSum, Spectrum, square } from '../simd';
import { Span, span } from '../span';
import { Neighbours } from './neighbours';
import { Repeats } from './repeats';
import { NeighbourMeans } from './neighbour-means';

/** Pixels are scored this many at a time, one to a lane of two vectors. */
export const BLOCK = 8;
const SUMMED_AS_FLOATS: i32 = 128;
/** A region with fewer neighbours than this is not worth the sorting. */
const FEW_NEIGHBOURS = 3;
/** A background with more specks than this has few distinct values, or else its product soon vanishes. */
const MANY_NEIGHBOURS = 128;
/** Of ‖μ‖², what rounding may add to ‖x‖² − 2 x·μ + ‖μ‖² where x is near μ. */
const ROUNDING: f32 = 6e-7;

/** V8 rebuilds a constant vector wherever it is used, which takes longer than loading it. */
const CONSTANTS = memory.data<f32>([60, 12582912, 0.009582853, 0.05592204, 0.24024099, 0.69312419, 1, 1e-5]);
const ONE = 6;
const VANISHED = 7;

// @inline
function constant(index: i32): v128 {
  return v128.load32_splat(CONSTANTS + 4 * index);
}

/** 2⁻ˣ for x ≥ 0, to within 4 parts in a million. NaN counts as large. */
// @inline
function halve(x: v128): v128 {
  x = f32x4.pmin(constant(0), x);
  // Adding 1.5 · 2²³ leaves the nearest whole number in the low bits.
  const rounded = f32x4.add(x, constant(1));
  const fraction = f32x4.sub(f32x4.sub(rounded, constant(1)), x);
  let power = addProduct(constant(3), fraction, constant(2));
  power = addProduct(constant(4), fraction, power);
  power = addProduct(constant(5), fraction, power);
  power = addProduct(constant(ONE), fraction, power);
  return i32x4.sub(power, i32x4.shl(rounded, 23));
}

/** Multiplies by 1 − 2⁻ˣ. */
// @inline
function lessen(product: v128, x: v128): v128 {
  return f32x4.sub(product, f32x4.mul(product, halve(x)));
}

/** Sums over pixels. */
@unmanaged
export class Score {
  inner: f64 = 0;
  external: f64 = 0;
  /** Of the Euclidean distances to the region's mean. */
  distance: f64 = 0;
}

/** Scores one region at a time: `begin`, `add` its pixels, `finish`. */
@unmanaged
export class Scorer {
  private score: Score = new Score();
  private own: Spectrum;
  private neighbourMeans: NeighbourMeans;
  private repeats: Repeats;
  private countsRepeats: bool = false;
  /** A block's pixels less their region's mean: two vectors for each band. */
  private block: Span<v128>;
  /** Turns a squared distance into halvings of k. */
  private steepness: f32;
  private toleranceHalvings: f32;
  /** Up to this squared length, a neighbour's distances may come from products, which takes half the time. */
  private mostForProducts: f32;

  /** The means have `dimensions` numbers that stand for `bands`. The sums are right to within `tolerance` a pixel. */
  constructor(
    private means: Means,
    private neighbours: Neighbours,
    mostNeighbours: i32,
    private dimensions: i32,
    bands: i32,
    sigma: f64,
    tolerance: f32,
  ) {
    const steepness = f32(min(max(Math.LOG2E / (2 * sigma * sigma * bands), 1e-30), 1e30));
    this.own = means.of(0);
    this.neighbourMeans = new NeighbourMeans(means, mostNeighbours);
    this.repeats = new Repeats(means.vectors);
    this.block = span<v128>(BLOCK * means.vectors);
    this.steepness = steepness;
    this.toleranceHalvings = -Mathf.log2(tolerance);
    this.mostForProducts = dimensions > 4 ? tolerance / (ROUNDING * steepness) : -1;
  }

  /** `pixelCount` is how many will be added. */
  begin(label: i32, pixelCount: i32): void {
    const count = this.neighbours.countOf(label);
    this.own = this.means.of(label);
    this.score.inner = this.score.external = this.score.distance = 0;
    this.neighbourMeans.load(label, this.neighbours.of(label), count);
    if (count >= FEW_NEIGHBOURS && pixelCount > BLOCK) {
      // Beyond this reach, the kernels of all the neighbours together are within the tolerance.
      const countBits = 32 - clz(count - 1);
      this.neighbourMeans.sort(sqrt((this.toleranceHalvings + f32(countBits)) / this.steepness));
    }
    this.countsRepeats = count >= MANY_NEIGHBOURS && pixelCount >= MANY_NEIGHBOURS;
    if (this.countsRepeats) this.repeats.reset();
  }

  add(pixels: Spectrum, count: i32): void {
    if (!this.countsRepeats) return this.scorePixels(pixels, count, null);
    for (let i = 0; i < count; i++) if (!this.repeats.add(pixels.from(i * this.means.vectors))) this.scoreRepeats();
  }

  /** Good until the next `begin`. */
  finish(): Score {
    if (this.countsRepeats) this.scoreRepeats();
    return this.score;
  }

  private scoreRepeats(): void {
    this.scorePixels(this.repeats.pixels, this.repeats.count, this.repeats.weights);
    this.repeats.reset();
  }

  private scorePixels(pixels: Spectrum, count: i32, weights: Span<f32> | null): void {
    const steepness = f32x4.splat(this.steepness);
    let inner = f32x4.splat(0);
    let distances = inner;
    let external = inner;
    for (let first = 0; first < count; first += BLOCK) {
      const left = this.centre(pixels, first, count - 1, this.block);
      const right = this.centre(pixels, first + 4, count - 1, this.block.from(1));
      const leftWeights = weightsAt(weights, first, count);
      const rightWeights = weightsAt(weights, first + 4, count);
      inner = addProduct(inner, leftWeights, halve(f32x4.mul(left, steepness)));
      inner = addProduct(inner, rightWeights, halve(f32x4.mul(right, steepness)));
      distances = addProduct(addProduct(distances, leftWeights, f32x4.sqrt(left)), rightWeights, f32x4.sqrt(right));
      external = f32x4.add(external, this.sumProducts(left, right, leftWeights, rightWeights));
      // Before the sums grow too large for the digits of a float.
      if (first + BLOCK < count && (first + BLOCK) % SUMMED_AS_FLOATS) continue;
      this.score.inner += laneSum(inner);
      this.score.distance += laneSum(distances);
      this.score.external += laneSum(external);
      inner = distances = external = f32x4.splat(0);
    }
  }

  /** Writes four pixels into one half of the block, and gives their squared distances. Past `last`, that pixel repeats. */
  @inline private centre(pixels: Spectrum, first: i32, last: i32, half: Span<v128>): v128 {
    const vectors = this.means.vectors;
    const own = this.own;
    const a = pixels.from(min(first, last) * vectors);
    const b = pixels.from(min(first + 1, last) * vectors);
    const c = pixels.from(min(first + 2, last) * vectors);
    const d = pixels.from(min(first + 3, last) * vectors);
    let squares = f32x4.splat(0);
    let v = 0;
    do {
      const mean = own[v];
      const fromA = f32x4.sub(a[v], mean);
      const fromB = f32x4.sub(b[v], mean);
      const fromC = f32x4.sub(c[v], mean);
      const fromD = f32x4.sub(d[v], mean);
      const lowAB = v128.shuffle<f32>(fromA, fromB, 0, 4, 1, 5);
      const lowCD = v128.shuffle<f32>(fromC, fromD, 0, 4, 1, 5);
      const highAB = v128.shuffle<f32>(fromA, fromB, 2, 6, 3, 7);
      const highCD = v128.shuffle<f32>(fromC, fromD, 2, 6, 3, 7);
      const band0 = v128.shuffle<f64>(lowAB, lowCD, 0, 2);
      const band1 = v128.shuffle<f64>(lowAB, lowCD, 1, 3);
      const band2 = v128.shuffle<f64>(highAB, highCD, 0, 2);
      const band3 = v128.shuffle<f64>(highAB, highCD, 1, 3);
      v128.store(half.addressOf(0), band0);
      v128.store(half.addressOf(0), band1, 32);
      v128.store(half.addressOf(0), band2, 64);
      v128.store(half.addressOf(0), band3, 96);
      const pairs = addProduct(square(band0), band1, band1);
      squares = f32x4.add(squares, f32x4.add(pairs, addProduct(square(band2), band3, band3)));
      half = half.from(BLOCK);
    } while (++v < vectors);
    return squares;
  }

  /** From the squared distances of the block's two halves and their weights, two neighbours at a time. */
  @inline private sumProducts(left: v128, right: v128, leftProducts: v128, rightProducts: v128): v128 {
    const furthest = sqrt(laneMax(f32x4.pmax(left, right)));
    const blockEnd = this.block.addressOf(2 * this.dimensions);
    for (let pair = this.neighbourMeans.list; pair[0].clearance < furthest; pair = pair.from(2)) {
      let x = this.block.addressOf(0);
      let a = pair[0].offset.addressOf(0);
      let b = pair[1].offset.addressOf(0);
      let leftToA = f32x4.splat(0);
      let rightToA = leftToA;
      let leftToB = leftToA;
      let rightToB = leftToA;
      if (pair[0].squaredLength + pair[1].squaredLength < this.mostForProducts) {
        do {
          const leftBand = v128.load(x);
          const rightBand = v128.load(x, 16);
          const bandA = v128.load32_splat(a);
          const bandB = v128.load32_splat(b);
          leftToA = addProduct(leftToA, leftBand, bandA);
          rightToA = addProduct(rightToA, rightBand, bandA);
          leftToB = addProduct(leftToB, leftBand, bandB);
          rightToB = addProduct(rightToB, rightBand, bandB);
          a += 4;
          b += 4;
        } while ((x += 32) < blockEnd);
        leftToA = fromProducts(left, leftToA, pair[0].squaredLength);
        rightToA = fromProducts(right, rightToA, pair[0].squaredLength);
        leftToB = fromProducts(left, leftToB, pair[1].squaredLength);
        rightToB = fromProducts(right, rightToB, pair[1].squaredLength);
      } else {
        do {
          const leftBand = v128.load(x);
          const rightBand = v128.load(x, 16);
          const bandA = v128.load32_splat(a);
          const bandB = v128.load32_splat(b);
          leftToA = f32x4.add(leftToA, square(f32x4.sub(leftBand, bandA)));
          rightToA = f32x4.add(rightToA, square(f32x4.sub(rightBand, bandA)));
          leftToB = f32x4.add(leftToB, square(f32x4.sub(leftBand, bandB)));
          rightToB = f32x4.add(rightToB, square(f32x4.sub(rightBand, bandB)));
          a += 4;
          b += 4;
        } while ((x += 32) < blockEnd);
      }
      const steepness = f32x4.splat(this.steepness);
      leftProducts = lessen(leftProducts, f32x4.mul(leftToA, steepness));
      rightProducts = lessen(rightProducts, f32x4.mul(rightToA, steepness));
      if (!(pair[1].clearance < furthest)) break;
      leftProducts = lessen(leftProducts, f32x4.mul(leftToB, steepness));
      rightProducts = lessen(rightProducts, f32x4.mul(rightToB, steepness));
      // Zeros, since subnormal numbers are slow.
      leftProducts = v128.and(leftProducts, f32x4.gt(leftProducts, constant(VANISHED)));
      rightProducts = v128.and(rightProducts, f32x4.gt(rightProducts, constant(VANISHED)));
      if (!v128.any_true(v128.or(leftProducts, rightProducts))) break;
    }
    return f32x4.add(leftProducts, rightProducts);
  }
}

/** ‖x − μ‖² = ‖x‖² − 2 x·μ + ‖μ‖² */
// @inline
function fromProducts(squares: v128, products: v128, squaredLength: f32): v128 {
  return f32x4.sub(f32x4.add(squares, f32x4.splat(squaredLength)), f32x4.add(products, products));
}

/** Those of four pixels: 1 where none are given, and 0 from `count` on. */
// @inline
function weightsAt(weights: Span<f32> | null, first: i32, count: i32): v128 {
  const given = weights ? v128.load(weights.addressOf(first)) : constant(ONE);
  return v128.and(given, i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count - first)));
}
