// Equations 4 and 5. With k(x, R) = exp(−‖x − μR‖² / 2σ²), where ‖·‖² is the mean over bands,
// a pixel adds k(x, its region) to Si, and the product of 1 − k(x, R′) over its region's neighbours to Se.
import { Means } from '../means';
import {
  Spectrum,
  addProduct,
  copyVectors,
  laneSums,
  sameVectors,
  scramble,
  square,
  squaredDistance,
  swapHalves,
  swapPairs,
} from '../simd';
import { Span, span } from '../span';
import { Neighbours } from './neighbours';

/** Neighbours are sorted into this many rings by their distance. */
const RINGS = 32;
const RINGS_IN_REACH: f32 = 12;
/** A region with fewer neighbours than this is not worth the sorting. */
const FEW_NEIGHBOURS = 4;
/** With this many, the products of pixels that repeat are looked up. */
const MANY_NEIGHBOURS = 256;
const MEMO_SIZE = 1 << 13;

/** V8 rebuilds a constant vector wherever it is used, which takes longer than loading it. */
const CONSTANTS = memory.data<f32>([60, 12582912, 0.009582853, 0.05592204, 0.24024099, 0.69312419, 1, 1e-5]);

// @inline
function constant(index: i32): v128 {
  return v128.load32_splat(CONSTANTS + 4 * index);
}

/** 2⁻ˣ for x ≥ 0, to within 4 parts in a million. */
// @inline
function halve(x: v128): v128 {
  x = f32x4.pmin(x, constant(0));
  // Adding 1.5 · 2²³ leaves the nearest whole number in the low bits.
  const rounded = f32x4.add(x, constant(1));
  const fraction = f32x4.sub(f32x4.sub(rounded, constant(1)), x);
  let power = addProduct(constant(3), fraction, constant(2));
  power = addProduct(constant(4), fraction, power);
  power = addProduct(constant(5), fraction, power);
  power = addProduct(constant(6), fraction, power);
  return i32x4.sub(power, i32x4.shl(rounded, 23));
}

/** Four means that a pixel is compared with at once. A region's first four starts with its own. */
@unmanaged
class Four {
  a: Spectrum;
  b: Spectrum;
  c: Spectrum;
  d: Spectrum;
  /** A pixel that is nearer than this to its own mean is out of reach of these and all later ones. */
  clearance: f32;
  /** A pixel that is farther than this from its own mean is out of reach of these and all earlier ones. */
  horizon: f32;

  @inline squaredDistances(x: Spectrum, vectors: i32): v128 {
    const a = this.a;
    const b = this.b;
    const c = this.c;
    const d = this.d;
    let toA = square(f32x4.sub(x[0], a[0]));
    let toB = square(f32x4.sub(x[0], b[0]));
    let toC = square(f32x4.sub(x[0], c[0]));
    let toD = square(f32x4.sub(x[0], d[0]));
    for (let v = 1; v < vectors; v++) {
      const value = x[v];
      toA = f32x4.add(toA, square(f32x4.sub(value, a[v])));
      toB = f32x4.add(toB, square(f32x4.sub(value, b[v])));
      toC = f32x4.add(toC, square(f32x4.sub(value, c[v])));
      toD = f32x4.add(toD, square(f32x4.sub(value, d[v])));
    }
    return laneSums(toA, toB, toC, toD);
  }
}

/** Sums over pixels. */
@unmanaged
export class Score {
  inner: f64 = 0;
  external: f64 = 0;
  /** Of the Euclidean distances to the region's mean. */
  distance: f64 = 0;
}

@unmanaged
export class Scorer {
  private vectors: i32;
  /** Turns a squared distance into halvings of k. */
  private steepness: f32;
  private toleranceHalvings: f32;
  /** Fills a four: k is 0 for it. */
  private nowhere: Spectrum;
  private fours: Span<Four>;
  private fourCount: i32 = 0;
  private rings: Span<u8>;
  private ringEnds: Span<i32> = span<i32>(RINGS + 1);
  /** A slot is a vector with a first four and a product, then the pixel that they are for. */
  private memo: Span<v128>;
  private memoIsClear: bool = false;

  /** The sums are right to within `tolerance` a pixel. */
  constructor(
    private means: Means,
    private neighbours: Neighbours,
    regionCount: i32,
    bands: i32,
    sigma: f64,
    tolerance: f32,
  ) {
    this.vectors = means.vectors;
    this.steepness = f32(min(Math.LOG2E / (2 * sigma * sigma * bands), 1e30));
    this.toleranceHalvings = -Mathf.log2(tolerance);
    this.nowhere = span<v128>(means.vectors);
    this.fours = span<Four>(2 * regionCount + neighbours.ends[regionCount] / 4 + 1);
    this.rings = span<u8>(regionCount);
    this.memo = span<v128>(MEMO_SIZE * (1 + means.vectors));
    for (let v = 0; v < means.vectors; v++) this.nowhere[v] = f32x4.splat(Infinity);
  }

  /** Forgets every line-up, for when the means or neighbours have changed. */
  reset(): void {
    this.fourCount = 0;
    this.memoIsClear = false;
  }

