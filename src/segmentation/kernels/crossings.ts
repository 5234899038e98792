// A crossing is a pair of adjacent valid pixels that lie in two regions.
import { mark, release } from './arena';
import { Partition } from './partition';
import { Span, span } from './span';

/** For each set of four bits, the places of those that are 1. */
const SET_BITS = memory.data<u32>([
  0, 0, 1, 0x100, 2, 0x200, 0x201, 0x20100, 3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100,
]);

/** The crossings from one row, either all to the right or all down. */
@unmanaged
export class Crossings {
  /** From a crossing's first pixel to its second. */
  step: i32 = 0;
  count: i32 = 0;
  /** From the first pixel to the last of the row or column that a crossing runs along. */
  lineSpan: i32 = 0;
  private isDown: bool = false;
  private rowStart: i32 = 0;

  constructor(
    /** Each one's first pixel. */
    public pixels: Span<i32>,
  ) {}

  /** The first pixel of that row or column. */
  @inline lineStart(pixel: i32): i32 {
    return select(pixel - this.rowStart, this.rowStart, this.isDown);
  }

  find(partition: Partition, y: i32, isDown: bool): void {
    const width = partition.frame.width;
    const labels = partition.labels;
    const pixels = this.pixels;
    const step = isDown ? width : 1;
    const end = (y + 1) * width - i32(!isDown);
    let count = 0;
    for (let four = y * width; four < end; four += 4) {
      const here = v128.load(labels.addressOf(four));
      const next = v128.load(labels.addressOf(four + step));
      const bothValid = i32x4.gt_s(i32x4.min_s(here, next), i32x4.splat(0));
      const crosses = i32x4.bitmask(v128.andnot(bothValid, i32x4.eq(here, next)));
      const places = i32x4.extend_low_i16x8_u(v128.load8x8_u(SET_BITS + 4 * crosses));
      v128.store(pixels.addressOf(count), i32x4.add(places, i32x4.splat(four)));
      count += popcnt(crosses);
    }
    while (count > 0 && pixels[count - 1] >= end) count--;
    this.isDown = isDown;
    this.rowStart = y * width;
    this.lineSpan = isDown ? partition.frame.pixelCount - width : width - 1;
    this.step = step;
    this.count = count;
  }
}

/** Calls `visitor.visit(crossings)` for all of them, from the top. The visitor may not keep what it allocates. */
export function visitCrossings<Visitor>(partition: Partition, visitor: Visitor): void {
  const scratch = mark();
  const crossings = new Crossings(span<i32>(partition.frame.width + 8));
  for (let half = 0; half < 2 * partition.frame.height - 1; half++) {
    crossings.find(partition, half >> 1, bool(half & 1));
    visitor.visit(crossings);
  }
  release(scratch);
}
