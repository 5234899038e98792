import { mark, release } from '../../../segmentation/kernels/arena';
import { addProduct } from '../../../segmentation/kernels/simd';
import { Span, span } from '../../../segmentation/kernels/span';

/** Higher than any limit, and low enough to be summed. */
const MOST_SURPRISE: f32 = 1e6;

/**
 * Each cell's least c + |Wx + b|² over the components, where x is its value in each of the planes.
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

  for (let v = 0; v < vectors; v += 4) {
    let inside = i32x4.splat(0);
    for (let i = v; i < v + 4; i++) inside = v128.or(inside, f32x4.eq(first[i], first[i]));
    let least0 = f32x4.splat(MOST_SURPRISE);
    let least1 = least0;
    let least2 = least0;
    let least3 = least0;
    if (v128.any_true(inside)) {
      for (let feature = 0; feature < features; feature++) {
        const plane = changetype<Span<v128>>(planes[feature]);
        for (let i = 0; i < 4; i++) block[4 * feature + i] = plane[v + i];
      }
      let weight = weights.addressOf(0);
      do {
        let sum0 = v128.load(weight);
        let sum1 = sum0;
        let sum2 = sum0;
        let sum3 = sum0;
        weight += 16;
        let rowEnd = block.addressOf(4);
        do {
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
        } while ((rowEnd += 64) <= block.addressOf(4 * features));
        least0 = f32x4.pmin(least0, sum0);
        least1 = f32x4.pmin(least1, sum1);
        least2 = f32x4.pmin(least2, sum2);
        least3 = f32x4.pmin(least3, sum3);
      } while (weight < end);
    }
    // Setting every bit makes a lane NaN.
    out[v] = v128.or(least0, f32x4.ne(first[v], first[v]));
    out[v + 1] = v128.or(least1, f32x4.ne(first[v + 1], first[v + 1]));
    out[v + 2] = v128.or(least2, f32x4.ne(first[v + 2], first[v + 2]));
    out[v + 3] = v128.or(least3, f32x4.ne(first[v + 3], first[v + 3]));
  }
  release(scratch);
}
