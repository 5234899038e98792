import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readImage } from '../../src/library/read.ts';
import { segment } from '../../src/segmentation/index.ts';
import { dataPath, hasData } from '../support/data.ts';
import { against } from '../support/measures.ts';
import { bell, paint, randomFrom } from '../support/scenes.ts';

const methods = ['inspection', 'perceptual', 'ward'];
const [width, height] = [96, 80];
const isNear = (x, y, centreX, centreY, radius) => (x - centreX) ** 2 + (y - centreY) ** 2 < radius ** 2;
const isDefect = (x, y) => isNear(x, y, 55, 35, 5);
const defect = paint(width, height, 1, (x, y) => Number(isDefect(x, y))).data;

/** Reflectance: a disc with a dark spot, on a dark belt. */
function disc(bands, seed) {
  const random = randomFrom(seed);
  const shade = (x, y) => (isDefect(x, y) ? 0.25 : isNear(x, y, 48, 40, 28) ? 0.7 : 0.1);
  return paint(
    width,
    height,
    bands,
    (x, y, band) => shade(x, y) * (1 - band / 40) + 0.004 * bell(random),
    Float64Array,
  );
}

const converted = (image, convert, Type = Float32Array) => ({ ...image, data: Type.from(image.data, convert) });

function withBand({ bands, data }, place, value) {
  const valueAt = (x, y, band) =>
    band === place ? value : data[(y * width + x) * bands + band - Number(band > place)];
  return paint(width, height, bands + 1, valueAt, data.constructor);
}

async function expectDefect(image, options) {
  const result = await segment(image, options);
  expect(result).toMatchObject({ regionCount: 3, status: 'accepted' });
  expect(against(defect, result)).toMatchObject({ isolated: true, marked: options.method === 'inspection' });
  return result;
}

describe.each(methods)('%s finds the same defect', (method) => {
  const bandCount = fc.constantFrom(1, 3, 8);
  const holds = (property) => fc.assert(property, { numRuns: 20, seed: 13 });

  test('among a few wild samples, whether the scale is declared or not', () => {
    const glint = fc.record({
      x: fc.nat(width - 3),
      y: fc.nat(10),
      side: fc.constantFrom(1, 2, 3),
      value: fc.constantFrom(2.1, 3, 900, -900, 3e38),
    });
    return holds(
      fc.asyncProperty(
        bandCount,
        fc.nat(),
        glint,
        fc.constantFrom(1, undefined),
        async (bands, seed, { x, y, side, value }, fullScale) => {
          const image = converted(disc(bands, seed), (sample) => sample);
          const clean = await segment(image, { method });
          for (let row = y; row < y + side; row++)
            image.data.fill(value, (row * width + x) * bands, (row * width + x + side) * bands);
          image.data[(40 * width + 30) * bands] = value;
          const result = await expectDefect(image, { method, fullScale });
          expect(result).toMatchObject({ fullScale: 1, offset: 0, wildSamples: side * side * bands + 1 });
          expect(result.S).toBeCloseTo(clean.S, 2);
        },
      ),
    );
  });

  test('in any unit and at any offset, with means in that unit', () => {
    const unit = fc.integer({ min: -60, max: 60 }).map((tenths) => 10 ** (tenths / 10));
    const offset = fc.constantFrom(0, 3, 30, 1000, -5, -400);
    return fc.assert(
      fc.asyncProperty(bandCount, fc.nat(), unit, offset, async (bands, seed, unit, offset) => {
        const Type = unit >= 1000 ? Int32Array : Float32Array;
        const image = converted(
          disc(bands, seed),
          (sample) => (sample + offset) * unit,
          unit * offset > 1e9 ? Float64Array : Type,
        );
        const { regions } = await expectDefect(image, { method });
        expect(regions[1].mean[0] / unit - offset).toBeCloseTo(0.7, 2);
      }),
      { numRuns: 60, seed: 13 },
    );
  });

  test.each([0, 0.5, 65535, -9999, Number.NaN])('beside a dead band of %d, whose mean stays that', (value) =>
    fc.assert(
      fc.asyncProperty(bandCount, fc.nat(), fc.constantFrom(0, 300), async (bands, seed, offset) => {
        const place = seed % (bands + 1);
        const image = withBand(
          converted(disc(bands, seed), (sample) => sample + offset),
          place,
          value,
        );
        const { regions } = await expectDefect(image, { method });
        expect(regions.map(({ mean }) => mean[place])).toEqual([value, value, value]);
      }),
      { numRuns: 6, seed: 13 },
    ),
  );

  test('beside a band of nodata, and in counts of a thermal camera with a dead pixel', async () => {
    const counts = converted(disc(1, 1), (sample) => 6700 + 500 * sample, Uint16Array);
    await expectDefect(withBand(counts, 1, 65535), { method, nodata: 65535 });
    counts.data[500] = 0;
    const { fullScale } = await expectDefect(counts, { method });
    await expectDefect(counts, { method, fullScale });
  });
});

test('a glint as large as a thing is a region with its true mean, and hides nothing', async () => {
  const image = converted(disc(3, 1), (sample, at) =>
    isNear(Math.floor(at / 3) % width, Math.floor(at / 3 / width), 8, 8, 3) ? 900 : sample,
  );
  const result = await segment(image);
  expect(result).toMatchObject({ fullScale: 1, wildSamples: 0 });
  expect(against(defect, result).marked).toBe(true);
  expect(result.regions[result.labels[8 * width + 8] - 1].mean[0]).toBeCloseTo(900, 1);
});

test.each([1, 4, 30])(
  "an empty belt with noise of %i counts keeps its camera's scale, and is one region",
  async (noise) => {
    const random = randomFrom(noise);
    const belt = paint(width, height, 3, (_x, _y, band) => 300 + 40 * band + noise * bell(random), Uint16Array);
    belt.data[999] = 65535;
    expect(await segment(belt)).toMatchObject({ fullScale: 4095, offset: 0, regionCount: 1 });
  },
);

describe.skipIf(!hasData)('reported frames', () => {
  const outliers = ['clean', 'outlier3', 'outlier900'].map((name) => `one-outlier/${name}.npy`);
  const temperatures = ['celsius', 'kelvin', 'centikelvin'].map((name) => `thermal-offset/${name}.tif`);

  test.each([...outliers, ...temperatures])(
    '%s has three regions by every method, and one is salient',
    async (name) => {
      const image = await readImage(dataPath('reports', name));
      for (const method of methods) {
        expect(await segment(image, { method }), method).toMatchObject({
          regionCount: 3,
          salientCount: Number(method === 'inspection'),
        });
      }
    },
  );
});
