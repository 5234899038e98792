// Encodes RGB as a baseline JPEG's scan, with no subsampling. ../../jpeg/write.ts makes the tables.
import { row, scaled, setRow } from './blocks';
import { transform } from './transforms';

// Within a component's tables: 64 reciprocal steps, then each DC and each AC symbol's code, with its length above that.
const DC_CODES: usize = 128;
const AC_CODES: usize = DC_CODES + 4 * 256;
const COMPONENT_BYTES: usize = AC_CODES + 4 * 256;
// After those of brightness and of colour: the place in a block of each coefficient in zigzag order, and then for each row
// and each set of its coefficients, that set in zigzag order.
const PLACES: usize = 2 * COMPONENT_BYTES;
const ZIGZAG_SETS: usize = PLACES + 64;

const blocks = memory.data(3 * 128, 16);
const lastLevels = memory.data(3 * 4, 4);

let output: usize = 0;
let pending: u64 = 0;
let pendingCount: u32 = 0;

/** A 0 follows each 0xff, which would otherwise start a marker. */
// @inline
function putByte(at: usize, byte: u32): usize {
  store<u16>(at, byte & 0xff);
  return at + 1 + usize((byte & 0xff) === 0xff);
}

// @inline
function bitsOf(value: i32): u32 {
  return 32 - clz(abs(value));
}

/** A symbol's code and then the value, with their length in the top 5 bits. */
// @inline
function coded(codes: usize, zeros: u32, value: i32): u32 {
  const size = bitsOf(value);
  const code = load<u32>(codes + 4 * (16 * zeros + size));
  return (((code >> 16) + size) << 27) | ((code & 0xffff) << size) | ((value + (value >> 31)) & ((1 << size) - 1));
}

function encodeBlock(block: usize, own: usize, tables: usize, lastLevel: usize): void {
  transform(block);
  let left: u64 = 0;
  for (let index: usize = 0; index < 8; index++) {
    const levels = i16x8.q15mulr_sat_s(row(block, index), row(own, index));
    setRow(block, index, levels);
    const set = i16x8.bitmask(i16x8.ne(levels, i16x8.splat(0)));
    left |= load<u64>(tables + 8 * (256 * index + set), ZIGZAG_SETS);
  }
  left &= ~1;
  let next = coded(own + DC_CODES, 0, i32(load<i16>(block)) - load<i32>(lastLevel));
  store<i32>(lastLevel, load<i16>(block));

  let at = output;
  let bits = pending;
  let count = pendingCount;
  for (let done: u32 = 0; ; ) {
    bits = (bits << (next >> 27)) | (next & 0x7ffffff);
    count += next >> 27;
    if (count >= 32) {
      count -= 32;
      const word = u32(bits >> count);
      at = putByte(putByte(putByte(putByte(at, word >> 24), word >> 16), word >> 8), word);
    }
    if (done === 63) break;
    if (left === 0) {
      next = coded(own + AC_CODES, 0, 0);
      done = 63;
    } else if (u32(ctz(left)) - done > 16) {
      next = coded(own + AC_CODES, 15, 0);
      done += 16;
    } else {
      const index = u32(ctz(left));
      next = coded(own + AC_CODES, index - done - 1, load<i16>(block + 2 * load<u8>(tables + index, PLACES)));
      done = index;
      left &= left - 1;
    }
  }
  output = at;
  pending = bits;
  pendingCount = count;
}

// @inline
function weighted(red: v128, green: v128, blue: v128, forRed: i16, forGreen: i16, forBlue: i16): v128 {
  const sum = i16x8.add(i16x8.add(scaled(red, forRed), scaled(green, forGreen)), scaled(blue, forBlue));
  return i16x8.shr_s(i16x8.add(sum, i16x8.splat(64)), 7);
}

/** Eight pixels become a row of each of the three blocks. */
// @inline
function takeRow(source: usize, index: usize): void {
  const start = v128.load(source);
  const end = v128.load(source + 8);
  const high = i16x8.splat(0x7f80);
  const red = v128.and(
    i16x8.shl(i8x16.shuffle(start, end, 0, 0, 3, 0, 6, 0, 9, 0, 12, 0, 15, 0, 26, 0, 29, 0), 7),
    high,
  );
  const green = v128.and(
    i16x8.shl(i8x16.shuffle(start, end, 1, 0, 4, 0, 7, 0, 10, 0, 13, 0, 24, 0, 27, 0, 30, 0), 7),
    high,
  );
  const blue = v128.and(
    i16x8.shl(i8x16.shuffle(start, end, 2, 0, 5, 0, 8, 0, 11, 0, 14, 0, 25, 0, 28, 0, 31, 0), 7),
    high,
  );
  setRow(blocks, index, i16x8.sub(weighted(red, green, blue, 9798, 19235, 3735), i16x8.splat(128)));
  setRow(blocks + 128, index, weighted(red, green, blue, -5529, -10855, 16384));
  setRow(blocks + 256, index, weighted(red, green, blue, 16384, -13720, -2664));
}

/** Encodes 8 rows whose width is a multiple of 8, and gives the bytes written. The last strip ends on a whole byte. */
export function encodeJpegStrip(
  source: usize,
  width: usize,
  isFirst: bool,
  isLast: bool,
  tables: usize,
  target: usize,
): usize {
  if (isFirst) {
    memory.fill(lastLevels, 0, 12);
    pendingCount = 0;
  }
  output = target;
  for (let x: usize = 0; x < width; x += 8) {
    for (let index: usize = 0; index < 8; index++) takeRow(source + 3 * (index * width + x), index);
    for (let component: usize = 0; component < 3; component++)
      encodeBlock(
        blocks + 128 * component,
        tables + min(component, 1) * COMPONENT_BYTES,
        tables,
        lastLevels + 4 * component,
      );
  }
  if (isLast) {
    for (let count = i32(pendingCount) - 1; count >= 0; count -= 8)
      output = putByte(output, u32(((pending << 7) | 0x7f) >> count));
  }
  return output - target;
}
