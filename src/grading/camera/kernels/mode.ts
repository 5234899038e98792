import { addProduct, laneSum, square } from '../../../segmentation/kernels/simd';
import { Span } from '../../../segmentation/kernels/span';

/** Mean shift: moves `centre` to the nearest mode of the points, whose weight falls off with the eighth power of distance. */
export function shiftToMode(centre: Span<v128>, points: Span<v128>, count: i32): void {
  for (let round = 0; round < 12; round++) {
    let sum = f32x4.splat(0);
    let total: f32 = 1e-30;
    for (let index = 0; index < count; index++) {
      const offset = f32x4.sub(points[index], centre[0]);
      const near = <f32>1 / (1 + laneSum(square(offset)));
      const weight = near * near * near * near;
      sum = addProduct(sum, offset, f32x4.splat(weight));
      total += weight;
    }
    centre[0] = f32x4.add(centre[0], f32x4.div(sum, f32x4.splat(total)));
  }
}
