import { mark, release } from '../arena';
import { Partition } from '../partition';
import { addProduct, laneSums, square, swapHalves, swapPairs } from '../simd';
import { Span, span } from '../span';
import { Maps } from './maps';

/** Between neighbours that are about as alike, the lower one wins. */
const STEEPNESS_WEIGHT: f32 = 3;

/**
 * Each pixel drains to the most alike of its neighbours with a lower gradient, or to itself if it has none.
 * Likeness, not steepness, keeps corners and thin lines exact. On a plateau, earlier pixels count as lower.
 */
function drainRow(maps: Maps, y: i32, drains: Span<i32>, offsets: Span<i32>): void {
  const width = maps.frame.width;
  const features = maps.features;
  const heights = maps.gradient.as<i32>();
  const up = y > 0 ? width : 0;
  const down = y < maps.frame.height - 1 ? width : 0;
  // Beyond the frame's edge a pixel meets itself, which must not count as lower.
  let tieBreak = i32x4(0, i32(up > 0), 0, 0);
  for (let first = y * width, last = first + width - 1, pixel = first; pixel <= last; pixel++) {
    const left = max(pixel - 1, first);
    const right = min(pixel + 1, last);
    const here = features[pixel];
    const distances = laneSums(
      square(f32x4.sub(features[left], here)),
      square(f32x4.sub(features[pixel - up], here)),
      square(f32x4.sub(features[right], here)),
      square(f32x4.sub(features[pixel + down], here)),
    );
    const around = i32x4(heights[left], heights[pixel - up], heights[right], heights[pixel + down]);
    const isLower = i32x4.lt_s(around, i32x4.add(i32x4.splat(heights[pixel]), tieBreak));
    const slopes = addProduct(distances, around, f32x4.splat(STEEPNESS_WEIGHT));
    // A distance's lowest three bits give way to its direction, and all ones mean none.
    const choices = v128.or(v128.or(v128.and(slopes, i32x4.splat(~7)), i32x4(0, 1, 2, 3)), v128.not(isLower));
    const pairs = i32x4.min_u(choices, swapHalves(choices));
    drains[pixel] = pixel + offsets[i32x4.extract_lane(i32x4.min_u(pairs, swapPairs(pairs)), 0) & 7];
    tieBreak = i32x4.replace_lane(tieBreak, 0, 1);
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
  const offsets = span<v128>(2);
  offsets[0] = i32x4(-1, -frame.width, 1, frame.width);
  offsets[1] = i32x4.splat(0);
  const drains = span<i32>(pixelCount);
  for (let y = 0; y < frame.height; y++) drainRow(maps, y, drains, offsets.as<i32>());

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
