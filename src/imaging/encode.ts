import { deflateSync } from 'node:zlib';
import crc32 from 'crc-32';
import type { Shape } from '../segmentation/types.ts';
import { bytesOf, swapBytes } from './samples.ts';

export { encodeJpeg } from './jpeg/write.ts';

const pngSignature = Buffer.from('89504e470d0a1a0a', 'hex');

function bigEndian(...words: number[]): Buffer {
  return bytesOf(Uint32Array.from(words)).swap32();
}

function pngChunk(type: string, body: Uint8Array = new Uint8Array()): Uint8Array[] {
  const name = Buffer.from(type);
  return [bigEndian(body.length), name, body, bigEndian(crc32.buf(body, crc32.buf(name)))];
}

/** Grey or RGB, of 8 or 16 bits. For a label map, sharp takes five to ten times as long. `text` is a keyword, a 0 and its text. */
export function encodePng(
  { width, height, bands, data }: Shape & { data: Uint8Array | Uint16Array },
  text?: string,
): Uint8Array {
  const [size, samples] = [data.BYTES_PER_ELEMENT, bytesOf(data)];
  const rowBytes = width * bands * size;
  // Each row starts with a 0, for no filter.
  const rows = Buffer.alloc(height * (1 + rowBytes));
  for (let y = 0; y < height; y++) {
    const row = rows.subarray(1 + y * (1 + rowBytes), (y + 1) * (1 + rowBytes));
    samples.copy(row, 0, y * rowBytes);
    swapBytes(row, size);
  }
  const header = Buffer.concat([bigEndian(width, height), Buffer.of(8 * size, bands === 1 ? 0 : 2, 0, 0, 0)]);
  const chunks = [
    pngChunk('IHDR', header),
    text ? pngChunk('tEXt', Buffer.from(text)) : [],
    pngChunk('IDAT', deflateSync(rows, { level: 2 })),
    pngChunk('IEND'),
  ];
  return Buffer.concat([pngSignature, ...chunks.flat()]);
}