  /** Lines up a region's own mean and then its neighbours', nearest first, for `score`. */
  lineUp(label: i32): i32 {
    const means = this.means;
    const neighbours = this.neighbours.of(label);
    const count = this.neighbours.countOf(label);
    const first = this.fourCount;
    const fours = this.fours.from(first);
    const fourCount = (count + 4) >> 2;
    this.fourCount += fourCount + 1;
    for (let slot = count + 1; slot < 4 * fourCount; slot++) place(fours, slot, this.nowhere);
    fours[fourCount].clearance = Infinity;
    fours[fourCount - 1].horizon = Infinity;
    place(fours, 0, means.of(label));
    if (count < FEW_NEIGHBOURS) {
      for (let i = 0; i < count; i++) place(fours, i + 1, means.of(neighbours[i]));
      return first;
    }

    // Beyond this, the kernels of all the neighbours together are within the tolerance.
    const countBits = 32 - clz(count - 1);
    const reach = sqrt((this.toleranceHalvings + f32(countBits)) / this.steepness);
    const ringWidth = reach / RINGS_IN_REACH;
    const ringEnds = this.ringEnds;
    for (let v = 0; v <= RINGS / 4; v++) ringEnds.as<v128>()[v] = i32x4.splat(0);
    for (let i = 0; i < count; i++) {
      const distance = sqrt(squaredDistance(means.of(label), means.of(neighbours[i]), this.vectors));
      const ring = min(i32(distance / ringWidth), RINGS - 1);
      this.rings[i] = u8(ring);
      ringEnds[ring + 1]++;
    }
    for (let ring = 1; ring < RINGS; ring++) ringEnds[ring] += ringEnds[ring - 1];
    for (let i = 0; i < count; i++) {
      const slot = ++ringEnds[this.rings[i]];
      place(fours, slot, means.of(neighbours[i]));
      const ringStart = f32(this.rings[i]) * ringWidth;
      if ((slot & 3) === 0) fours[slot >> 2].clearance = ringStart - reach;
      if ((slot & 3) === 3 && slot < count) {
        fours[slot >> 2].horizon = i32(this.rings[i]) < RINGS - 1 ? ringStart + ringWidth + reach : Infinity;
      }
    }
    return first;
  }

  /** Adds pixels of one region to a score. */
  score(label: i32, lineUp: i32, pixels: Spectrum, count: i32, score: Score): void {
    const vectors = this.vectors;
    const fours = this.fours.from(lineUp);
    const steepness = f32x4.splat(this.steepness);
    const hasMany = this.neighbours.countOf(label) >= MANY_NEIGHBOURS;
    let inner = f32x4.splat(0);
    let external: f32 = 0;
    let distances: f32 = 0;
    for (let i = 0; i < count; i++, pixels = pixels.from(vectors)) {
      const squaredDistances = fours[0].squaredDistances(pixels, vectors);
      const kernels = halve(f32x4.mul(squaredDistances, steepness));
      const distance = sqrt(f32x4.extract_lane(squaredDistances, 0));
      const factors = f32x4.sub(constant(6), i32x4.replace_lane(kernels, 0, 0));
      inner = f32x4.add(inner, kernels);
      distances += distance;
      if (hasMany) external += this.recallProduct(fours, pixels, distance, factors);
      else external += this.product(fours, pixels, distance, factors, vectors, steepness);
    }
    score.inner += f32x4.extract_lane(inner, 0);
    score.external += external;
    score.distance += distances;
  }

  /** Multiplies the `factors` of the first four with those of the others in reach. */
  @inline private product(
    fours: Span<Four>,
    x: Spectrum,
    distance: f32,
    factors: v128,
    vectors: i32,
    steepness: v128,
  ): f32 {
    for (let four = fours.from(1); four[0].clearance < distance; four = four.from(1)) {
      if (v128.any_true(f32x4.lt(f32x4.mul(factors, swapHalves(factors)), constant(7)))) return 0;
      const kernels = halve(f32x4.mul(four[0].squaredDistances(x, vectors), steepness));
      factors = f32x4.mul(factors, f32x4.sub(constant(6), kernels));
    }
    const pairs = f32x4.mul(factors, swapHalves(factors));
    return f32x4.extract_lane(f32x4.mul(pairs, swapPairs(pairs)), 0);
  }

  /** A background with thousands of specks in reach has few distinct values, or else its product soon vanishes. */
  private recallProduct(fours: Span<Four>, x: Spectrum, distance: f32, factors: v128): f32 {
    const vectors = this.vectors;
    if (!this.memoIsClear) {
      for (let slot = 0; slot < MEMO_SIZE; slot++) this.memo[slot * (1 + vectors)] = i32x4.splat(0);
      this.memoIsClear = true;
    }
    const hash = scramble(reinterpret<u32>(distance) ^ scramble(x.as<u32>()[0]));
    const slot = this.memo.from((hash & (MEMO_SIZE - 1)) * (1 + vectors));
    if (slot.as<usize>()[0] !== fours.addressOf(0) || !sameVectors(slot.from(1), x, vectors)) {
      slot.as<usize>()[0] = fours.addressOf(0);
      while (fours[1].horizon < distance) fours = fours.from(1);
      slot.as<f32>()[1] = this.product(fours, x, distance, factors, vectors, f32x4.splat(this.steepness));
      copyVectors(slot.from(1), x, vectors);
    }
    return slot.as<f32>()[1];
  }
}

// @inline
function place(fours: Span<Four>, slot: i32, mean: Spectrum): void {
  fours.from(slot >> 2).as<usize>()[slot & 3] = mean.addressOf(0);
}
