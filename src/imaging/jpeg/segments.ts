// What reading and writing a JPEG share.
import { bytesOf } from '../samples.ts';

export const markers = {
  baselineFrame: 0xc0,
  codes: 0xc4,
  scan: 0xda,
  steps: 0xdb,
  restarts: 0xdd,
  jfif: 0xe0,
  exif: 0xe1,
  adobe: 0xee,
};

export const endOfImage = Buffer.of(0xff, 0xd9);

/** For each coefficient in the order of the file, its place in its block, row by row. */
export const zigzag = Uint8Array.from({ length: 64 }, (_, place) => place).sort((a, b) => {
  const diagonalOf = (place: number) => (place >> 3) + (place & 7);
  return diagonalOf(a) - diagonalOf(b) || (diagonalOf(a) % 2 ? a - b : b - a);
});

/** Up to the first scan's header, or as far as the bytes go. `end` is the offset after the segment. */
export function* segmentsOf(bytes: Uint8Array): Generator<{ marker: number; body: Buffer; end: number }> {
  const file = bytesOf(bytes);
  for (let at = 2; at >= 0 && at + 4 <= file.length; at = file.indexOf(0xff, at)) {
    const marker = file.readUInt8(++at);
    if (marker === 0xff) continue;
    const end = at + 1 + file.readUInt16BE(at + 1);
    if (end > file.length) return;
    yield { marker, body: file.subarray(at + 3, end), end };
    if (marker === markers.scan) return;
    at = end;
  }
}
