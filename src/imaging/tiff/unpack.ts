// Samples of the depths that no typed array has.
import type { Samples } from '../../segmentation/types.ts';
import { allocate, isFloat, sizeOf, unpackFloats } from '../samples.ts';
import type { Page } from './page.ts';

export const needsUnpacking = ({ bits, type }: Page) => bits !== 8 * sizeOf(type);

/** Of up to 32 bits, most significant first. */
function bitsAt(bytes: Uint8Array, row: number, bit: number, count: number): number {
  let at = row + Math.floor(bit / 8);
  let taken = 8 - (bit & 7);
  let value = (bytes[at] as number) & (0xff >> (bit & 7));
  if (taken >= count) return value >> (taken - count);
  for (; taken + 8 < count; taken += 8) value = (value << 8) | (bytes[++at] as number);
  return ((value << (count - taken)) | ((bytes[at + 1] as number) >> (8 - count + taken))) >>> 0;
}

/** A block's rows, each of which starts on a byte, as samples of the page's type. */
export function unpack(page: Page, bytes: Uint8Array, rows: number): Samples {
  const { bits, type, rowBytes } = page;
  const perRow = (page.blockWidth * page.bands) / page.planes;
  const samples = allocate(type, rows * perRow);
  if (isFloat(type)) {
    unpackFloats(bytes, samples as Float32Array, bits, page.littleEndian || page.predictor > 1);
    return samples;
  }
  const signed = type.startsWith('int');
  for (let index = 0, row = 0; index < samples.length; row += rowBytes) {
    for (let bit = 0; bit < perRow * bits; bit += bits) {
      if (bits > 32) {
        const high = BigInt(bitsAt(bytes, row, bit, bits - 32));
        const value = (high << 32n) | BigInt(bitsAt(bytes, row, bit + bits - 32, 32));
        samples[index++] = signed ? BigInt.asIntN(bits, value) : value;
        continue;
      }
      let value = bitsAt(bytes, row, bit, bits);
      // As in libtiff, the byte order applies to 24 bits, but to no other odd depth.
      if (bits === 24 && !page.littleEndian) value = ((value & 0xff) << 16) | (value & 0xff00) | (value >> 16);
      samples[index++] = signed ? (value << (32 - bits)) >> (32 - bits) : value;
    }
  }
  return samples;
}
