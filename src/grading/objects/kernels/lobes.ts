// A watershed of the distance to the background. Each of its basins is a lobe: a part of the mask with one thickest place.
import { Joins } from '../../../segmentation/kernels/partition';
import { Span, span, zeros } from '../../../segmentation/kernels/span';
import { distancesToBackground, paddedGrid, pitchFor } from './distance';

/** Basins are one lobe where the mask between them keeps this share of its thickness. The grid alone makes many such. */
const LEAST_DIP: f32 = 0.85;

/** A king's and a knight's. With a king's alone, a cut between two objects could be 22° off. */
const MOVES = 16;

/** Read by ../separate.ts in this order. */
@unmanaged
export class Lobes {
  constructor(
    public count: i32,
    public pitch: i32,
    /** By cell, with `pitch` cells to a row. They count from 1, in order of first appearance. */
    public labels: Span<i32>,
    public distances: Span<f32>,
    /** By label: the radius of the largest disc inside. */
    public thicknesses: Span<f32>,
    /** A lobe's cells on the frame's edge, and those with another label to the left, to the right or below. */
    public rim: Span<i32>,
    public rimCount: i32,
  ) {}
}

/** Writes each cell's step to its steepest neighbour uphill, and 0 at a peak. Gives the number of peaks. */
function findSteps(distances: Span<f32>, pitch: i32, cells: i32, steps: Span<i32>): i32 {
  const zero = f32x4.splat(0);
  const moves = span<i32>(MOVES);
  const lengths = span<f32>(MOVES);
  for (let place = 0, move = 0; place < 25; place++) {
    const dx = (place % 5) - 2;
    const dy = place / 5 - 2;
    if (!((dx | dy) & 1)) continue;
    moves[move] = dy * pitch + dx;
    lengths[move++] = sqrt(f32(dx * dx + dy * dy));
  }
  let peaks = 0;
  for (let cell = 0; cell < cells; cell += 4) {
    const here = v128.load(distances.addressOf(cell));
    if (!v128.any_true(here)) continue;
    let steepest = zero;
    let chosen = zero;
    for (let move = 0; move < MOVES; move++) {
      const rise = f32x4.sub(v128.load(distances.addressOf(cell + moves[move])), here);
      const length = f32x4.splat(lengths[move]);
      // A move must not jump over background.
      const slope = v128.and(f32x4.div(rise, length), f32x4.ge(f32x4.add(here, f32x4.splat(0.5)), length));
      chosen = v128.bitselect(i32x4.splat(moves[move]), chosen, f32x4.gt(slope, steepest));
      steepest = f32x4.pmax(steepest, slope);
    }
    v128.store(steps.addressOf(cell), chosen);
    peaks += popcnt(i32x4.bitmask(v128.and(i32x4.eq(chosen, zero), f32x4.gt(here, zero))));
  }
  return peaks;
}

/** Gives each cell the number of the peak that its steps lead to, and each peak its height. */
function climb(distances: Span<f32>, steps: Span<i32>, cells: i32, labels: Span<i32>, heights: Span<f32>): void {
  let count = 0;
  for (let cell = 0; cell < cells; cell++) {
    if (distances[cell] === 0 || labels[cell]) continue;
    let end = cell;
    while (!labels[end] && steps[end]) end += steps[end];
    if (!labels[end]) {
      labels[end] = ++count;
      heights[count] = distances[end];
    }
    for (let passed = cell; passed !== end; passed += steps[passed]) labels[passed] = labels[end];
  }
}

// @inline
function joinIfLevel(joins: Joins, heights: Span<f32>, a: i32, b: i32, pass: f32): void {
  if (a === b || b === 0) return;
  const height = max(heights[joins.root(a)], heights[joins.root(b)]);
  if (pass < LEAST_DIP * height) return;
  joins.join(a, b);
  heights[joins.root(a)] = height;
}

/** Gives how many there are. The grid's margin is 0, so a row's ends differ from it. */
function listRim(labels: Span<i32>, width: i32, height: i32, rim: Span<i32>): i32 {
  const pitch = pitchFor(width);
  let count = 0;
  for (let cell = 0; cell < pitch * height; cell++) {
    const label = labels[cell];
    if (
      label &&
      (cell < pitch || label !== labels[cell - 1] || label !== labels[cell + 1] || label !== labels[cell + pitch])
    )
      rim[count++] = cell;
  }
  return count;
}

export function findLobes(mask: Span<u8>, width: i32, height: i32): Lobes {
  const pitch = pitchFor(width);
  const cells = pitch * height;
  const distances = distancesToBackground(mask, width, height);
  const steps = paddedGrid<i32>(width, height);
  const labels = paddedGrid<i32>(width, height);
  const peaks = findSteps(distances, pitch, cells, steps);
  const heights = span<f32>(peaks + 1);
  climb(distances, steps, cells, labels, heights);

  const joins = new Joins(peaks);
  for (let cell = 0; cell < cells; cell++) {
    if (labels[cell] === 0) continue;
    joinIfLevel(joins, heights, labels[cell], labels[cell + 1], distances[cell]);
    joinIfLevel(joins, heights, labels[cell], labels[cell + pitch], distances[cell]);
  }
  const newLabels = joins.settle().newLabels;
  for (let cell = 0; cell < cells; cell++) labels[cell] = newLabels[labels[cell]];
  const thicknesses = zeros<f32>(joins.newCount + 1);
  for (let peak = 1; peak <= peaks; peak++)
    thicknesses[newLabels[peak]] = max(thicknesses[newLabels[peak]], heights[peak]);
  // The steps have served.
  const rim = steps;
  return new Lobes(joins.newCount, pitch, labels, distances, thicknesses, rim, listRim(labels, width, height, rim));
}

/** Gives each cell, with `width` to a row, the number that its lobe has in `numbers`. */
export function numberCells(lobes: Lobes, width: i32, height: i32, numbers: Span<i32>): Span<i32> {
  const cells = span<i32>(width * height);
  for (let y = 0; y < height; y++) {
    const row = lobes.labels.from(y * lobes.pitch);
    for (let x = 0; x < width; x++) cells[y * width + x] = numbers[row[x]];
  }
  return cells;
}
