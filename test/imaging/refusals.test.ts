import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { decodeHeader, decodeImage } from '../../src/imaging/decode.ts';
import { viewOf } from '../../src/imaging/image.ts';
import { excessOf } from '../../src/imaging/limits.ts';
import { ImageError, readImage } from '../../src/index.ts';
import { folderWith } from '../support/archive.ts';
import { cells, randomFrom } from '../support/scenes.ts';
import { bmpOf, colourBmpOf, enviOf, named, npyOf, pngOf, pnmOf, ramp, refusal, sharpOf } from './writers.ts';

const picture = cells(9, 6, 3, { Type: Uint8Array });
const cube = ramp(4, 3, 2, Uint16Array);
const thumbnail = Buffer.from([0xff, 0xe5, 0, 6, 0xff, 0xd8, 0xff, 0xd9]);
const jpeg = await sharpOf(picture).jpeg().toBuffer();
const place = 'wavelength = {450, 550}\nbbl = {1, 0}\nmap info = {UTM, 1, 1, 4, 3, 60, 60, 11, North, WGS-84}\n';
const zipped = enviOf(cube, { extra: 'file compression = 1' });

// The last file of each is the one that is cut.
const whole = {
  PNG: { a: pngOf(picture, { sBIT: [8, 8, 8] }) },
  JPEG: { a: Buffer.concat([jpeg.subarray(0, 2), thumbnail, jpeg.subarray(2)]) },
  'progressive JPEG': { a: await sharpOf(picture).jpeg({ progressive: true }).toBuffer() },
  WebP: { a: await sharpOf(picture).webp().toBuffer() },
  BMP: { a: colourBmpOf(picture) },
  'masked BMP': {
    a: bmpOf({ width: 2, height: 1, bits: 16, compression: 3, masks: [0xf800, 0x7e0, 0x1f], pixels: [1, 2, 3, 4] }),
  },
  'run-length BMP': {
    a: bmpOf({ width: 4, height: 2, bits: 8, compression: 1, palette: [1, 2], pixels: [0, 4, 1, 0, 1, 1, 0, 0, 4, 1] }),
  },
  PPM: { a: pnmOf(ramp(3, 2, 3, Uint16Array)) },
  PBM: { a: 'P4 9 2\nabcd' },
  'text PGM': { a: 'P2 3 2 9\n1 2 3\n4 5 6' },
  NumPy: { a: npyOf(cube, { fortran: true }) },
  ENVI: enviOf(cube, { offset: 4, extra: place }),
  'gzipped ENVI': { ...zipped, 'a.raw': gzipSync(zipped['a.raw']) },
};

test.each(Object.entries(whole))('calls a %s that is cut anywhere truncated', async (_, files) => {
  expect((await refusal(files)).code).toBe('none');
  const { name, bytes } = named(files).at(-1);
  for (let length = 0; length < bytes.length; length++) {
    expect(await refusal({ ...files, [name]: bytes.subarray(0, length) }), `${length} bytes`).toMatchObject({
      code: 'truncated',
    });
  }
});

test('calls an ENVI header truncated that is cut before its interleave is given, or within braces', async () => {
  const files = enviOf(cube, { extra: place });
  const header = files['a.hdr'] as string;
  for (const length of [...Array(header.indexOf('bil') + 3).keys(), header.indexOf('550')]) {
    expect(await refusal({ ...files, 'a.hdr': header.slice(0, length) }), `${length} bytes`).toMatchObject({
      code: 'truncated',
    });
  }
});

test.each(['PNG', 'JPEG'])('calls a %s truncated that is at full size but still ends in zeros', async (format) => {
  const { a } = whole[format];
  for (let length = 0; length < a.length - 8; length += 32) {
    expect(await refusal({ a: Buffer.from(a).fill(0, length) }), `${length} bytes`).toMatchObject({
      code: 'truncated',
    });
  }
});

test.each(Object.entries(whole))('gives an image or a clear error for a mutated %s', async (_, contents) => {
  const random = randomFrom(Number(process.env.TEST_SEED ?? 1));
  const below = (count) => Math.floor(random() * count);
  const expectClear = (error) => expect(error, error.stack).toBeInstanceOf(ImageError);
  for (let round = 0; round < Number(process.env.FUZZ_ROUNDS ?? 200); round++) {
    const files = named(contents);
    const file = files[below(files.length)];
    const bytes = [...file.bytes];
    for (let change = below(3); change >= 0; change--) {
      const byte = [0, 255, 48 + below(10), below(256)][below(4)];
      bytes.splice(below(bytes.length), ...([[1, byte], [1, byte], [0, byte], [1 + below(8)]][below(4)] as [number]));
    }
    file.bytes = Buffer.from(bytes);
    await decodeHeader(files.map(viewOf)).catch(expectClear);
    await decodeImage(files).then(
      ({ width, height, bands, data }) => expect(data.length).toBe(width * height * bands),
      expectClear,
    );
  }
});

test('goes by contents, and says what a file is that it does not read', async () => {
  expect((await refusal({ 'a.png': jpeg })).code).toBe('none');
  expect(await refusal({ 'a.png': 'GIF89a' })).toEqual({
    code: 'unsupported',
    message: expect.stringContaining('is a GIF'),
  });
  expect((await refusal({ 'a.jpg': '<html>\n' })).message).toContain('a.jpg begins with "<html>·"');
});

test('refuses a huge claim by the header alone', async () => {
  const huge = { width: 100_000, height: 100_000 };
  const tall = Buffer.from(jpeg);
  tall.fill(0xff, tall.indexOf('ffc0', 0, 'hex') + 5, tall.indexOf('ffc0', 0, 'hex') + 9);
  const header = (enviOf(cube)['a.hdr'] as string).replace(/(samples|lines) = \d/g, '$1 = 100000');
  const claims = [
    pngOf(picture, {}, huge),
    tall,
    bmpOf({ ...huge, bits: 8, compression: 1, pixels: [0, 1] }),
    'P6 100000 100000 255\n',
    npyOf(cube, { shape: '100000, 100000' }),
  ];
  for (const a of claims) expect((await refusal({ a })).code).toBe('too-large');

  // Sparse, and more than Node reads at once.
  const folder = folderWith({ 'a.hdr': header, 'a.raw': '' });
  truncateSync(join(folder, 'a.raw'), 2 ** 31);
  await expect(readImage(join(folder, 'a.raw'))).rejects.toThrow(/100,000 × 100,000 × 2 \(uint16\), over the limit/);
});

test('admits 50 megapixels of colour, and a cube of 1024 × 1024 × 224', () => {
  expect(excessOf({ width: 10_000, height: 5000, bands: 3 }, 'uint16')).toBeUndefined();
  expect(excessOf({ width: 1024, height: 1024, bands: 224 }, 'float32')).toBeUndefined();
});
