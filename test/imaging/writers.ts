// Slow, plain writers that share no logic with the readers.
import { deflateSync } from 'node:zlib';
import sharp from 'sharp';
import { expect } from 'vitest';
import { decodeHeader, decodeImage } from '../../src/imaging/decode.ts';
import { viewOf } from '../../src/imaging/image.ts';
import { typeOf } from '../../src/imaging/samples.ts';
import { paint } from '../support/scenes.ts';

export type Files = Record<string, string | Uint8Array>;

export const named = (files: Files) =>
  Object.entries(files).map(([name, bytes]) => ({ name, bytes: Buffer.from(bytes) }));

/** Decodes, and checks that the header agrees and that the bytes stay as they were. */
export async function read(contents: Files) {
  const files = named(contents);
  const image = await decodeImage(files);
  const { width, height, bands, data, wavelengths, nodata } = image;
  const header = await decodeHeader(files.map(viewOf));
  expect({ wavelengths, nodata, ...header }).toMatchObject({
    width,
    height,
    bands,
    type: typeOf(data),
    wavelengths,
    nodata,
  });
  expect(files.every(({ name, bytes }) => bytes.equals(Buffer.from(contents[name])))).toBe(true);
  return { ...image, data: [...data], valid: image.valid && [...image.valid] };
}

export const refusal = (files: Files) =>
  decodeImage(named(files)).then(
    () => ({ code: 'none', message: '' }),
    ({ code, message }) => ({ code, message }),
  );

/** No two samples that a wrong layout would swap are equal. */
export const ramp = (width, height, bands, Type: { name: string } = Uint8Array) =>
  paint(
    width,
    height,
    bands,
    (x, y, band) => (Type.name.startsWith('Big') ? BigInt : Number)(1 + band + bands * (x + width * y)),
    Type,
  );

export const plain = (image) => ({ ...image, data: [...image.data] });

/** `axes` run from the slowest to the fastest, such as `byx`. */
function samplesOf({ width, height, bands, data }, axes: string, bigEndian = false): Buffer {
  const [sizes, steps] = [
    { y: height, x: width, b: bands },
    { y: width * bands, x: bands, b: 1 },
  ];
  let order = [0];
  for (const axis of axes)
    order = order.flatMap((start) => Array.from({ length: sizes[axis] }, (_, i) => start + i * steps[axis]));
  const bytes = Buffer.from(data.map((_, at) => data[order[at]]).buffer);
  const size = data.BYTES_PER_ELEMENT;
  if (bigEndian) for (let at = 0; at < bytes.length; at += size) bytes.subarray(at, at + size).reverse();
  return bytes;
}

const enviTypes = {
  uint8: 1,
  int16: 2,
  int32: 3,
  float32: 4,
  float64: 5,
  uint16: 12,
  uint32: 13,
  int64: 14,
  uint64: 15,
};

export function enviOf(image, { name = 'a', interleave = 'bil', bigEndian = false, offset = 0, extra = '' } = {}) {
  const header = `ENVI
samples = ${image.width}
lines = ${image.height}
bands = ${image.bands}
header offset = ${offset}
data type = ${enviTypes[typeOf(image.data)]}
interleave = ${interleave}
byte order = ${Number(bigEndian)}
${extra}`;
  const samples = samplesOf(image, { bsq: 'byx', bil: 'ybx', bip: 'yxb' }[interleave], bigEndian);
  return { [`${name}.hdr`]: header, [`${name}.raw`]: Buffer.concat([Buffer.alloc(offset, 7), samples]) };
}

export function npyOf(
  image,
  { bigEndian = false, fortran = false, bandsFirst = false, descr = '', shape = '', version = 1 } = {},
): Buffer {
  const type = descr || `${bigEndian ? '>' : '<'}${typeOf(image.data)[0]}${image.data.BYTES_PER_ELEMENT}`;
  const { width, height, bands } = image;
  const axes = shape || (bandsFirst ? [bands, height, width] : [height, width, bands]).join(', ');
  const [inC, inFortran] = bandsFirst ? ['byx', 'xyb'] : ['yxb', 'bxy'];
  const text = `{'descr': '${type}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${axes}), }\n`;
  const length = version === 1 ? [text.length, 0] : [text.length, 0, 0, 0];
  const head = [Buffer.from('\x93NUMPY', 'latin1'), Buffer.from([version, 0, ...length]), Buffer.from(text)];
  return Buffer.concat([...head, samplesOf(image, fortran ? inFortran : inC, bigEndian)]);
}

export function pnmOf(image, { text = false, largest = 256 ** image.data.BYTES_PER_ELEMENT - 1 } = {}): Buffer {
  const head = `P${(image.bands === 1 ? 2 : 3) + (text ? 0 : 3)}\n# made by a test\n${image.width} ${image.height}\n${largest}\n`;
  return Buffer.concat([
    Buffer.from(head),
    text ? Buffer.from(`${image.data.join(' ')}\n`) : samplesOf(image, 'yxb', true),
  ]);
}

const words = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer);

/** `pixels` are the bytes as stored, and `palette` holds colours as 0xRRGGBB. */
export function bmpOf({
  width,
  height,
  bits,
  pixels,
  palette = [],
  masks = [],
  compression = 0,
  infoSize = 40,
}): Buffer {
  const info = Buffer.alloc(Math.max(infoSize, 40 + 4 * masks.length));
  words(infoSize, width, height, 1 + (bits << 16), compression, pixels.length, 0, 0, palette.length, 0, ...masks).copy(
    info,
  );
  const offset = 14 + info.length + 4 * palette.length;
  return Buffer.concat([
    Buffer.from('BM'),
    words(offset + pixels.length, 0, offset),
    info,
    words(...palette),
    Buffer.from(pixels),
  ]);
}

export function colourBmpOf({ width, height, data }, { topDown = false } = {}): Buffer {
  const rows = Array.from({ length: height }, (_, y) => [
    ...Array.from({ length: 3 * width }, (_, at) => data[3 * y * width + at + 2 - 2 * (at % 3)]),
    ...Buffer.alloc(width % 4),
  ]);
  return bmpOf({
    width,
    height: topDown ? -height : height,
    bits: 24,
    pixels: (topDown ? rows : rows.reverse()).flat(),
  });
}

function chunk(type: string, body: Uint8Array): Buffer {
  const contents = Buffer.concat([Buffer.from(type), body]);
  let crc = -1;
  for (const byte of contents) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return Buffer.concat([words(body.length).swap32(), contents, words(~crc).swap32()]);
}

/** Two and four bands end in alpha. `chunks` go before the pixels, and a `PLTE` among them makes the samples indices. */
export function pngOf(image, chunks: Record<string, number[]> = {}, claim = image): Buffer {
  const colourType = chunks.PLTE ? 3 : [0, 4, 2, 6][image.bands - 1];
  const header = [...words(claim.width, claim.height).swap32(), 8 * image.data.BYTES_PER_ELEMENT, colourType, 0, 0, 0];
  const bytes = samplesOf(image, 'yxb', true);
  const rowBytes = bytes.length / image.height;
  const rows = Array.from({ length: image.height }, (_, y) => [0, ...bytes.subarray(y * rowBytes, (y + 1) * rowBytes)]);
  const all = Object.entries({ IHDR: header, ...chunks, IDAT: deflateSync(Buffer.from(rows.flat())), IEND: [] });
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    ...all.map(([type, body]) => chunk(type, Buffer.from(body))),
  ]);
}

export const sharpOf = ({ width, height, bands, data }) => sharp(data, { raw: { width, height, channels: bands } });
