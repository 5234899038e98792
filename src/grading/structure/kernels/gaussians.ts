// Points in clusters, each cluster with a Gaussian of its own. A point is `size` floats, a multiple of 8.
import { mark, release } from '../../../segmentation/kernels/arena';
import { dot } from '../../../segmentation/kernels/simd';
import { Span, span, zeros } from '../../../segmentation/kernels/span';
import { multiply } from './matrix';

/**
 * Completes points that hold patches along orthonormal axes. Their last three numbers become the length that those axes
 * leave of the patch, and its place. Then each number is multiplied by its scale.
 */
export function finishPoints(
  points: Span<f32>,
  count: i32,
  size: i32,
  patches: Span<f32>,
  patchSize: i32,
  places: Span<f32>,
  scales: Span<v128>,
): void {
  for (let index = 0; index < count; index++) {
    const point = points.from(index * size);
    const vectors = point.as<v128>();
    const patch = patches.from(index * patchSize).as<v128>();
    point[size - 3] = sqrt(max<f32>(dot(patch, patch, patchSize >> 2) - dot(vectors, vectors, size >> 2), 0));
    point[size - 2] = places[2 * index];
    point[size - 1] = places[2 * index + 1];
    for (let v = 0; v < size >> 2; v++) vectors[v] = f32x4.mul(vectors[v], scales[v]);
  }
}

/** Writes the two nearest clusters of each point, the nearer first. With one cluster, both are that. */
export function nearestTwo(
  nearest: Span<i32>,
  points: Span<f32>,
  count: i32,
  size: i32,
  centres: Span<f32>,
  clusters: i32,
): void {
  const scratch = mark();
  const columns = (clusters + 7) & ~7;
  const transposed = zeros<f32>(size * columns);
  const halfSquares = span<f32>(clusters);
  for (let cluster = 0; cluster < clusters; cluster++) {
    const centre = centres.from(cluster * size);
    for (let axis = 0; axis < size; axis++) transposed[axis * columns + cluster] = centre[axis];
    halfSquares[cluster] = dot(centre.as<v128>(), centre.as<v128>(), size >> 2) / 2;
  }
  const products = span<f32>(4 * columns);
  for (let index = 0; index < count; index++) {
    if (!(index & 3)) multiply(products, points.from(index * size), size, 1, transposed, 4, size, columns, false);
    const row = products.from((index & 3) * columns);
    let first = 0;
    let second = 0;
    let least = f32.MAX_VALUE;
    let next = f32.MAX_VALUE;
    for (let cluster = 0; cluster < clusters; cluster++) {
      const distance = halfSquares[cluster] - row[cluster];
      if (!(distance < next)) continue;
      const isNearest = distance < least;
      second = isNearest ? first : cluster;
      next = isNearest ? least : distance;
      first = isNearest ? cluster : first;
      least = isNearest ? distance : least;
    }
    nearest[2 * index] = first;
    nearest[2 * index + 1] = second;
  }
  release(scratch);
}

/**
 * Writes each point's offset from each of its `choices` nearest centres, cluster by cluster, and which point each row is.
 * A cluster's rows end at its entry in `ends`.
 */
export function groupByCluster(
  offsets: Span<v128>,
  pointOf: Span<i32>,
  ends: Span<i32>,
  nearest: Span<i32>,
  choices: i32,
  points: Span<v128>,
  count: i32,
  size: i32,
  centres: Span<v128>,
  clusters: i32,
): void {
  const vectors = size >> 2;
  ends.clear(clusters);
  for (let index = 0; index < count; index++) {
    for (let choice = 0; choice < choices; choice++) ends[nearest[2 * index + choice]] += 1;
  }
  for (let cluster = 0, start = 0; cluster < clusters; cluster++) {
    const rows = ends[cluster];
    ends[cluster] = start;
    start += rows;
  }
  for (let index = 0; index < count; index++) {
    for (let choice = 0; choice < choices; choice++) {
      const cluster = nearest[2 * index + choice];
      const row = ends[cluster];
      ends[cluster] = row + 1;
      pointOf[row] = index;
      for (let v = 0; v < vectors; v++) {
        offsets[row * vectors + v] = f32x4.sub(points[index * vectors + v], centres[cluster * vectors + v]);
      }
    }
  }
}

/** Each point's least squared Mahalanobis distance from its two nearest clusters. `whiteners` are upper triangular. */
export function leastDistances(
  distances: Span<f32>,
  points: Span<f32>,
  count: i32,
  size: i32,
  centres: Span<f32>,
  whiteners: Span<f32>,
  clusters: i32,
): void {
  const scratch = mark();
  const nearest = span<i32>(2 * count);
  const pointOf = span<i32>(2 * count);
  const ends = span<i32>(clusters);
  const offsets = span<f32>(i64(2 * count + 3) * size);
  const whitened = span<f32>(4 * size);
  nearestTwo(nearest, points, count, size, centres, clusters);
  groupByCluster(
    offsets.as<v128>(),
    pointOf,
    ends,
    nearest,
    2,
    points.as<v128>(),
    count,
    size,
    centres.as<v128>(),
    clusters,
  );
  for (let index = 0; index < count; index++) distances[index] = f32.MAX_VALUE;
  for (let cluster = 0, row = 0; cluster < clusters; cluster++) {
    const whitener = whiteners.from(cluster * size * size);
    for (let at = 0; row < ends[cluster]; row++, at = (at + 1) & 3) {
      if (!at) multiply(whitened, offsets.from(row * size), size, 1, whitener, 4, size, size, true);
      const vector = whitened.from(at * size).as<v128>();
      const distance = dot(vector, vector, size >> 2);
      if (distance < distances[pointOf[row]]) distances[pointOf[row]] = distance;
    }
  }
  release(scratch);
}
