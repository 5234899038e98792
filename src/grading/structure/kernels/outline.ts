// The outline of the goods among packed cells. A mask has a byte a cell, and a border of one cell all round.
import { mark, release } from '../../../segmentation/kernels/arena';
import { laneSum, square } from '../../../segmentation/kernels/simd';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

const LEVELS = 256;

const GROUND: u8 = 0;
const GOODS: u8 = 1;
const SEEN: u8 = 2;
const LARGEST: u8 = 3;
const OUTSIDE: u8 = 4;

/** The level that parts a histogram best, by Otsu's rule. */
function partingLevel(histogram: Span<i32>): i32 {
  let count: f64 = 0;
  let sum: f64 = 0;
  for (let level = 0; level < LEVELS; level++) {
    count += histogram[level];
    sum += f64(level) * histogram[level];
  }
  let best = LEVELS;
  for (let level = 0, below: f64 = 0, sumBelow: f64 = 0, most: f64 = 0; level < LEVELS; level++) {
    below += histogram[level];
    sumBelow += f64(level) * histogram[level];
    const gap = sum * below - sumBelow * count;
    const between = (gap * gap) / (below * (count - below));
    if (!(between > most)) continue;
    most = between;
    best = level;
  }
  return best;
}

/** Marks the cells that are far from the backdrop's channels, each channel by its weight. */
export function againstBackdrop(
  mask: Span<u8>,
  cells: Span<v128>,
  width: i32,
  height: i32,
  backdropAndWeights: Span<v128>,
): void {
  const scratch = mark();
  const distances = span<f32>(width * height);
  let farthest: f32 = 1e-9;
  for (let cell = 0; cell < width * height; cell++) {
    const offset = f32x4.mul(f32x4.sub(cells[2 * cell], backdropAndWeights[0]), backdropAndWeights[1]);
    distances[cell] = v128.any_true(cells[2 * cell + 1]) ? sqrt(laneSum(square(offset))) : 0;
    if (distances[cell] > farthest) farthest = distances[cell];
  }
  const toLevel = f32(LEVELS - 1) / farthest;
  const histogram = zeros<i32>(LEVELS);
  for (let cell = 0; cell < width * height; cell++) histogram[i32(distances[cell] * toLevel)] += 1;
  const level = partingLevel(histogram);
  for (let y = 0; y < height; y++) {
    const row = mask.from((y + 1) * (width + 2) + 1);
    for (let x = 0; x < width; x++) row[x] = u8(i32(distances[y * width + x] * toLevel) > level);
  }
  release(scratch);
}

/** Gives `value` to the cells that connect to `start` and hold from `low` to `high`, a row's run at a time, and counts them. */
function fill(mask: Span<u8>, pitch: i32, size: i32, stack: Span<i32>, start: i32, low: u8, high: u8, value: u8): i32 {
  let count = 0;
  let top = 0;
  stack[top++] = start;
  while (top > 0) {
    let cell = stack[--top];
    if (mask[cell] < low || mask[cell] > high) continue;
    while (cell > 0 && mask[cell - 1] >= low && mask[cell - 1] <= high) cell--;
    for (let above = false, below = false; cell < size && mask[cell] >= low && mask[cell] <= high; cell++, count++) {
      mask[cell] = value;
      const up = cell >= pitch && mask[cell - pitch] >= low && mask[cell - pitch] <= high;
      const down = cell + pitch < size && mask[cell + pitch] >= low && mask[cell + pitch] <= high;
      if (up && !above) stack[top++] = cell - pitch;
      if (down && !below) stack[top++] = cell + pitch;
      above = up;
      below = down;
    }
  }
  return count;
}

/**
 * Takes the mask's largest piece with its holes, and flags its packed cells. `sums` gets its area, the area of its holes,
 * and its sums of x, y, x², xy and y², and the area of the other pieces that are clear of the edge.
 * `rim` gets x and y of each cell on its outline, whose count is returned.
 */
export function traceOutline(
  sums: Span<f64>,
  rim: Span<i32>,
  mask: Span<u8>,
  cells: Span<f32>,
  width: i32,
  height: i32,
): i32 {
  const scratch = mark();
  const pitch = width + 2;
  const size = pitch * (height + 2);
  const stack = span<i32>(2 * size);
  let largest = 0;
  let start = 0;
  let marked = 0;
  for (let cell = 0; cell < size; cell++) {
    if (mask[cell] !== GOODS) continue;
    const area = fill(mask, pitch, size, stack, cell, GOODS, GOODS, SEEN);
    marked += area;
    if (area <= largest) continue;
    largest = area;
    start = cell;
  }
  fill(mask, pitch, size, stack, start, SEEN, SEEN, LARGEST);
  // What reaches in from the edge is part of the machine.
  for (let y = 1; y <= height; y++) {
    for (let x = 1; x <= width; x += y > 1 && y < height ? max(width - 1, 1) : 1)
      marked -= fill(mask, pitch, size, stack, y * pitch + x, SEEN, SEEN, GROUND);
  }
  fill(mask, pitch, size, stack, 0, GROUND, SEEN, OUTSIDE);

  sums.clear(7);
  let count = 0;
  for (let y = 0; y < height; y++) {
    let area: i64 = 0;
    let sumX: i64 = 0;
    let sumXX: i64 = 0;
    for (let x = 0, cell = (y + 1) * pitch + 1; x < width; x++, cell++) {
      if (mask[cell] === OUTSIDE) continue;
      cells[8 * (y * width + x) + 7] = 1;
      area++;
      sumX += x;
      sumXX += i64(x) * x;
      if (!((mask[cell - 1] | mask[cell + 1] | mask[cell - pitch] | mask[cell + pitch]) & OUTSIDE)) continue;
      rim[2 * count] = x;
      rim[2 * count++ + 1] = y;
    }
    sums[0] += f64(area);
    sums[2] += f64(sumX);
    sums[3] += f64(area * y);
    sums[4] += f64(sumXX);
    sums[5] += f64(sumX * y);
    sums[6] += f64(area * y * y);
  }
  sums[1] = sums[0] - largest;
  sums[7] = marked - largest;
  release(scratch);
  return count;
}
