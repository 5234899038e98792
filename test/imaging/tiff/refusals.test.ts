import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { ImageError } from '../../../src/imaging/errors.ts';
import { viewOf } from '../../../src/imaging/image.ts';
import { decode, readHeader } from '../../../src/imaging/tiff/read.ts';
import { encodeTiff } from '../../../src/imaging/tiff/write.ts';
import { tiffOf } from './writer.ts';

const samples = Array.from({ length: 72 }, (_, at) => (at * at) % 251);
const page = { width: 6, height: 4, bands: 3, samples, rowsPerStrip: 2 };
const band = { width: 9, height: 8, samples };
const changed = (tags, more = {}) => tiffOf([{ ...page, ...more, tags }]);

const outcome = (bytes) =>
  decode({ name: 'a.tif', bytes }).then(
    () => 'an image',
    (error) => (error instanceof ImageError ? error.code : Promise.reject(error)),
  );

const picture = sharp(Buffer.from(samples), { raw: { width: 6, height: 4, channels: 3 } });
const good = {
  'with its tags first': encodeTiff({ ...page, data: Uint8Array.from(samples), wavelengths: [450, 550, 650] }),
  'planar LZW': changed({}, { bits: 16, planar: true, compression: 5, predictor: 2 }),
  'PackBits tiles': changed({ GDAL_NODATA: '0', ExtraSamples: [0, 2] }, { bits: 12, tile: [4, 4], compression: 32773 }),
  'BigTIFF pages': tiffOf([band, band], { bigTiff: true, bigEndian: true }),
  JPEG: await picture.tiff({ compression: 'jpeg' }).toBuffer(),
};

test.each(Object.entries(good))('a file %s, cut at any byte, is truncated', async (_, bytes) => {
  expect(await outcome(bytes)).toBe('an image');
  const outcomes = new Set();
  for (let length = 4; length < bytes.length; length++) outcomes.add(await outcome(bytes.subarray(0, length)));
  expect([...outcomes]).toEqual(['truncated']);
});

test.each([4, 8])('a file that is zeros from byte %i on is truncated', async (start) => {
  expect(await outcome(changed({}).fill(0, start))).toBe('truncated');
});

test('a header that claims 100,000 × 100,000 pixels is refused from its tags alone', async () => {
  const bytes = changed({ ImageWidth: [100_000], ImageLength: [100_000] });
  await expect(readHeader(viewOf({ name: 'a.tif', bytes }))).rejects.toMatchObject({ code: 'too-large' });
});

function looped() {
  const bytes = changed({});
  bytes.copy(bytes, bytes.length - 4, 4, 8);
  return bytes;
}

test.each([
  ['more rows than its strips', changed({ ImageLength: [6] }), 'corrupt', 'calls for 3 strips, but it lists 2'],
  ['fewer rows than its strips', changed({ ImageLength: [2] }), 'corrupt', 'calls for 1 strips, but it lists 2'],
  ['pages in a loop', looped(), 'corrupt', 'loop'],
  ['no width', changed({ ImageWidth: [0] }), 'corrupt', '0 × 4 × 3'],
  ['no palette', tiffOf([{ ...band, tags: { PhotometricInterpretation: [3] } }]), 'corrupt', 'palette of 0 colours'],
  ['huge tiles', changed({ TileWidth: [2 ** 30] }, { tile: [16, 16] }), 'too-large', 'tiles'],
  ['complex samples', changed({ SampleFormat: [6, 6, 6] }), 'unsupported', 'complex'],
  ['bands of different depths', changed({ BitsPerSample: [5, 6, 5] }), 'unsupported', 'different sample types'],
  ['pages of different depths', tiffOf([band, { ...band, bits: 16 }]), 'unsupported', 'different sample types'],
  ['pages of nearly one size', tiffOf([band, { ...band, width: 8 }]), 'unsupported', '9 × 8 and of 8 × 8'],
  ['LERC', changed({ Compression: [34887] }), 'unsupported', 'LERC'],
  ['CIELAB', changed({ PhotometricInterpretation: [8] }), 'unsupported', 'CIELAB'],
  ['plain YCbCr', changed({ PhotometricInterpretation: [6] }), 'unsupported', 'YCbCr'],
  ["a camera's raw data", changed({ DNGVersion: [1, 4, 0, 0] }), 'unsupported', 'raw'],
  ['fewer pages than ImageJ wrote', changed({ ImageDescription: 'ImageJ=1.54\nimages=3\n' }), 'truncated', '3 pages'],
])('a file with %s is refused with the cause', async (_, bytes, code, cause) => {
  await expect(decode({ name: 'a.tif', bytes })).rejects.toMatchObject({
    code,
    message: expect.stringContaining(cause),
  });
});

test.each([1, 5, 8, 32773])('a width that disagrees with the data is refused (compression %i)', async (compression) => {
  for (const width of [4, 7]) expect(await outcome(changed({ ImageWidth: [width] }, { compression }))).toBe('corrupt');
});

test.each([
  [[8, 9, 3], '', 'unsupported'],
  [[33, 33, 34], '', 'unsupported'],
  [[48, 64, 31], '', 'unsupported'],
  [[31, 48, 64], '', 'an image'],
  [[3, 4, 5], ', "axes": "YXC"', 'unsupported'],
  [[8, 9, 3], ', "axes": "CYX"', 'an image'],
  [[9, 4, 5], '', 'an image'],
])("tifffile's array of %j%s, a page for each first index, is %s", async (shape, axes, expected) => {
  const [count, height, width] = shape;
  const tags = { ImageDescription: `{"shape": [${shape.join(', ')}]${axes}}` };
  const pages = Array.from({ length: count }, () => ({ width, height, blocks: [Buffer.alloc(width * height)], tags }));
  expect(await outcome(tiffOf(pages))).toBe(expected);
});

test('a failed read is not blamed on the file', async () => {
  const failure = new Error('connection reset');
  await expect(readHeader({ name: 'a.tif', size: 100, read: () => Promise.reject(failure) })).rejects.toBe(failure);
});

test('any damage gives an image or a refusal', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(16), fc.nat(255))), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...Object.values(good)), edits, async (file, changes) => {
    const bytes = Buffer.from(file);
    for (const [at, value] of changes) bytes[at % bytes.length] = value;
    expect(['an image', 'truncated', 'corrupt', 'unsupported', 'too-large']).toContain(await outcome(bytes));
  });
  await fc.assert(property, { numRuns: 1500 });
});
