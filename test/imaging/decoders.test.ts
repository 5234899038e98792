import { describe, expect, test } from 'vitest';
import { customaryBandAxisOf } from '../../src/imaging/axes.ts';
import { grid, paint } from '../support/scenes.ts';
import { bmpOf, colourBmpOf, enviOf, npyOf, plain, pngOf, pnmOf, ramp, read, refusal, sharpOf } from './writers.ts';

const readOne = (bytes: string | Uint8Array) => read({ a: bytes });
const causeOf = async (bytes: string | Uint8Array) => (await refusal({ a: bytes })).message;

describe('PNG, JPEG and WebP', () => {
  test.each([Uint8Array, Uint16Array])('keep every bit of a PNG, and make alpha the valid pixels: %o', async (Type) => {
    const valueAt = (x, y, band) => 40_503 * (1 + x + 3 * y + 7 * band);
    for (const bands of [1, 3]) {
      const image = paint(3, 2, bands, valueAt, Type);
      const withAlpha = (alphaAt) =>
        paint(3, 2, bands + 1, (x, y, band) => (band < bands ? valueAt(x, y, band) : alphaAt(x)), Type);
      expect(await readOne(pngOf(image))).toEqual(plain(image));
      expect(await readOne(pngOf(withAlpha(() => 1)))).toEqual(plain(image));
      expect(await readOne(pngOf(withAlpha((x) => x)))).toEqual({ ...plain(image), valid: [0, 1, 1, 0, 1, 1] });
    }
  });

  test('expand a palette, to one band where it is grey, and honour a transparent colour', async () => {
    const indices = grid([[1, 0]]);
    expect(await readOne(pngOf(indices, { PLTE: [1, 2, 3, 4, 5, 6] }))).toMatchObject({
      bands: 3,
      data: [4, 5, 6, 1, 2, 3],
    });
    expect(await readOne(pngOf(indices, { PLTE: [9, 9, 9, 4, 4, 4] }))).toMatchObject({ bands: 1, data: [4, 9] });
    expect(await readOne(pngOf(indices, { tRNS: [0, 1] }))).toMatchObject({ data: [1, 0], valid: [0, 1] });
  });

  test('take the full scale from the significant bits, whether or not the samples were shifted', async () => {
    const scaleOf = async (...samples) =>
      (await readOne(pngOf(grid([samples], Uint16Array), { sBIT: [10] }))).fullScale;
    expect([await scaleOf(1000, 3), await scaleOf(64, 128), await scaleOf(3, 65_535)]).toEqual([1023, 65_535, 65_535]);
  });

  test.each(['png', 'jpeg', 'webp'] as const)('turn a %s as a viewer does', async (format) => {
    const stored = paint(16, 8, 3, (x) => (x < 8 ? 0 : 255));
    const bytes = await sharpOf(stored).withMetadata({ orientation: 6 })[format]({ lossless: true }).toBuffer();
    const { data, ...shape } = await readOne(bytes);
    expect(shape).toEqual({ width: 8, height: 16, bands: 3 });
    expect(data.map((value) => Number(value) > 127)).toEqual(data.map((_, at) => at >= data.length / 2));
  });

  test('give one band for a grey JPEG, and RGB for inks', async () => {
    const orange = sharpOf(paint(8, 8, 3, (_x, _y, band) => [230, 120, 30][band]));
    expect((await readOne(await orange.clone().toColourspace('b-w').jpeg().toBuffer())).bands).toBe(1);
    const { bands, data } = await readOne(await orange.toColourspace('cmyk').jpeg().toBuffer());
    expect([bands, ...data.slice(0, 3).map((value) => Math.floor(Number(value) / 86))]).toEqual([3, 2, 1, 0]);
  });

  test('refuse an animation', async () => {
    expect(await causeOf(pngOf(grid([[1]]), { acTL: [0, 0, 0, 2, 0, 0, 0, 0] }))).toMatch(/animation/);
  });
});

