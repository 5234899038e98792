// Decodes a baseline JPEG's scan into a plane for each component. ../../jpeg/read.ts lays out the memory.
import { row, setRow } from './blocks';
import { invert } from './transforms';

/** Codes of up to this many bits are looked up at once. */
const QUICK_BITS: u32 = 10;
// A table of codes has each quick code's length and symbol. Then, for each length, it has the first 16 bits that are
// past its codes, and what takes a code to its symbol's address.
const ENDS: usize = 2 << QUICK_BITS;
const OFFSETS: usize = ENDS + 4 * 17;

/** A component, as the host writes it. */
@unmanaged
class Component {
  across: u32;
  down: u32;
  plane: usize;
  stride: u32;
  steps: usize;
  dcCodes: usize;
  acCodes: usize;
  level: i32;
}

const block = memory.data(128, 16);

/** `counts` is a table as the file holds it: how many codes each length has, and their symbols. False for too many. */
export function prepareJpegCodes(counts: usize, table: usize): bool {
  memory.fill(table, 0, ENDS);
  let symbol = counts + 16;
  for (let length: u32 = 1, code: u32 = 0; length <= 16; length++, code <<= 1) {
    const end = code + load<u8>(counts + length - 1);
    if (end >= 1 << length) return false;
    store<u32>(table + 4 * length, end << (16 - length), ENDS);
    store<u32>(table + 4 * length, symbol - code, OFFSETS);
    for (; code < end; code++, symbol++) {
      const spare = QUICK_BITS - length;
      for (let at = code << spare; length <= QUICK_BITS && at < (code + 1) << spare; at++)
        store<u16>(table + 2 * at, (length << 8) | load<u8>(symbol));
    }
  }
  return true;
}

/** The length and symbol of the code at the top of `bits`, or 0 where there is none. */
// @inline
function codeAt(bits: u64, table: usize): u32 {
  let found: u32 = load<u16>(table + 2 * u32(bits >> (64 - QUICK_BITS)));
  for (let length = QUICK_BITS + 1; found === 0 && length <= 16; length++) {
    if (u32(bits >> 48) < load<u32>(table + 4 * length, ENDS))
      found = (length << 8) | load<u8>(load<u32>(table + 4 * length, OFFSETS) + u32(bits >> (64 - length)));
  }
  return found;
}

/** The number in the top `size` bits. One that starts with a 0 is negative. */
// @inline
function valueAt(bits: u64, size: u32): i32 {
  return i32((bits >> 1) >> (63 - size)) + (i32(~(i64(bits) >> 63)) & (1 - (1 << size)));
}

/** The stream lies backwards below `top`, so that one little-endian load gives its next bits in order. */
// @inline
function bitsAt(top: usize, position: u32): u64 {
  return load<u64>(top - 8 - (position >> 3)) << (position & 7);
}

let streamBits: u32 = 0;

/** Copies the bytes up to the next marker backwards, without the 0 that follows each 0xff. Gives the marker's address. */
function takeStream(source: usize, top: usize): usize {
  let to = top;
  while (true) {
    const bytes = v128.load(source);
    v128.store(to - 16, i8x16.shuffle(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    const plain = ctz(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(-1))) | 0x10000);
    source += plain;
    to -= plain;
    if (plain === 16) continue;
    if (load<u8>(source, 1) !== 0) break;
    source += 2;
    to--;
  }
  streamBits = 8 * u32(top - to);
  return source;
}

/** Gives the position after the block, or -1 for a code that cannot be. */
function decodeBlock(component: Component, places: usize, top: usize, position: u32, target: usize): u32 {
  let bits = bitsAt(top, position);
  let code = codeAt(bits, component.dcCodes);
  if (code === 0 || (code & 0xff) > 11) return -1;
  component.level += valueAt(bits << (code >> 8), code & 15);
  position += (code >> 8) + (code & 15);
  for (let index: usize = 0; index < 8; index++) setRow(block, index, i16x8.splat(0));
  store<i16>(block, component.level);

  const codes = component.acCodes;
  for (let index: u32 = 1; index < 64; index++) {
    bits = bitsAt(top, position);
    code = codeAt(bits, codes);
    if (code === 0) return -1;
    const size = code & 15;
    position += (code >> 8) + size;
    if (size === 0 && (code & 0xff) !== 0xf0) break;
    index += (code >> 4) & 15;
    if (index > 63) return -1;
    store<i16>(block + 2 * load<u8>(places + index), valueAt(bits << (code >> 8), size));
  }

  for (let index: usize = 0; index < 8; index++)
    setRow(block, index, i16x8.mul(row(block, index), row(component.steps, index)));
  invert(block);
  const stride = component.stride;
  for (let index: usize = 0; index < 8; index += 2, target += 2 * stride) {
    const bytes = v128.xor(i8x16.narrow_i16x8_s(row(block, index), row(block, index + 1)), i8x16.splat(-128));
    v128.store64_lane(target, bytes, 0);
    v128.store64_lane(target + stride, bytes, 1);
  }
  return position;
}

/**
 * `source` must end in a marker, and below `top` must be room for it and 512 bytes more. A unit is each component's
 * `across` × `down` blocks, and `interval` of them lie between restart markers. False for any scan that is not flawless.
 */
export function decodeJpegScan(
  source: usize,
  top: usize,
  places: usize,
  components: usize,
  count: usize,
  unitsAcross: u32,
  units: u32,
  interval: u32,
): bool {
  for (let first: u32 = 0; first < units; first += interval) {
    const end = min(units, first + interval);
    source = takeStream(source, top) + 2;
    if (load<u8>(source - 1) !== (end === units ? 0xd9 : 0xd0 + ((first / interval) & 7))) return false;
    let position: u32 = 0;
    for (let unit = first; unit < end; unit++) {
      for (let index: usize = 0; index < count; index++) {
        const component = changetype<Component>(components + index * offsetof<Component>());
        if (unit === first) component.level = 0;
        const corner =
          (unit / unitsAcross) * component.down * component.stride + (unit % unitsAcross) * component.across;
        for (let y: u32 = 0; y < component.down; y++) {
          for (let x: u32 = 0; x < component.across; x++) {
            position = decodeBlock(
              component,
              places,
              top,
              position,
              component.plane + 8 * (corner + y * component.stride + x),
            );
            if (position > streamBits) return false;
          }
        }
      }
    }
    if (streamBits - position >= 8) return false;
  }
  return true;
}
