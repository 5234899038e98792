import fc from 'fast-check';
import { expect, test } from 'vitest';
import { calibrate } from '../../src/imaging/calibration/calibrate.ts';
import { marksOnFrame, optionsOf, prepareImage } from '../../src/pipeline/prepare.ts';
import { recipeOf } from '../../src/pipeline/recipe.ts';
import { ramp } from './writers.ts';

const range = (count) => Array.from({ length: count }, (_, index) => index);

test('a block is the mean of its valid pixels, and is valid where they are at least half', () => {
  const cases = fc.record({
    Type: fc.constantFrom(Uint8Array, Uint16Array, Int16Array, Uint32Array, Float32Array, Float64Array),
    bands: fc.integer({ min: 1, max: 9 }),
    bin: fc.integer({ min: 2, max: 5 }),
    width: fc.integer({ min: 5, max: 23 }),
    height: fc.integer({ min: 5, max: 11 }),
    gap: fc.constantFrom('none', 'valid', 'nodata', 'NaN'),
    noise: fc.array(fc.integer({ min: 1, max: 255 }), { minLength: 97, maxLength: 97 }),
  });
  fc.assert(
    fc.property(cases, ({ Type, bands, bin, width, height, gap, noise }) => {
      const isFloat = Type.name.startsWith('Float');
      fc.pre(gap !== 'NaN' || isFloat);
      const isGap = (pixel) => gap !== 'none' && pixel > 0 && noise[pixel % 97] % 3 === 0;
      const inGap = { nodata: 0, NaN: Number.NaN }[gap];
      const scale = Type === Uint16Array ? 257 : 1;
      const data = Type.from(
        range(width * height * bands),
        (at) => (isGap(Math.floor(at / bands)) ? inGap : undefined) ?? scale * noise[(7 * at) % 97],
      );
      const valid =
        gap === 'valid' ? Uint8Array.from(range(width * height), (pixel) => (isGap(pixel) ? 0 : 255)) : undefined;
      const result = calibrate(
        { width, height, bands, data, valid, nodata: gap === 'nodata' ? 0 : undefined },
        { bin },
      );
      expect(result).toMatchObject({
        width: Math.floor(width / bin),
        height: Math.floor(height / bin),
        data: expect.any(Type),
      });
      const means = range(result.width * result.height).map((block) => {
        const corner = bin * (Math.floor(block / result.width) * width + (block % result.width));
        const pixels = range(bin * bin)
          .map((at) => corner + Math.floor(at / bin) * width + (at % bin))
          .filter((pixel) => !isGap(pixel));
        const meanOf = (band) => pixels.reduce((sum, pixel) => sum + data[pixel * bands + band], 0) / pixels.length;
        return 2 * pixels.length < bin * bin
          ? undefined
          : Type.from(range(bands).map(meanOf), isFloat ? Number : Math.round);
      });
      expect(
        means.map((_, block) =>
          result.valid?.[block] === 0 ? undefined : result.data.slice(block * bands, (block + 1) * bands),
        ),
      ).toEqual(means);
    }),
    { numRuns: 300 },
  );
});

test('the crop, the mask, the marks and the references are of the input, and come before the bin', () => {
  const flat = (values) => ({ width: 6, height: 2, bands: 1, data: Uint8Array.from([...values, ...values]) });
  const recipe = { ...recipeOf({}), crop: { x: 1, y: 0, width: 5, height: 2 }, bin: 2 };
  const attached = { white: flat([80, 80, 40, 80, 80, 80]), mask: flat([1, 1, 1, 0, 0, 1]) };
  const image = prepareImage(flat([9, 20, 30, 9, 9, 9]), recipe, attached);
  expect(image).toMatchObject({ width: 2, height: 1, valid: Uint8Array.of(1, 0), calibration: 'white' });
  expect(image.data[0]).toBe(0.5);
  const marks = { ...flat([]), data: Uint8Array.of(0, 9, 9, 9, 0, 0, 0, 0, 0, 0, 0, 0) };
  expect([...marksOnFrame(marks, marks, recipe)]).toEqual([1, 0]);
  expect([...marksOnFrame(marks, marks, recipe, 0)]).toEqual([1, 1]);
});

test('preparing an image again changes nothing, and another crop is refused', () => {
  const recipe = { ...recipeOf({ bands: '5,2-3', crop: { x: 1, y: 0, width: 8, height: 4 } }), bin: 2 };
  const once = prepareImage(ramp(9, 5, 5), recipe);
  expect(once).toMatchObject({ width: 4, height: 2, sourceBands: [5, 2, 3] });
  expect(prepareImage(once, recipe)).toEqual(once);
  expect(prepareImage(once, { ...recipe, bands: '3' }).sourceBands).toEqual([3]);
  expect(() => prepareImage(once, { ...recipe, bin: 4 })).toThrow('Read it whole');
  expect(() => calibrate(ramp(9, 5, 1), { bin: 6 })).toThrow('from 1 to 5');
});

test('a binned pixel lies where its block lay, and slopes stay as steep', () => {
  const place = (georeferencing) =>
    calibrate({ ...ramp(9, 9, 1), georeferencing }, { crop: { x: 1, y: 2, width: 8, height: 4 }, bin: 4 })
      .georeferencing;
  const tied = { ModelPixelScale: [10, 20, 0], ModelTiepoint: [0, 0, 0, 500, 900, 0] };
  expect(place(tied)).toEqual({ ModelPixelScale: [40, 80, 0], ModelTiepoint: [-0.25, -0.5, 0, 500, 900, 0] });
  // Where the tags count from pixels' centres, the first block's is at 2.5, 3.5.
  const byCentre = {
    GeoKeyDirectory: [1, 1, 0, 1, 1025, 0, 1, 2],
    ModelTransformation: [10, 1, 0, 500, 2, -20, 0, 900],
  };
  expect(place(byCentre).ModelTransformation).toEqual([40, 4, 0, 528.5, 8, -80, 0, 835]);
  expect(place({ RPCCoefficient: [0, 0, 7.5, 10.5, 1, 1, 1, 8, 16] }).RPCCoefficient).toEqual([
    0, 0, 1, 2, 1, 1, 1, 2, 4,
  ]);
  expect(optionsOf({ parameters: { pixelPitch: 0.5, focalLength: 500 }, bin: 4 })).toMatchObject({
    pixelPitch: 2,
    focalLength: 125,
  });
});