describe('BMP', () => {
  const greys = [0, 0x111111, 0x222222, 0x333333];

  test('reads padded rows from the bottom or the top', async () => {
    for (const image of [1, 2, 3, 4].map((width) => ramp(width, 3, 3))) {
      for (const topDown of [false, true]) expect(await readOne(colourBmpOf(image, { topDown }))).toEqual(plain(image));
    }
  });

  test.each([
    [1, 0b1010_0000, [17, 0, 17]],
    [2, 0b1101_1000, [51, 17, 34]],
    [4, 0x32, [51, 34, 0]],
  ])('reads a palette of %i bits', async (bits, byte, data) => {
    const bytes = bmpOf({ width: 3, height: 1, bits, palette: greys.slice(0, 2 ** bits), pixels: [byte, 0, 0, 0] });
    expect(await readOne(bytes)).toMatchObject({ bands: 1, data });
  });

  test("reads OS/2's header", async () => {
    const bytes = [
      66, 77, 36, 0, 0, 0, 0, 0, 0, 0, 32, 0, 0, 0, 12, 0, 0, 0, 2, 0, 1, 0, 1, 0, 1, 0, 1, 2, 3, 4, 5, 6, 0x80, 0, 0,
      0,
    ];
    expect((await readOne(Buffer.from(bytes))).data).toEqual([6, 5, 4, 3, 2, 1]);
  });

  test.each([
    [8, 1, [0, 3, 1, 2, 3, 0, 2, 1, 0, 0, 0, 2, 2, 0, 2, 3, 0, 1], [0, 0, 3, 3, 0, 1, 2, 3, 1, 1]],
    [4, 2, [0, 5, 0x12, 0x31, 0x20, 0, 0, 0, 5, 0x31, 0, 1], [3, 1, 3, 1, 3, 1, 2, 3, 1, 2]],
  ])('expands runs of %i bits', async (bits, compression, pixels, indices) => {
    const { data } = await readOne(bmpOf({ width: 5, height: 2, bits, compression, palette: greys, pixels }));
    expect(data).toEqual(indices.map((index) => 17 * index));
  });

  test('reads channels by their masks, and alpha only where it is declared and used', async () => {
    const two = (bits, pixels, more = {}) => readOne(bmpOf({ width: 2, height: 1, bits, pixels, ...more }));
    const alpha = { compression: 3, infoSize: 124, masks: [0xff0000, 0xff00, 0xff, 0xff000000] };
    const image = { width: 2, height: 1, bands: 3, data: [3, 2, 1, 6, 5, 4] };
    expect(await two(32, [1, 2, 3, 0, 4, 5, 6, 9], { infoSize: 108 })).toEqual(image);
    expect(await two(32, [1, 2, 3, 0, 4, 5, 6, 9], alpha)).toEqual({ ...image, valid: [0, 1] });
    expect(await two(32, [1, 2, 3, 0, 4, 5, 6, 0], alpha)).toEqual(image);
    expect((await two(16, [0x1f, 0, 0, 0x7c])).data).toEqual([0, 0, 255, 255, 0, 0]);
    const fiveSixFive = { compression: 3, masks: [0xf800, 0x7e0, 0x1f] };
    expect((await two(16, [0xe0, 7, 0, 0x80], fiveSixFive)).data).toEqual([0, 255, 0, 132, 0, 0]);
  });

  test('refuses a colour past the palette and a run past the row', async () => {
    const small = { width: 1, height: 1, bits: 8, palette: greys };
    expect(await causeOf(bmpOf({ ...small, pixels: [4, 0, 0, 0] }))).toMatch(/colour 4 of a palette of 4/);
    expect(await causeOf(bmpOf({ ...small, compression: 1, pixels: [99, 1, 0, 1] }))).toMatch(/passes the end/);
  });
});

describe('PNM', () => {
  test('reads text and binary, grey and colour, and gives a maximum value as the full scale', async () => {
    for (const image of [ramp(3, 2, 1), ramp(3, 2, 3), ramp(3, 2, 1, Uint16Array), ramp(3, 2, 3, Uint16Array)]) {
      for (const text of [false, true]) expect(await readOne(pnmOf(image, { text }))).toEqual(plain(image));
    }
    expect((await readOne(pnmOf(ramp(3, 2, 1, Uint16Array), { largest: 1023 }))).fullScale).toBe(1023);
  });

  test.each([
    ['P1 3 2 110\n0 0 1', [0, 0, 1, 1, 1, 0]],
    ['P4 3 2\n\x40\x20', [1, 0, 1, 1, 1, 0]],
    ['P5 2 1 255\n\n\n', [10, 10]],
    ['P5\r\n2 1\r\n255\r\nAB', [65, 66]],
    ['P2 2#wide\n1 9 # a row\n 4\t5', [4, 5]],
  ])('reads %j', async (text, data) => expect((await readOne(text)).data).toEqual(data));

  test.each([
    ['P2 1 1 9 10', /over its maximum/],
    ['P5 1 1 9\nA', /over its maximum/],
    ['P2 1 1 9 1 2', /more than the 1 samples/],
    ['P5 1 1 255\nAB', /describes one image/],
    ['P2 1 1 9 -1', /whole number/],
  ])('refuses %j', async (text, cause) => expect(await causeOf(text)).toMatch(cause));
});

