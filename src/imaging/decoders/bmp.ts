// BMP. fast-bmp has no palettes or runs, and bmp-ts fills in silently what a cut run or a short palette leaves out.
import { corrupt, tooShort, truncated } from '../errors.ts';
import type { FileView, Image, ImageFile, StoredHeader } from '../image.ts';
import { bytesOf } from '../samples.ts';
import { splitAlpha } from '../valid-pixels.ts';
import { type Bitmap, parseBitmap } from './bmp-header.ts';
import { parseStart } from './parse-start.ts';

const escapes = { endOfLine: 0, endOfBitmap: 1, move: 2 };

const rowOf = ({ topDown, height }: Bitmap, line: number) => (topDown ? line : height - 1 - line);

/** The `index`th value of `bits` bits from the byte at `start`, highest bits first. */
const packed = (bytes: Uint8Array, start: number, index: number, bits: number) =>
  ((bytes[start + ((index * bits) >>> 3)] as number) >> (8 - bits - ((index * bits) & 7))) & ((1 << bits) - 1);

/** Pixels that the runs skip have the palette's first colour. */
function expandRuns({ name, bytes }: ImageFile, bitmap: Bitmap): Uint8Array {
  const { width, height, bits } = bitmap;
  const indices = new Uint8Array(width * height);
  let [at, x, line] = [bitmap.offset, 0, 0];
  const take = (length: number) => {
    if (at + length > bytes.length) throw truncated(`${name} ends before its last pixel`);
    at += length;
    return at - length;
  };
  // Some writers encode the padding of a row too.
  const put = (count: number, start: number, period: number) => {
    const row = rowOf(bitmap, line) * width;
    for (let i = 0; i < count && x + i < width; i++) indices[row + x + i] = packed(bytes, start, i % period, bits);
    x += count;
    if (x > width + 7) throw corrupt(name, `a run passes the end of row ${rowOf(bitmap, line)}`);
  };
  while (line < height && !(line === height - 1 && x >= width)) {
    const pair = take(2);
    const [count, code] = [bytes[pair] as number, bytes[pair + 1] as number];
    if (count > 0) put(count, pair + 1, 8 / bits);
    else if (code === escapes.endOfBitmap) break;
    else if (code === escapes.endOfLine) [x, line] = [0, line + 1];
    else if (code === escapes.move) [x, line] = [x + (bytes[take(1)] as number), line + (bytes[take(1)] as number)];
    else put(code, take(2 * Math.ceil((code * bits) / 16)), code);
  }
  return indices;
}

type RowReader = (row: Buffer, target: Uint8Array, bitmap: Bitmap) => void;

const readIndices: RowReader = (row, target, { bits, width }) => {
  if (bits === 8) target.set(row.subarray(0, width));
  else for (let x = 0; x < width; x++) target[x] = packed(row, 0, x, bits);
};

const readBlueGreenRed: RowReader = (row, target) => {
  for (let at = 0; at < target.length; at += 3) {
    target[at] = row[at + 2] as number;
    target[at + 1] = row[at + 1] as number;
    target[at + 2] = row[at] as number;
  }
};

/** Channels of under 8 bits are stretched to 8, since they need not be of one depth. */
const readMasked: RowReader = (row, target, { bits, width, masks }) => {
  const view = new DataView(row.buffer, row.byteOffset, row.length);
  masks.forEach((mask, channel) => {
    const shift = 31 - Math.clz32(mask & -mask);
    const gain = 255 / (mask >>> shift);
    for (let x = 0; x < width; x++) {
      const pixel = bits === 16 ? view.getUint16(2 * x, true) : view.getInt32(4 * x, true);
      target[x * masks.length + channel] = ((pixel & mask) >>> shift) * gain + 0.5;
    }
  });
};

const strideOf = ({ width, bits }: Bitmap) => 4 * Math.ceil((width * bits) / 32);

function readRows({ name, bytes }: ImageFile, bitmap: Bitmap, channels: number, readRow: RowReader): Uint8Array {
  const { width, height, offset } = bitmap;
  const stride = strideOf(bitmap);
  const end = offset + stride * height;
  if (bytes.length < end) throw tooShort(name, bytes.length, end);
  const samples = new Uint8Array(width * height * channels);
  const file = bytesOf(bytes);
  for (let line = 0; line < height; line++) {
    const [from, to] = [offset + line * stride, rowOf(bitmap, line) * width * channels];
    readRow(file.subarray(from, from + stride), samples.subarray(to, to + width * channels), bitmap);
  }
  return samples;
}

function lookUp(name: string, indices: Uint8Array, { palette, bands }: Bitmap): Uint8Array {
  const samples = new Uint8Array(indices.length * bands);
  for (let pixel = 0, to = 0; pixel < indices.length; pixel++) {
    const from = (indices[pixel] as number) * bands;
    if (from >= palette.length)
      throw corrupt(name, `a pixel has colour ${from / bands} of a palette of ${palette.length / bands}`);
    for (let band = 0; band < bands; band++) samples[to++] = palette[from + band] as number;
  }
  return samples;
}

export async function readHeader(file: FileView): Promise<StoredHeader> {
  const bitmap = await parseStart(file, parseBitmap);
  const { format, width, height, bands, type, runLength, offset } = bitmap;
  return { format, width, height, bands, type, fileBytes: runLength ? undefined : offset + strideOf(bitmap) * height };
}

export async function decode(file: ImageFile): Promise<Image> {
  const bitmap = parseBitmap(file);
  const { width, height, bands, bits, masks } = bitmap;
  if (bits <= 8) {
    const indices = bitmap.runLength ? expandRuns(file, bitmap) : readRows(file, bitmap, 1, readIndices);
    return { width, height, bands, data: lookUp(file.name, indices, bitmap) };
  }
  const data = readRows(file, bitmap, masks.length, bits === 24 ? readBlueGreenRed : readMasked);
  if (masks.length === bands) return { width, height, bands, data };
  const { valid, ...image } = splitAlpha<Image>({ width, height, bands: masks.length, data });
  // Writers that know nothing of alpha leave it at 0 throughout, and viewers then ignore it.
  return valid?.includes(1) ? { ...image, valid } : image;
}
