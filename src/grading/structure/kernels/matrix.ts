import { addProduct } from '../../../segmentation/kernels/simd';
import { Span } from '../../../segmentation/kernels/span';

/**
 * out = a · b. `columns` is a multiple of 8, and `rows` is rounded up to one of 4, for which `a` and `out` must have room.
 * The two steps lead through `a`, so swapping them transposes it. Where `b` is upper triangular, its zeros are skipped.
 */
export function multiply(
  out: Span<f32>,
  a: Span<f32>,
  rowStep: i32,
  innerStep: i32,
  b: Span<f32>,
  rows: i32,
  inner: i32,
  columns: i32,
  isTriangular: bool,
): void {
  const down = usize(rowStep) << 2;
  const along = usize(innerStep) << 2;
  const pitch = usize(columns) << 2;
  for (let row = 0; row < rows; row += 4) {
    for (let column = 0; column < columns; column += 8) {
      // Four rows by eight columns fill the registers.
      let left0 = f32x4.splat(0);
      let left1 = left0;
      let left2 = left0;
      let left3 = left0;
      let right0 = left0;
      let right1 = left0;
      let right2 = left0;
      let right3 = left0;
      let inA = a.addressOf(row * rowStep);
      let inB = b.addressOf(column);
      for (let left = isTriangular ? column + 8 : inner; left > 0; left--, inA += along, inB += pitch) {
        const first = v128.load(inB);
        const second = v128.load(inB, 16);
        let factor = v128.load32_splat(inA);
        left0 = addProduct(left0, factor, first);
        right0 = addProduct(right0, factor, second);
        factor = v128.load32_splat(inA + down);
        left1 = addProduct(left1, factor, first);
        right1 = addProduct(right1, factor, second);
        factor = v128.load32_splat(inA + 2 * down);
        left2 = addProduct(left2, factor, first);
        right2 = addProduct(right2, factor, second);
        factor = v128.load32_splat(inA + 3 * down);
        left3 = addProduct(left3, factor, first);
        right3 = addProduct(right3, factor, second);
      }
      const to = out.addressOf(row * columns + column);
      storePair(to, left0, right0);
      storePair(to + pitch, left1, right1);
      storePair(to + 2 * pitch, left2, right2);
      storePair(to + 3 * pitch, left3, right3);
    }
  }
}

// @inline
function storePair(address: usize, left: v128, right: v128): void {
  v128.store(address, left);
  v128.store(address, right, 16);
}