describe('NumPy', () => {
  test('reads both byte orders and both orders of the axes', async () => {
    for (const image of [Int8Array, Uint16Array, Float32Array, BigInt64Array].map((Type) => ramp(4, 3, 5, Type))) {
      for (const options of [
        {},
        { bigEndian: true, version: 2 },
        { fortran: true },
        { fortran: true, bigEndian: true },
      ]) {
        expect(await readOne(npyOf(image, options))).toEqual(plain(image));
      }
    }
  });

  test.each([false, true])('reads bands that come first, with Fortran order %s', async (fortran) => {
    const image = ramp(24, 18, 3, Uint16Array);
    expect(await readOne(npyOf(image, { bandsFirst: true, fortran }))).toEqual(plain(image));
  });

  test.each([
    ['last', '480,640,3 3,4,5 480,640,66 145,145,200 610,340,103 512,217,204 96,100,64 96,100,224 1000,640,224'],
    ['last', '120,160,224 48,64,66 20,30,66 12,16,31 31,43,580'],
    ['first', '3,32,48 3,480,640 1,480,640 66,480,640 66,640,480 66,512,512 31,240,320 224,480,640 224,256,256'],
    [undefined, '224,100,100 100,640,224 10,640,224 1000,224,640 224,256,320 224,256,1024'],
  ])('finds the bands %s', (axis, shapes) => {
    const others = shapes.split(' ').filter((shape) => customaryBandAxisOf(...JSON.parse(`[${shape}]`)) !== axis);
    expect(others).toEqual([]);
  });

  test('reads booleans, half floats and two axes', async () => {
    expect(await readOne(npyOf(grid([[1, 0]]), { descr: '|b1', shape: '1, 2' }))).toMatchObject({
      data: [1, 0],
      fullScale: 1,
    });
    expect((await readOne(npyOf(grid([[0x3e00, 0xc000]], Uint16Array), { descr: '<f2' }))).data).toEqual([1.5, -2]);
  });

  test.each([
    [{ descr: '<c8' }, /"<c8"/],
    [{ descr: '|O' }, /"\|O"/],
    [{ shape: '1,' }, /shape \(1\)/],
    [{ shape: '100, 640, 224' }, /\(100, 640, 224\), which does not show which axis holds the bands. Save it as/],
  ])('refuses %j', async (options, cause) => expect(await causeOf(npyOf(grid([[1]]), options))).toMatch(cause));
});

describe('a stack', () => {
  test('joins bands, wavelengths, bad bands and valid pixels', async () => {
    const band = (name, value, extra) => enviOf(grid([[value, value + 1]]), { name, extra });
    const files = { ...band('a', 1, 'wavelength = {500}'), ...band('b', 5, 'wavelength = {600}\nbbl = {0}') };
    expect(await read(files)).toMatchObject({ bands: 2, data: [1, 5, 2, 6], wavelengths: [500, 600], badBands: [1] });
    const mixed = { a: pngOf(ramp(2, 1, 3)), b: pngOf(grid([[8, 9]]), { tRNS: [0, 9] }) };
    expect(await read(mixed)).toMatchObject({ bands: 4, data: [1, 2, 3, 8, 4, 5, 6, 9], valid: [1, 0] });
  });

  test('refuses files that are unlike, or too large together', async () => {
    const a = pngOf(ramp(2, 1, 1));
    expect((await refusal({ a, b: pngOf(ramp(1, 2, 1)) })).message).toMatch(/b is 1 × 2 \(uint8\), but a is 2 × 1/);
    expect((await refusal({ a, b: pngOf(ramp(2, 1, 1, Uint16Array)) })).code).toBe('mismatch');
    const large = Array.from({ length: 30 }, (_, index) => [`band${index}`, 'P5 10000 10000 255\n']);
    expect((await refusal(Object.fromEntries(large))).code).toBe('too-large');
  });
});
