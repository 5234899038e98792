import { mark, release } from '../../../segmentation/kernels/arena';
import { addProduct } from '../../../segmentation/kernels/simd';
import { Span, span } from '../../../segmentation/kernels/span';

// @inline
function gather(block: Span<v128>, planes: Span<usize>, features: i32, first: i32): void {
  for (let feature = 0; feature < features; feature++) {
    const from = changetype<Span<v128>>(planes[feature]).from(first);
    const to = block.from(4 * feature);
    to[0] = from[0];
    to[1] = from[1];
    to[2] = from[2];
    to[3] = from[3];
  }
}

/**
 * Lowers each cell of `out` to the least c + |Wx + b|² over the components, where x is its value in each of the planes.
 * A component is c, then for each row of the triangular W its b and its weights. Planes hold a multiple of 16 cells.
 */
export function surprise(
  out: Span<v128>,
  vectors: i32,
  planes: Span<usize>,
  features: i32,
  numbers: Span<f32>,
  count: i32,
): void {
  const scratch = mark();
  const weights = span<v128>(count);
  for (let i = 0; i < count; i++) weights[i] = f32x4.splat(numbers[i]);
  const end = weights.addressOf(count);
  const first = changetype<Span<v128>>(planes[0]);
  // Four vectors at a time share each weight's load.
  const block = span<v128>(4 * features);
  const blockEnd = block.addressOf(4 * features);
  const componentBytes = usize(16 + 8 * features * (features + 3));

  for (let v = 0; v < vectors; v += 4) {
    // Setting every bit makes a lane NaN, and nothing is less than that.
    let least0 = v128.or(out[v], f32x4.ne(first[v], first[v]));
    let least1 = v128.or(out[v + 1], f32x4.ne(first[v + 1], first[v + 1]));
    let least2 = v128.or(out[v + 2], f32x4.ne(first[v + 2], first[v + 2]));
    let least3 = v128.or(out[v + 3], f32x4.ne(first[v + 3], first[v + 3]));
    let isGathered = false;
    for (let component = weights.addressOf(0); component < end; component += componentBytes) {
      let sum0 = v128.load(component);
      let sum1 = sum0;
      let sum2 = sum0;
      let sum3 = sum0;
      let weight = component + 16;
      for (let rowEnd = block.addressOf(4); rowEnd <= blockEnd; rowEnd += 64) {
        // A sum only grows, so most components are out after a few rows.
        const isLess = v128.or(
          v128.or(f32x4.lt(sum0, least0), f32x4.lt(sum1, least1)),
          v128.or(f32x4.lt(sum2, least2), f32x4.lt(sum3, least3)),
        );
        if (!v128.any_true(isLess)) break;
        if (!isGathered) gather(block, planes, features, v);
        isGathered = true;
        let y0 = v128.load(weight);
        let y1 = y0;
        let y2 = y0;
        let y3 = y0;
        let x = block.addressOf(0);
        do {
          const w = v128.load((weight += 16));
          y0 = addProduct(y0, w, v128.load(x));
          y1 = addProduct(y1, w, v128.load(x, 16));
          y2 = addProduct(y2, w, v128.load(x, 32));
          y3 = addProduct(y3, w, v128.load(x, 48));
        } while ((x += 64) < rowEnd);
        weight += 16;
        sum0 = addProduct(sum0, y0, y0);
        sum1 = addProduct(sum1, y1, y1);
        sum2 = addProduct(sum2, y2, y2);
        sum3 = addProduct(sum3, y3, y3);
      }
      least0 = f32x4.pmin(least0, sum0);
      least1 = f32x4.pmin(least1, sum1);
      least2 = f32x4.pmin(least2, sum2);
      least3 = f32x4.pmin(least3, sum3);
    }
    out[v] = least0;
    out[v + 1] = least1;
    out[v + 2] = least2;
    out[v + 3] = least3;
  }
  release(scratch);
}
