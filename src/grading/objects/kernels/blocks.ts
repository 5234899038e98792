// From cells to the larger blocks that objects are found on, and back.
import { laneSum, square } from '../../../segmentation/kernels/simd';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

const EIGHT_VALID: u64 = u64.MAX_VALUE / 255;

// @inline
function sumOfPairs(values: Span<f32>): v128 {
  const a = v128.load(values.addressOf(0));
  const b = v128.load(values.addressOf(4));
  return f32x4.add(v128.shuffle<f32>(a, b, 0, 2, 4, 6), v128.shuffle<f32>(a, b, 1, 3, 5, 7));
}

/** The mean of the valid ones in each 2 × 2 values. */
export function halve(
  out: Span<f32>,
  outValid: Span<u8>,
  values: Span<f32>,
  valid: Span<u8>,
  width: i32,
  height: i32,
): void {
  for (let y = 0, to = 0; y < height; y += 2) {
    const below = y + 1 < height ? width : 0;
    for (let x = 0; x < width; ) {
      const at = y * width + x;
      if (x + 8 <= width && (load<u64>(valid.addressOf(at)) & load<u64>(valid.addressOf(at + below))) === EIGHT_VALID) {
        const sums = f32x4.add(sumOfPairs(values.from(at)), sumOfPairs(values.from(at + below)));
        v128.store(out.addressOf(to), f32x4.mul(sums, f32x4.splat(0.25)));
        store<u32>(outValid.addressOf(to), u32(EIGHT_VALID));
        x += 8;
        to += 4;
        continue;
      }
      let sum: f32 = 0;
      let count: f32 = 0;
      for (let corner = 0; corner < 4; corner++) {
        const from = at + (corner & i32(x + 1 < width)) + (corner >> 1) * below;
        sum += f32(valid[from]) * values[from];
        count += f32(valid[from]);
      }
      out[to] = sum / max<f32>(count, 1);
      outValid[to++] = u8(count > 0);
      x += 2;
    }
  }
}

/** Writes one channel into its lane of the looks. */
export function interleave(looks: Span<f32>, lane: i32, values: Span<f32>, count: i32, weight: f32): void {
  for (let at = 0; at < count; at++) looks[4 * at + lane] = values[at] * weight;
}

/** ../blocks.ts writes these fields in this order. A channel that the frame lacks has a weight of 0, and any address. */
@unmanaged
class Grid {
  width: i32;
  height: i32;
  valid: Span<u8>;
  first: Span<f32>;
  second: Span<f32>;
  third: Span<f32>;
  fourth: Span<f32>;

  @inline look(at: i32, weights: v128): v128 {
    let look = v128.load32_zero(this.first.addressOf(at));
    look = v128.load32_lane(this.second.addressOf(at), look, 1);
    look = v128.load32_lane(this.third.addressOf(at), look, 2);
    return f32x4.mul(v128.load32_lane(this.fourth.addressOf(at), look, 3), weights);
  }
}

/** Gives each cell the number of its block or, beside an outline, that of the block around it that it is most like. */
export function refineNumbers(
  cells: Grid,
  blocks: Grid,
  numbers: Span<i32>,
  weights: Span<v128>,
  halvings: i32,
): Span<i32> {
  const out = zeros<i32>(cells.width * cells.height);
  const looks = span<v128>(9);
  const offered = span<i32>(9);
  const width = blocks.width;
  for (let y = 0; y < blocks.height; y++) {
    const above = numbers.from(max(y - 1, 0) * width);
    const row = numbers.from(y * width);
    const below = numbers.from(min(y + 1, blocks.height - 1) * width);
    for (let x = 0; x < width; x++) {
      const own = row[x];
      const others =
        (above[x] ^ own) | (below[x] ^ own) | (row[max(x - 1, 0)] ^ own) | (row[min(x + 1, width - 1)] ^ own);
      if (!(own | others)) continue;
      let count = 0;
      for (let place = 4; others && place < 13; place++) {
        const column = x - 1 + (place % 3);
        const line = y - 1 + (place % 9) / 3;
        const at = line * width + column;
        if (u32(column) >= u32(width) || u32(line) >= u32(blocks.height) || !blocks.valid[at]) continue;
        looks[count] = blocks.look(at, weights[0]);
        // Two items that touch look alike, so the cut between them stays.
        offered[count++] = own && numbers[at] ? own : numbers[at];
      }
      const columns = min(1 << halvings, cells.width - (x << halvings));
      for (let line = y << halvings, end = min((y + 1) << halvings, cells.height); line < end; line++) {
        for (let at = line * cells.width + (x << halvings), last = at + columns; at < last; at++) {
          let number = own;
          let least: f32 = Infinity;
          const look = count ? cells.look(at, weights[0]) : weights[0];
          for (let index = 0; index < count; index++) {
            const distance = laneSum(square(f32x4.sub(look, looks[index])));
            number = select(offered[index], number, distance < least);
            least = select(distance, least, distance < least);
          }
          out[at] = number * cells.valid[at];
        }
      }
    }
  }
  return out;
}
