import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { decodeImage } from '../../src/imaging/decode.ts';
import { decodeBaseline } from '../../src/imaging/jpeg/read.ts';
import { encodeJpeg } from '../../src/imaging/jpeg/write.ts';
import { dataPath, hasData } from '../support/data.ts';
import { sharpOf } from './writers.ts';

/** Ramps of each colour, under noise of up to this many levels. */
function pictureOf(width, height, noise, bands = 3) {
  const sampleAt = (_, at) =>
    ((at % (width * bands)) * (1 + (at % bands)) + ((Math.imul(at * at, 0x9e3779b9) >>> 8) % (noise + 1))) & 255;
  return { width, height, bands, data: Uint8Array.from({ length: width * height * bands }, sampleAt) };
}

const bySharp = (bytes, bands = 3) =>
  sharp(bytes, { ignoreIcc: true })
    .toColourspace(bands === 1 ? 'b-w' : 'srgb')
    .raw()
    .toBuffer();
const side = fc.integer({ min: 5, max: 70 });
const noises = fc.constantFrom(0, 12, 255);

test('a baseline JPEG has just the samples that sharp gives, at any size, quality and sampling', async () => {
  const options = fc.record({
    quality: fc.integer({ min: 5, max: 100 }),
    chromaSubsampling: fc.constantFrom('4:2:0', '4:4:4'),
    optimiseCoding: fc.boolean(),
  });
  const isSame = async (width, height, noise, bands, given) => {
    const bytes = await sharpOf(pictureOf(width, height, noise, bands))
      .toColourspace(bands === 1 ? 'b-w' : 'srgb')
      .jpeg(given)
      .toBuffer();
    const found = decodeBaseline(bytes);
    // Under a quality of 25 some steps need 16 bits, which is not baseline.
    fc.pre(found !== undefined || given.quality >= 25);
    expect(Buffer.compare(found.data, await bySharp(bytes, bands))).toBe(0);
  };
  await fc.assert(
    fc.asyncProperty(side, fc.integer({ min: 1, max: 70 }), noises, fc.constantFrom(1, 3), options, isSame),
    { numRuns: 80 },
  );
});

test.each(['halved-across', 'restarts', 'grey-restarts'])('so has %s, which sharp does not write', async (name) => {
  const bytes = readFileSync(`test/imaging/fixtures/${name}.jpg`);
  const { data, bands } = decodeBaseline(bytes);
  expect(Buffer.compare(data, await bySharp(bytes, bands))).toBe(0);
});

test.skipIf(!hasData)('so have real pictures', async () => {
  const paths = globSync('{lines,conveyor}/**/*.jpg', { cwd: dataPath(), absolute: true }).sort();
  for (const bytes of paths.filter((_, at) => at % 100 === 0).map((path) => readFileSync(path))) {
    const { data, bands } = decodeBaseline(bytes);
    expect(Buffer.compare(data, await bySharp(bytes, bands))).toBe(0);
  }
});

test('a changed byte crashes nothing, and among the pixels is refused wherever sharp refuses it', async () => {
  const whole = readFileSync('test/imaging/fixtures/restarts.jpg');
  const scanStart = whole.indexOf('ffda', 'hex');
  const agrees = async (at, value) => {
    const bytes = Buffer.from(whole).fill(value, at, at + 1);
    const ours = await decodeImage([{ name: 'a.jpg', bytes }]).catch((error) => error);
    if (ours instanceof Error) expect(ours.name).toBe('ImageError');
    else if (at >= scanStart) expect((await bySharp(bytes)).length).toBe(ours.data.length);
  };
  await fc.assert(fc.asyncProperty(fc.integer({ min: 2, max: whole.length - 1 }), fc.nat(255), agrees), {
    numRuns: 200,
  });
});

test("a written JPEG is as near its picture as sharp's of that quality, and as small", async () => {
  const anySide = fc.integer({ min: 1, max: 70 });
  const isAsGood = async (width, height, noise) => {
    const picture = pictureOf(width, height, noise);
    const ours = encodeJpeg({ width, height, rgb: picture.data });
    const theirs = await sharpOf(picture)
      .jpeg({ quality: 85, chromaSubsampling: '4:4:4', optimiseCoding: false })
      .toBuffer();
    const errorOf = async (bytes) =>
      (await bySharp(bytes)).reduce((sum, sample, at) => sum + Math.abs(sample - picture.data[at]), 0) /
      picture.data.length;
    expect(await errorOf(ours)).toBeLessThan(1.1 * (await errorOf(theirs)) + 2);
    expect(ours.length).toBeLessThan(1.05 * theirs.length + 20);
  };
  await fc.assert(fc.asyncProperty(anySide, anySide, noises, isAsGood), { numRuns: 50 });
});

test('the hardest patterns overflow nothing', async () => {
  for (const period of [1, 2, 4, 8]) {
    const isLit = (at) =>
      (Math.floor((Math.floor(at / 3) % 16) / period) + Math.floor(at / 48 / period) + (at % 3 === 2 ? period : 0)) % 2;
    const rgb = Uint8Array.from({ length: 768 }, (_, at) => 255 * isLit(at));
    const back = await bySharp(encodeJpeg({ width: 16, height: 16, rgb }));
    expect(Math.max(...back.map((sample, at) => Math.abs(sample - rgb[at])))).toBeLessThan(30);
  }
});
