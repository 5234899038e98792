import { mark, release } from '../../../segmentation/kernels/arena';
import { loadIntegers } from '../../../segmentation/kernels/frame';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

/** Distances are capped here, so that their squares are exact in f32. */
const FARTHEST: f32 = 4095;

/** The cells from one row to the next: whole vectors, and at least two more than the width. */
// @inline
export function pitchFor(width: i32): i32 {
  return (width + 5) & ~3;
}

/** Zeros, with a margin all round of two cells. */
export function paddedGrid<T>(width: i32, height: i32): Span<T> {
  return zeros<T>(i64(pitchFor(width)) * (height + 4) + 8).from(2 * pitchFor(width) + 4);
}

/** Each cell's distance to the nearest background in its own column. */
function columnDistances(mask: Span<u8>, width: i32, height: i32, distances: Span<f32>): void {
  const pitch = pitchFor(width);
  const one = f32x4.splat(1);
  const farthest = f32x4.splat(FARTHEST);
  for (let y = 0; y < height; y++) {
    const row = distances.from(y * pitch);
    for (let x = 0; x < width; x += 4) {
      const grown = y === 0 ? farthest : f32x4.pmin(f32x4.add(v128.load(row.addressOf(x - pitch)), one), farthest);
      const isSet = i32x4.ne(loadIntegers<u8>(mask.addressOf(y * width + x)), i32x4.splat(0));
      v128.store(row.addressOf(x), v128.and(grown, isSet));
    }
    row.from(width).clear(pitch - width);
  }
  for (let cell = (height - 1) * pitch - 4; cell >= 0; cell -= 4) {
    const grown = f32x4.add(v128.load(distances.addressOf(cell + pitch)), one);
    v128.store(distances.addressOf(cell), f32x4.pmin(v128.load(distances.addressOf(cell)), grown));
  }
}

/** Felzenszwalb and Huttenlocher's lower envelope of parabolas, over the cells from `first` to `last` of a row. */
function envelope(
  row: Span<f32>,
  first: i32,
  last: i32,
  sites: Span<i32>,
  heights: Span<f64>,
  starts: Span<f64>,
): void {
  let top = -1;
  for (let x = first; x <= last; x++) {
    const height = f64(row[x]) * row[x] + f64(x) * x;
    let start: f64 = -Infinity;
    while (top >= 0 && (start = (height - heights[top]) / f64(2 * (x - sites[top]))) <= starts[top]) top--;
    sites[++top] = x;
    heights[top] = height;
    starts[top] = start;
  }
  for (let x = last; x >= first; x--) {
    while (starts[top] > x) top--;
    row[x] = sqrt(f32(heights[top] + f64(x) * (x - 2 * sites[top])));
  }
}

/** Each cell's Euclidean distance to the background. What lies beyond the frame's edge was not seen, and is no background. */
export function distancesToBackground(mask: Span<u8>, width: i32, height: i32): Span<f32> {
  const distances = paddedGrid<f32>(width, height);
  const scratch = mark();
  const sites = span<i32>(width);
  const heights = span<f64>(width);
  const starts = span<f64>(width);
  columnDistances(mask, width, height, distances);
  for (let y = 0; y < height; y++) {
    const row = distances.from(y * pitchFor(width));
    for (let x = 0; x < width; x++) {
      if (row[x] === 0) continue;
      const first = max(x - 1, 0);
      while (x < width - 1 && row[x] > 0) x++;
      envelope(row, first, x, sites, heights, starts);
    }
  }
  release(scratch);
  return distances;
}
