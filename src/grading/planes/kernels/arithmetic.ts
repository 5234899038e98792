// Cell by cell on planes of `vectors` times four cells. A cell that is NaN stays so, and counts in no figure.
import { laneMax, laneSum } from '../../../segmentation/kernels/simd';
import { Span } from '../../../segmentation/kernels/span';
import { orElse } from './filters';

type Plane = Span<v128>;

export function subtract(out: Plane, vectors: i32, a: Plane, b: Plane): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.sub(a[v], b[v]);
}

export function multiply(out: Plane, vectors: i32, a: Plane, b: Plane): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.mul(a[v], b[v]);
}

export function distance(out: Plane, vectors: i32, a: Plane, b: Plane): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.abs(f32x4.sub(a[v], b[v]));
}

export function least(out: Plane, vectors: i32, a: Plane, b: Plane): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.pmin(a[v], b[v]);
}

/** |a| / b, and 0 where both are 0. */
export function relativeTo(out: Plane, vectors: i32, a: Plane, b: Plane): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.div(f32x4.abs(a[v]), f32x4.pmax(b[v], f32x4.splat(1e-12)));
}

/** The values where the mask is 0, and NaN elsewhere. */
export function where(out: Plane, vectors: i32, values: Plane, mask: Plane): void {
  for (let v = 0; v < vectors; v++)
    out[v] = v128.bitselect(values[v], f32x4.splat(NaN), f32x4.eq(mask[v], f32x4.splat(0)));
}

export function root(out: Plane, vectors: i32, values: Plane): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.sqrt(values[v]);
}

export function clamp(out: Plane, vectors: i32, values: Plane, low: f32, high: f32): void {
  for (let v = 0; v < vectors; v++) out[v] = f32x4.pmin(f32x4.pmax(values[v], f32x4.splat(low)), f32x4.splat(high));
}

/** At least 0. */
export function peak(values: Plane, vectors: i32): f32 {
  let highest = f32x4.splat(0);
  for (let v = 0; v < vectors; v++) highest = f32x4.pmax(highest, values[v]);
  return laneMax(highest);
}

export function total(values: Plane, vectors: i32): f32 {
  let sum = f32x4.splat(0);
  for (let v = 0; v < vectors; v++) sum = f32x4.add(sum, orElse(values[v], f32x4.splat(0)));
  return laneSum(sum);
}

export function countAbove(values: Plane, vectors: i32, level: f32): i32 {
  let count = i32x4.splat(0);
  for (let v = 0; v < vectors; v++) count = i32x4.sub(count, f32x4.gt(values[v], f32x4.splat(level)));
  return i32(laneSum(f32x4.convert_i32x4_s(count)));
}
