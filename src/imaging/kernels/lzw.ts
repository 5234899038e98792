// TIFF's LZW. Each string of the table has been written out before, so the table holds only where.

const CLEAR: u32 = 256;
const END: u32 = 257;
const FIRST: u32 = 258;
const CODES: u32 = 4096;

/** For each code, its string's address and length. */
const table = memory.data(CODES * 8, 16);
/** The strings of the codes below 256. */
const alphabet = memory.data(256 + 16, 16);

/** The next 32 bits, most significant first. */
// @inline
function wordAt(address: usize): u32 {
  const word = load<u32>(address);
  return rotl(word & 0xff00ff00, 8) | rotr(word & 0x00ff00ff, 8);
}

/**
 * Gives the bytes written, or -1 for a code that cannot be. Stops once it has filled `room`,
 * past which it may write one string of up to 4,112 bytes.
 */
export function expandLzw(source: usize, length: usize, target: usize, room: usize): isize {
  for (let byte: u32 = 0; byte < 256; byte++) {
    store<u8>(alphabet + byte, byte);
    store<u32>(table + 8 * byte, alphabet + byte);
    store<u32>(table + 8 * byte, 1, 4);
  }
  const bits = u64(length) * 8;
  const end = target + room;
  let to = target;
  let bit: u64 = 0;
  let width: u32 = 9;
  let next = FIRST;
  while (to < end && bit + width <= bits) {
    const code = (wordAt(source + usize(bit >> 3)) << u32(bit & 7)) >> (32 - width);
    bit += width;
    if (code - CLEAR < 2) {
      if (code === END) break;
      width = 9;
      next = FIRST;
      continue;
    }
    if (code >= next) return -1;
    const from: usize = load<u32>(table + 8 * code);
    const count: usize = load<u32>(table + 8 * code, 4);
    v128.store(to, v128.load(from));
    for (let done: usize = 16; done < count; done += 16) v128.store(to + done, v128.load(from + done));
    // The newest string ends in its own first byte, which was not there to be copied.
    if (from + count > to) store<u8>(to + count - 1, load<u8>(from));
    if (next < CODES) {
      // This string, and whichever byte comes after it.
      store<u32>(table + 8 * next, to);
      store<u32>(table + 8 * next, count + 1, 4);
      if (++next === 1 << width && width < 12) width++;
    }
    to += count;
  }
  return to - target;
}
