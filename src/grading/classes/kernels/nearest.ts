import { Spectrum, squaredDistance } from '../../../segmentation/kernels/simd';
import { Span, span } from '../../../segmentation/kernels/span';

/** For each row of `points` the index of the nearest row of `centres`, and after all those the distances to them. */
export function nearestRows(
  points: Spectrum,
  count: i32,
  centres: Spectrum,
  centreCount: i32,
  vectors: i32,
): Span<i32> {
  const nearest = span<i32>(2 * i64(count));
  const distances = nearest.from(count).as<f32>();
  for (let row = 0; row < count; row++) {
    const point = points.from(row * vectors);
    let least: f32 = Infinity;
    let best = 0;
    for (let centre = 0; centre < centreCount; centre++) {
      const distance = squaredDistance(point, centres.from(centre * vectors), vectors);
      if (distance < least) {
        least = distance;
        best = centre;
      }
    }
    nearest[row] = best;
    distances[row] = sqrt(least);
  }
  return nearest;
}
