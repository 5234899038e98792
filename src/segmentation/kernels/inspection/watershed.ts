import { mark, release } from '../arena';
import { Partition } from '../partition';
import { laneSums, square } from '../simd';
import { Span, span } from '../span';
import { Maps } from './maps';

/** The squared distances from a row's pixels to those `step` further on. */
function measureSteps(row: Span<v128>, width: i32, step: i32, distances: Span<v128>): void {
  for (let x = 0; x < width; x += 4) {
    const here = row.from(x);
    const next = here.from(step);
    distances[x >> 2] = laneSums(
      square(f32x4.sub(next[0], here[0])),
      square(f32x4.sub(next[1], here[1])),
      square(f32x4.sub(next[2], here[2])),
      square(f32x4.sub(next[3], here[3])),
    );
  }
}

/** For four pixels and one side: the distance, whose lowest three bits give way to the side, or all ones where it is not lower. */
// @inline
function choice(side: i32, distances: v128, isLower: v128): v128 {
  return v128.or(v128.or(v128.and(distances, i32x4.splat(~7)), i32x4.splat(side)), v128.not(isLower));
}

/**
 * Each pixel drains to the most alike of its neighbours with a lower gradient, or to itself if it has none.
 * Likeness, not steepness, keeps corners and thin lines exact. On a plateau, earlier pixels count as lower.
 */
function drainRow(
  maps: Maps,
  y: i32,
  above: Span<v128>,
  across: Span<v128>,
  below: Span<v128>,
  drains: Span<i32>,
): void {
  const width = maps.frame.width;
  const up = y > 0 ? width : 0;
  const down = y < maps.frame.height - 1 ? width : 0;
  measureSteps(maps.features.from(y * width), width, 1, across);
  measureSteps(maps.features.from(y * width), width, down, below);
  const offsets = i32x4(-1, -width, 1, width);
  let columns = i32x4(0, 1, 2, 3);
  for (let x = 0, pixel = y * width; x < width; x += 4, pixel += 4) {
    const heights = maps.gradient.from(pixel);
    const here = v128.load(heights.addressOf(0));
    const left = v128.load(heights.addressOf(-1));
    const upper = v128.load(heights.addressOf(-up));
    const right = v128.load(heights.addressOf(1));
    const lower = v128.load(heights.addressOf(down));
    const hasLeft = i32x4.gt_s(columns, i32x4.splat(0));
    const hasRight = i32x4.lt_s(columns, i32x4.splat(width - 1));
    const sideways = i32x4.min_u(
      choice(0, v128.load(across.addressOf(x >> 2) - 4), v128.and(i32x4.le_s(left, here), hasLeft)),
      choice(2, across[x >> 2], v128.and(i32x4.lt_s(right, here), hasRight)),
    );
    const upright = i32x4.min_u(
      choice(1, above[x >> 2], v128.and(i32x4.le_s(upper, here), i32x4.splat(-i32(y > 0)))),
      choice(3, below[x >> 2], i32x4.lt_s(lower, here)),
    );
    // As the bytes of that side's offset. Side 7 lies past them all, which gives 0.
    const sides = v128.and(i32x4.min_u(sideways, upright), i32x4.splat(7));
    const bytes = i32x4.add(i32x4.mul(sides, i32x4.splat(0x04040404)), i32x4.splat(0x03020100));
    v128.store(
      drains.addressOf(pixel),
      i32x4.add(i8x16.swizzle(offsets, bytes), i32x4.add(columns, i32x4.splat(y * width))),
    );
    columns = i32x4.add(columns, i32x4.splat(4));
  }
}

/** Labels the basins of the gradient: the pixels that drain to the same one. */
export function findBasins(maps: Maps, basins: Partition): void {
  const frame = maps.frame;
  const pixelCount = frame.pixelCount;
  const valid = frame.valid;
  if (frame.validCount < pixelCount) {
    for (let pixel = 0; pixel < pixelCount; pixel++) if (!valid[pixel]) maps.gradient[pixel] = Infinity;
  }
  const scratch = mark();
  const drains = span<i32>(pixelCount + 3);
  const rowVectors = (frame.width + 3) >> 2;
  const across = span<v128>(rowVectors);
  const upright = span<v128>(2 * rowVectors);
  for (let y = 0; y < frame.height; y++)
    drainRow(maps, y, upright.from((~y & 1) * rowVectors), across, upright.from((y & 1) * rowVectors), drains);

  // Two sweeps shorten nearly every path to one step, without a branch to mispredict.
  for (let pixel = pixelCount - 1; pixel >= 0; pixel--) drains[pixel] = drains[drains[pixel]];
  for (let pixel = 0; pixel < pixelCount; pixel++) drains[pixel] = drains[drains[drains[pixel]]];

  const labels = basins.labels;
  labels.clear(pixelCount);
  let count = 0;
  for (let pixel = 0; pixel < pixelCount; pixel++) {
    if (!valid[pixel]) continue;
    let bottom = drains[pixel];
    while (drains[bottom] !== bottom) {
      const further = drains[drains[bottom]];
      drains[bottom] = further;
      bottom = further;
    }
    const known = labels[bottom];
    count += i32(known === 0);
    const label = select(known, count, known !== 0);
    labels[bottom] = label;
    labels[pixel] = label;
  }
  basins.count = count;
  release(scratch);
}
