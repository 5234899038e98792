import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { demosaic, mosaicNote } from '../../src/imaging/calibration/bayer.ts';
import { bayerPatterns } from '../../src/imaging/calibration/selection.ts';
import { calibrate, readImage } from '../../src/library/read.ts';
import { prepareImage } from '../../src/pipeline/prepare.ts';
import { recipeOf } from '../../src/pipeline/recipe.ts';
import { dataPath, hasData } from '../support/data.ts';

function imageOf(width, height, bands, Type, valueAt) {
  const sampleAt = (_, at) => valueAt(Math.floor(at / bands) % width, Math.floor(at / bands / width), at % bands);
  return { width, height, bands, data: Type.from({ length: width * height * bands }, sampleAt) };
}

const bandAt = (pattern, x, y) => 'RGB'.indexOf(pattern[(x % 2) + 2 * (y % 2)]);
const mosaicOf = ({ width, height, data }, pattern) =>
  imageOf(width, height, 1, data.constructor, (x, y) => data[3 * (y * width + x) + bandAt(pattern, x, y)]);

test('a flat colour comes back whole, and a ramp away from the edge, in every pattern, size and type', () => {
  const side = fc.integer({ min: 3, max: 70 });
  const types = fc.constantFrom(Uint8Array, Uint16Array, Int16Array, Float32Array);
  const comesBack = (width, height, pattern, Type, slope) => {
    const picture = imageOf(width, height, 3, Type, (x, y, band) => [40, 20, 3][band] + slope * (x + 2 * y));
    const inner =
      slope && Math.min(width, height) > 4 ? { x: 2, y: 2, width: width - 4, height: height - 4 } : undefined;
    fc.pre(!slope || inner !== undefined);
    const found = calibrate(mosaicOf(picture, pattern), { bayer: pattern, crop: inner });
    expect([...found.data].join()).toBe([...calibrate(picture, { crop: inner }).data].join());
  };
  fc.assert(fc.property(side, side, fc.constantFrom(...bayerPatterns), types, fc.constantFrom(0, 1), comesBack), {
    numRuns: 60,
  });
});

test('samples stay within the full scale at a hard edge', () => {
  const edge = { ...imageOf(8, 8, 1, Uint16Array, (x) => (x < 4 ? 0 : 4095)), fullScale: 4095 };
  expect(Math.max(...demosaic(edge, 'RGGB').data)).toBe(4095);
});

test('references are mosaics too, and a frame is demosaiced only once', () => {
  const flat = (colour) =>
    mosaicOf(
      imageOf(6, 4, 3, Uint8Array, (_x, _y, band) => colour[band]),
      'GBRG',
    );
  const recipe = recipeOf({ bayer: 'GBRG' });
  const once = prepareImage(flat([100, 50, 20]), recipe, { white: flat([200, 200, 160]) });
  expect([...prepareImage(once, recipe).data.subarray(0, 3)]).toEqual([0.5, 0.25, 0.125]);
});

test('a mosaic may be saved as three equal bands, but a colour picture is refused', () => {
  const picture = imageOf(4, 4, 3, Uint8Array, (_x, _y, band) => 50 * band);
  const tripled = imageOf(4, 4, 3, Uint8Array, (x, y) => 50 * bandAt('BGGR', x, y));
  expect(demosaic(tripled, 'BGGR').data).toEqual(picture.data);
  expect(() => demosaic(picture, 'BGGR')).toThrow(/Leave --bayer out/);
});

test.skipIf(!hasData).each(['lemons', 'bottles', 'cookies', 'coffee'])(
  'a mosaic of %s is noticed and restored, and a grey picture is not taken for one',
  async (line) => {
    const folder = dataPath('lines', line, 'teach/sound');
    for (const [index, name] of readdirSync(folder).slice(0, 4).entries()) {
      const [picture, pattern] = [await readImage(`${folder}/${name}`), bayerPatterns[index]];
      const mosaic = mosaicOf(picture, pattern);
      expect(mosaicNote(mosaic)).toContain(pattern);
      expect(mosaicNote(calibrate(picture, { bands: '2' }))).toBeUndefined();
      const { data } = demosaic(mosaic, pattern);
      const error = data.reduce((sum, sample, at) => sum + Math.abs(sample - picture.data[at]), 0) / data.length;
      expect(error).toBeLessThan(6);
    }
  },
);
