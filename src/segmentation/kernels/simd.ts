// A spectrum is a pixel or a mean: its bands as f32, padded with zeros to a whole number of vectors.
import { Span } from './span';

export type Spectrum = Span<v128>;

// @inline
export function square(v: v128): v128 {
  return f32x4.mul(v, v);
}

/** sum + a · b, rounded twice on every machine. */
// @inline
export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

// @inline
export function swapHalves(v: v128): v128 {
  return v128.shuffle<f32>(v, v, 2, 3, 0, 1);
}

// @inline
export function swapPairs(v: v128): v128 {
  return v128.shuffle<f32>(v, v, 1, 0, 3, 2);
}

// @inline
export function laneSum(v: v128): f32 {
  const pairs = f32x4.add(v, swapHalves(v));
  return f32x4.extract_lane(f32x4.add(pairs, swapPairs(pairs)), 0);
}

// @inline
export function laneMax(v: v128): f32 {
  const pairs = f32x4.pmax(v, swapHalves(v));
  return f32x4.extract_lane(f32x4.pmax(pairs, swapPairs(pairs)), 0);
}

/** The lane sums of four vectors, as one vector. */
// @inline
export function laneSums(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = f32x4.add(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(v128.shuffle<f32>(c, d, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 2, 6, 3, 7));
  return f32x4.add(v128.shuffle<f64>(ab, cd, 0, 2), v128.shuffle<f64>(ab, cd, 1, 3));
}

/** Σ vᵢ · columnᵢ: a 4 × 4 matrix times a vector. */
// @inline
export function transform(columns: Span<v128>, v: v128): v128 {
  const first = f32x4.mul(columns[0], v128.shuffle<f32>(v, v, 0, 0, 0, 0));
  const second = f32x4.mul(columns[1], v128.shuffle<f32>(v, v, 1, 1, 1, 1));
  const third = f32x4.mul(columns[2], v128.shuffle<f32>(v, v, 2, 2, 2, 2));
  const fourth = f32x4.mul(columns[3], v128.shuffle<f32>(v, v, 3, 3, 3, 3));
  return f32x4.add(f32x4.add(first, second), f32x4.add(third, fourth));
}

// @inline
export function dot(a: Spectrum, b: Spectrum, vectors: i32): f32 {
  // Two sums, since each addition waits for the one before.
  let even = vectors & 1 ? f32x4.mul(a[0], b[0]) : f32x4.splat(0);
  let odd = f32x4.splat(0);
  for (let v = vectors & 1; v < vectors; v += 2) {
    even = addProduct(even, a[v], b[v]);
    odd = addProduct(odd, a[v + 1], b[v + 1]);
  }
  return laneSum(f32x4.add(even, odd));
}

// @inline
export function squaredDistance(a: Spectrum, b: Spectrum, vectors: i32): f32 {
  let sum = square(f32x4.sub(a[0], b[0]));
  for (let v = 1; v < vectors; v++) sum = f32x4.add(sum, square(f32x4.sub(a[v], b[v])));
  return laneSum(sum);
}

/** Moves a mean towards another by the other's share of their pixels. */
// @inline
export function blend(mean: Spectrum, other: Spectrum, share: f32, vectors: i32): void {
  const weight = f32x4.splat(share);
  for (let v = 0; v < vectors; v++) mean[v] = addProduct(mean[v], f32x4.sub(other[v], mean[v]), weight);
}

/** Quicker than `memory.copy` for the few vectors of a spectrum. */
// @inline
export function copyVectors(target: Span<v128>, source: Span<v128>, vectors: i32): void {
  for (let v = 0; v < vectors; v++) target[v] = source[v];
}

// @inline
export function sameVectors(a: Span<v128>, b: Span<v128>, vectors: i32): bool {
  for (let v = 0; v < vectors; v++) if (v128.any_true(v128.xor(a[v], b[v]))) return false;
  return true;
}

/** Scatters the bits of a number, for choices that look random and are the same in every run. */
// @inline
export function scramble(value: u32): u32 {
  value = (value ^ (value >> 16)) * 0x7feb352d;
  value = (value ^ (value >> 15)) * 0x846ca68b;
  return value ^ (value >> 16);
}
