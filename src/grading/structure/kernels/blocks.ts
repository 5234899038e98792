// From an object's cells to a grid of blocks. A packed cell is two vectors: its channels, then 0, 0 and two shares,
// of it that is valid and that lies in the outline. A block is three: its slopes, then its spots with those shares, then its channels.
import { mark, release } from '../../../segmentation/kernels/arena';
import { addProduct } from '../../../segmentation/kernels/simd';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

/** Keeps the logarithm of a flat block's slope from amplifying rounding. */
const LEAST_SLOPE: f32 = 0.003;
/** Squaring lets one strong spot show among a block's many cells. This brings the squares to the size of the slopes. */
const SPOT_GAIN: f32 = 10;

/**
 * Averages `shrink` × `shrink` cells of planes, which are NaN off the object, into each packed cell. The object's `mean` is
 * taken off, and stands in where there is no object, so that the belt has no say.
 */
export function packCells(
  cells: Span<v128>,
  mean: Span<v128>,
  width: i32,
  height: i32,
  planes: Span<f32>,
  planeWidth: i32,
  planeSize: i32,
  shrink: i32,
): void {
  let total = f32x4.splat(0);
  let count = 0;
  for (let y = 0, cell = 0; y < height; y++) {
    let ofRow = f32x4.splat(0);
    for (let x = 0; x < width; x++, cell += 2) {
      let sum = f32x4.splat(0);
      let valid: f32 = 0;
      for (let row = y * shrink; row < (y + 1) * shrink; row++) {
        for (let at = row * planeWidth + x * shrink, end = at + shrink; at < end; at++) {
          if (isNaN(planes[at])) continue;
          const values = f32x4(
            planes[at],
            planes[planeSize + at],
            planes[2 * planeSize + at],
            planes[3 * planeSize + at],
          );
          sum = f32x4.add(sum, values);
          valid++;
        }
      }
      cells[cell] = valid > 1 ? f32x4.div(sum, f32x4.splat(valid)) : sum;
      cells[cell + 1] = f32x4.splat(0);
      if (!valid) continue;
      cells[cell + 1] = f32x4(0, 0, 1, 0);
      ofRow = f32x4.add(ofRow, cells[cell]);
      count++;
    }
    total = f32x4.add(total, ofRow);
  }
  mean[0] = f32x4.div(total, f32x4.splat(f32(max(count, 1))));
  for (let cell = 0; cell < 2 * width * height; cell += 2) {
    if (v128.any_true(cells[cell + 1])) cells[cell] = f32x4.sub(cells[cell], mean[0]);
  }
}

/** In place. An odd last row or column is repeated. */
export function halveCells(cells: Span<v128>, width: i32, height: i32): void {
  for (let y = 0, to = 0; y < height; y += 2) {
    const top = cells.from(2 * y * width);
    const bottom = cells.from(2 * min(y + 1, height - 1) * width);
    for (let x = 0; x < width; x += 2) {
      const right = x + 1 < width ? 2 : 0;
      for (let at = 2 * x; at < 2 * x + 2; at++, to++) {
        const sum = f32x4.add(f32x4.add(top[at], bottom[at + right]), f32x4.add(top[at + right], bottom[at]));
        cells[to] = f32x4.mul(sum, f32x4.splat(0.25));
      }
    }
  }
}

/** Where each of `length` cells lies between the centres of `blocks` blocks, and the weight that each block gets in all. */
@unmanaged
class Shares {
  before: Span<i32>;
  /** Of the next block. The block before has the rest. */
  share: Span<f32>;
  totals: Span<f32>;

  /** The blocks lie evenly around `centre`. Where they reach past the cells, they are taken to be flat there. */
  constructor(length: i32, blocks: i32, pitch: f32, centre: f32) {
    this.before = span<i32>(length);
    this.share = span<f32>(length);
    this.totals = zeros<f32>(blocks + 1);
    const beyond = max(i32((f32(blocks) * pitch) / 2 - min(centre, f32(length) - centre)), 0);
    for (let cell = -beyond; cell < length + beyond; cell++) {
      const place = min(max<f32>((f32(cell) + 0.5 - centre) / pitch + f32(blocks - 1) / 2, 0), f32(blocks - 1));
      const before = i32(place);
      const share = place - f32(before);
      this.totals[before] += 1 - share;
      this.totals[before + 1] += share;
      if (cell < 0 || cell >= length) continue;
      this.before[cell] = before;
      this.share[cell] = share;
    }
  }
}

/** Adds one row of cells to a row of blocks. A cell's slopes are its tone's rise in four directions, and its spots how much brighter or darker it is than its neighbours. */
function poolRow(sums: Span<v128>, cells: Span<v128>, width: i32, above: i32, below: i32, across: Shares): void {
  const tones = cells.as<f32>();
  const zero = f32x4.splat(0);
  for (let x = 0; x < width; x++) {
    const left = tones[8 * max(x - 1, 0)];
    const right = tones[8 * min(x + 1, width - 1)];
    const up = tones[8 * (x - above)];
    const down = tones[8 * (x + below)];
    const spot: f32 = 2 * tones[8 * x] - 0.5 * (left + right + (up + down));
    const squared = SPOT_GAIN * spot * abs(spot);
    const slopes = f32x4.pmax(f32x4(right - left, left - right, down - up, up - down), zero);
    const spots = f32x4.pmax(f32x4(squared, -squared, 0, 0), cells[2 * x + 1]);
    const block = sums.from(3 * across.before[x]);
    const next = f32x4.splat(across.share[x]);
    const own = f32x4.splat(1 - across.share[x]);
    block[0] = addProduct(block[0], own, slopes);
    block[1] = addProduct(block[1], own, spots);
    block[2] = addProduct(block[2], own, cells[2 * x]);
    block[3] = addProduct(block[3], next, slopes);
    block[4] = addProduct(block[4], next, spots);
    block[5] = addProduct(block[5], next, cells[2 * x]);
  }
}

/** Each cell is shared among the four blocks around it, so that a small shift changes little. Slopes and spots are given as logarithms. */
export function poolBlocks(
  cells: Span<v128>,
  width: i32,
  columns: i32,
  pitchX: f32,
  centreX: f32,
  height: i32,
  rows: i32,
  pitchY: f32,
  centreY: f32,
): Span<v128> {
  const pitch = 3 * columns;
  const blocks = zeros<v128>(pitch * (rows + 1));
  const scratch = mark();
  const across = new Shares(width, columns, pitchX, centreX);
  const down = new Shares(height, rows, pitchY, centreY);
  const sums = span<v128>(pitch + 3);
  for (let y = 0; y < height; y++) {
    sums.clear(pitch + 3);
    poolRow(sums, cells.from(2 * y * width), width, y > 0 ? width : 0, y + 1 < height ? width : 0, across);
    const row = blocks.from(down.before[y] * pitch);
    for (let v = 0; v < pitch; v++) {
      row[v] = addProduct(row[v], f32x4.splat(1 - down.share[y]), sums[v]);
      row[pitch + v] = addProduct(row[pitch + v], f32x4.splat(down.share[y]), sums[v]);
    }
  }
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      const block = blocks.from(y * pitch + 3 * x);
      const weight = f32x4.splat(across.totals[x] * down.totals[y]);
      for (let v = 0; v < 3; v++) block[v] = f32x4.div(block[v], weight);
      const numbers = block.as<f32>();
      for (let at = 0; at < 6; at++) numbers[at] = Mathf.log(numbers[at] + LEAST_SLOPE) / 12;
    }
  }
  release(scratch);
  return blocks;
}
