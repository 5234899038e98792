import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { decode } from '../../../src/imaging/tiff/read.ts';
import { randomFrom } from '../../support/scenes.ts';
import { read, readPages, row } from './reading.ts';
import { tiffOf } from './writer.ts';

const upTo = (max) => fc.integer({ min: 1, max });

const layouts = fc.record({
  width: upTo(20),
  height: upTo(6),
  bands: upTo(5),
  bits: fc.oneof(fc.constantFrom(8, 16, 32, 64), upTo(64)).filter((bits) => bits !== 24),
  format: fc.constantFrom(1, 2, 3),
  compression: fc.constantFrom(1, 5, 8, 32773),
  predicted: fc.boolean(),
  arrangement: fc.constantFrom('interleaved', 'planar', 'pages'),
  tile: fc.option(fc.tuple(fc.constantFrom(8, 16), upTo(4)), { nil: undefined, freq: 2 }),
  rowsPerStrip: upTo(7),
  bigEndian: fc.boolean(),
  bigTiff: fc.boolean(),
});

test('gives the stored samples in every layout, depth and compression', async () => {
  const random = randomFrom(1);
  const word = () => BigInt(Math.floor(random() * 2 ** 32));
  const property = fc.asyncProperty(layouts, async (layout) => {
    const { width, height, bands, bits, compression, arrangement } = layout;
    const format = layout.format === 3 && bits !== 32 && bits !== 64 ? 1 : layout.format;
    const predicts = layout.predicted && compression !== 1 && [8, 16, 32, 64].includes(bits);
    const wrap = (value) => (format === 2 ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value));
    const samples = Array.from({ length: width * height * bands }, () =>
      random() < 0.3 ? 1n : wrap((word() << 32n) | word()),
    );
    const predictor = predicts ? Math.max(format, 2) : 1;
    const page = { ...layout, format, samples, predictor, planar: arrangement === 'planar' };
    const pageOf = (band) => ({ ...page, bands: 1, samples: samples.filter((_, at) => at % bands === band) });
    const pages = arrangement === 'pages' ? Array.from({ length: bands }, (_, band) => pageOf(band)) : [page];

    const image = await read(tiffOf(pages, layout));
    expect(image).toMatchObject({ width, height, bands });
    expect(image.type).toBe(['uint', 'int', 'float'][format - 1] + Math.max(8, 2 ** Math.ceil(Math.log2(bits))));
    const Words = bits === 32 ? Uint32Array : BigUint64Array;
    const found = format === 3 ? new Words(image.data.slice().buffer) : image.data;
    expect(Array.from(found, BigInt).join()).toBe(samples.map((sample) => wrap(sample)).join());
  });
  await fc.assert(property, { numRuns: 300 });
});

test('follows LZW through full tables and long runs', async () => {
  const random = randomFrom(2);
  const samples = Array.from({ length: 40_000 }, (_, at) => (at < 15_000 ? Math.floor(random() * 40) : 7));
  expect((await readPages(row(samples, { compression: 5 }))).samples.join()).toBe(samples.join());
});

test('keeps files apart that are decoded at the same time', async () => {
  const pages = [5, 32773, 8].map((compression) => {
    const samples = Array.from({ length: 3 * 120 * 150 }, (_, at) => ((at >> 9) * compression) & 0xffff);
    return { width: 120, height: 150, bands: 3, bits: 16, planar: true, predictor: 2, compression, samples };
  });
  const images = await Promise.all(pages.map((page) => decode({ name: 'a.tif', bytes: tiffOf([page]) })));
  expect(images.map(({ data }) => data.join())).toEqual(pages.map(({ samples }) => samples.join()));
});

test.each([
  [16, [0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00], [1, -2.5, 2 ** -24, 65504, -Infinity, Number.NaN]],
  [24, [0x3f0000, 0xc04000, 0x000001, 0x7f0000], [1, -2.5, 2 ** -78, Infinity]],
])('widens floats of %i bits', async (bits, words, values) => {
  const image = await read(tiffOf([row(words, { bits, format: 3 })], { bigEndian: true }));
  expect(image).toMatchObject({ type: 'float32', samples: values });
});

test.each([2, 3])('widens big-endian half floats under predictor %i', async (predictor) => {
  const page = row([0x3c00, 0xc100], { bits: 16, format: 3, compression: 8, predictor });
  expect((await read(tiffOf([page], { bigEndian: true }))).samples).toEqual([1, -2.5]);
});

test.each([
  [false, 0x010203],
  [true, 0x030201],
])('orders the bytes of 24 bits as GDAL does (big-endian: %s)', async (bigEndian, value) => {
  expect((await read(tiffOf([row([0x010203], { bits: 24 })], { bigEndian }))).samples).toEqual([value]);
});

test('reads bytes whose lowest bit comes first', async () => {
  const page = row([1, 1, 0, 1, 0, 0, 0, 0], { bits: 1, tags: { FillOrder: [2] } });
  expect((await readPages(page)).samples).toEqual([0, 0, 0, 0, 1, 0, 1, 1]);
});

test('fills what a sparse file leaves out with nodata', async () => {
  const page = { width: 2, height: 2, bits: 16, rowsPerStrip: 1, blocks: [[], [0, 1, 0, 2]] };
  const file = tiffOf([{ ...page, tags: { GDAL_NODATA: '300' } }], { bigEndian: true });
  expect((await read(file)).samples).toEqual([300, 300, 1, 2]);
});

const flat = (width, height, background) => sharp({ create: { width, height, channels: 3, background } });
const near = (values) => values.map((value) => expect.closeTo(value, -1));

test.each([
  ['jpeg', false],
  ['jpeg', true],
  ['webp', true],
])("reads libtiff's %s (tiles: %s)", async (compression, tile) => {
  const picture = flat(32, 32, { r: 200, g: 60, b: 20 }).extend({ right: 48, bottom: 16, background: '#1478dc' });
  const image = await read(await picture.tiff({ compression, tile, tileWidth: 32, tileHeight: 32 }).toBuffer());
  expect(image).toMatchObject({ width: 80, height: 48, bands: 3 });
  const pixel = (x, y) => image.samples.slice(3 * (80 * y + x)).slice(0, 3);
  expect([...pixel(8, 8), ...pixel(68, 36)]).toEqual(near([200, 60, 20, 20, 120, 220]));
});

test('reads JPEG planes, of which one is left out', async () => {
  const plane = (background) => flat(8, 8, background).toColourspace('b-w').jpeg().toBuffer();
  const blocks = [await plane('#202020'), [], await plane('#c8c8c8')];
  const image = await readPages({ width: 8, height: 8, bands: 3, planar: true, compression: 7, blocks });
  expect(image.samples.slice(-3)).toEqual(near([32, 0, 200]));
});

test('reads a last JPEG strip that is as tall as the others', async () => {
  const strip = (background) => flat(8, 8, background).toColourspace('b-w').jpeg().toBuffer();
  const blocks = [await strip('#202020'), await strip('#c8c8c8')];
  const { samples } = await readPages({ width: 8, height: 11, rowsPerStrip: 8, compression: 7, blocks });
  expect([samples[0], samples.at(-1)]).toEqual(near([32, 200]));
});

test('reads a fax', async () => {
  const picture = flat(3, 1, 'white').extend({ right: 2, background: 'black' }).toColourspace('b-w');
  const file = await picture.tiff({ compression: 'ccittfax4', bitdepth: 1, predictor: 'none' }).toBuffer();
  expect(await read(file)).toMatchObject({ samples: [1, 1, 1, 0, 0], fullScale: 1 });
});
