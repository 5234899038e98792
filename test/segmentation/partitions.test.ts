import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildHierarchy, segment } from '../../src/segmentation/index.ts';
import { parametersSchema } from '../../src/segmentation/parameters.ts';
import { criterionOf, faultsOf, regionsOf } from '../support/brute-force.ts';
import { cells, hardImages, paint, randomFrom, smoothCube, specks } from '../support/scenes.ts';

const methods = parametersSchema.shape.method.def.innerType.options;
const variants = [...methods.map((method) => ({ method })), { method: 'perceptual', merge: 'batch' }];

const side = fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 70 }));
const images = fc
  .tuple(
    side,
    side,
    fc.constantFrom(1, 2, 3, 4, 5, 19, 66),
    fc.nat(),
    fc.constantFrom('cells', 'cells', 'flat', 'noise'),
  )
  .map(([width, height, bands, seed, kind]) => {
    if (kind === 'cells') return cells(width, height, bands, { seed, noise: seed % 12 });
    const random = randomFrom(seed);
    return paint(width, height, bands, () => (kind === 'flat' ? seed % 256 : 255 * random()));
  });

/** Blocks and single pixels are invalid, so that there are often several separate parts. */
function maskFor({ width, height }, seed) {
  const random = randomFrom(seed);
  const share = random() * 0.5;
  return paint(
    width,
    height,
    1,
    (x, y) => Number(random() > share && x !== seed % 40 && (x >> 3) % 5 !== y >> 3),
    Uint8Array,
  ).data;
}

function expectCriterion(image, result, sigma = 10) {
  const expected = criterionOf(image, result.labels, { sigma, fullScale: result.fullScale });
  for (const name of ['Si', 'Se', 'S']) expect(Math.abs(result[name] - expected[name]), name).toBeLessThan(3e-5);
  expect(result.borsotti / expected.borsotti).toBeCloseTo(1, 3);
}

describe.each(variants)('%o', (options) => {
  test('every partition is connected, complete, consecutive and repeatable, with S as the formula has it', () =>
    fc.assert(
      fc.asyncProperty(images, fc.constantFrom(3, 10, 40), async (image, sigma) => {
        const result = await segment(image, { ...options, sigma });
        expect(faultsOf(result)).toEqual([]);
        expectCriterion(image, result, sigma);
        await segment(cells(40, 30, 7), options);
        expect((await segment(image, { ...options, sigma })).labels).toEqual(result.labels);
      }),
      { numRuns: 40 },
    ));

  test('invalid pixels get label 0, and what they hold changes nothing', () =>
    fc.assert(
      fc.asyncProperty(images, fc.nat(), async (image, seed) => {
        const mask = maskFor(image, seed);
        fc.pre(mask.includes(1));
        const spoilt = (value) => ({
          ...image,
          data: Float32Array.from(image.data, (sample, i) => (mask[Math.floor(i / image.bands)] ? sample : value)),
        });
        const masked = await segment(image, { ...options, mask });
        expect(faultsOf(masked, (pixel) => mask[pixel] === 1)).toEqual([]);
        expectCriterion(image, masked);
        const others = [
          spoilt(Number.NaN),
          spoilt(-Infinity),
          { ...spoilt(-9999), nodata: -9999 },
          { ...spoilt(1e9), valid: mask },
        ];
        for (const other of others) {
          const { labels, S } = await segment(other, { ...options, fullScale: 255 });
          expect({ labels, S }).toEqual({ labels: masked.labels, S: masked.S });
        }
      }),
      { numRuns: 25 },
    ));

  test('gives exactly the regions asked for, and one tree gives the same as fresh runs', () =>
    fc.assert(
      fc.asyncProperty(images, fc.integer({ min: 1, max: 60 }), async (image, regions) => {
        const tree = await buildHierarchy(image, options);
        for (const cut of [{ regions }, { sigma: 25 }, {}]) {
          const [fromTree, fresh] = [await tree.cut(cut), await segment(image, { ...options, ...cut })];
          expect({ ...fromTree, timingsMs: 0 }).toEqual({ ...fresh, timingsMs: 0 });
          expect(faultsOf(fresh)).toEqual([]);
          if (cut.regions) expect(fresh.regionCount).toBe(Math.min(regions, tree.startCount));
        }
      }),
      { numRuns: 12 },
    ));

  test('separate valid parts stay separate regions, however few are asked for', async () => {
    const mask = paint(41, 20, 1, (x) => Number(x % 14 !== 13), Uint8Array).data;
    const { regions } = await segment(cells(41, 20, 3), { ...options, mask, regions: 1 });
    expect(regions.map(({ area, neighbours }) => [area, neighbours])).toEqual(
      Array.from({ length: 3 }, () => [260, []]),
    );
  });

  test('a frame without a valid pixel is refused with the cause', async () => {
    const refusal = {
      code: 'no-valid-pixels',
      message: expect.stringContaining("None of the image's 9 × 5 pixels is valid"),
    };
    await expect(
      segment(
        paint(9, 5, 6, () => Number.NaN, Float32Array),
        options,
      ),
    ).rejects.toMatchObject(refusal);
    await expect(buildHierarchy(cells(9, 5, 3), { ...options, mask: new Uint8Array(45) })).rejects.toMatchObject(
      refusal,
    );
  });

  test.each(Object.entries(hardImages(96, 3)))('%s', async (_, image) => {
    const result = await segment(image, options);
    expect(faultsOf(result)).toEqual([]);
    expectCriterion(image, result);
  });
});

test('S is exact for a background with hundreds of neighbours in reach', async () => {
  const image = specks(96, 2, 24, { noise: 2, varied: true });
  const result = await segment(image, { method: 'ward', regions: 450, sigma: 20 });
  expect(Math.max(...result.regions.map(({ neighbours }) => neighbours.length))).toBeGreaterThan(300);
  expectCriterion(image, result, 20);
});

test.each([0.05, 1, 10])(
  'S is exact where pixels far from their own mean are near another, at σ = %d',
  async (sigma) => {
    // The thin stripe joins the background, and is all but equal to the block beside it.
    const valueAt = (x, _y, band) => (x < 1 || x >= 20 ? 250 - band + (x < 1 ? sigma : 0) : 3 + band / 7);
    const image = paint(40, 8, 60, valueAt, Float32Array);
    const result = await segment(image, { method: 'ward', regions: 2, sigma, fullScale: 255 });
    expect(result.regions.map(({ area }) => area)).toEqual([160, 160]);
    expectCriterion(image, result, sigma);
  },
);

test.each([
  ['a few axes hold', smoothCube(cells(22, 22, 5, { noise: 4 }), 90)],
  ['noise fills', smoothCube(cells(22, 22, 5, { noise: 4 }), 90, { noise: 6 })],
  ['has no two bands alike', cells(22, 22, 40, { count: 60 })],
])('the curve is near the exact S of a cube that %s', async (_, image) => {
  const tree = await buildHierarchy(image, { method: 'ward', fullScale: 255 });
  const { curve } = await tree.cut();
  for (const { regions, S } of curve) expect(Math.abs(S - (await tree.cut({ regions })).S)).toBeLessThan(0.01);
});

test('a speck that differs only in bands where nothing else does is a region at the peak', async () => {
  const isSpeck = (x, y) => x >> 1 === 31 && y >> 1 === 20;
  const valueAt = (x, y, band) => (x < 40 ? 200 : 40) + (isSpeck(x, y) && band % 11 === 3 ? 200 : 0);
  const { regions } = await segment(paint(120, 100, 66, valueAt), { method: 'ward' });
  expect(regions.map(({ area }) => area)).toEqual([4000, 7996, 4]);
});

test("a cut's option that is undefined leaves the tree's own", async () => {
  const tree = await buildHierarchy(cells(30, 20, 3), { sigma: 30 });
  expect((await tree.cut({ sigma: undefined })).S).toBe((await tree.cut({ sigma: 30 })).S);
});

test("a cut takes the tree's own options again, but no others and no unknown ones", async () => {
  const options = { method: 'ward', mask: new Uint8Array(600).fill(1) };
  const tree = await buildHierarchy(cells(30, 20, 3), options);
  expect((await tree.cut({ ...options, regions: 4 })).regionCount).toBe(4);
  await expect(tree.cut({ method: 'perceptual' })).rejects.toThrow('A cut cannot change `method`');
  await expect(tree.cut({ region: 4 })).rejects.toThrow('There is no option `region`');
});

test('regions have the areas, means and neighbours of their pixels', () =>
  fc.assert(
    fc.asyncProperty(images, async (image) => {
      const result = await segment(image, { method: 'ward', regions: 9 });
      const expected = regionsOf(image, result.labels);
      for (const { label, area, mean, neighbours } of result.regions) {
        expect(area).toBe(expected.get(label).area);
        expect(neighbours).toEqual([...expected.get(label).neighbours].sort((a, b) => a - b));
        mean.forEach((value, band) => expect(value).toBeCloseTo(expected.get(label).mean[band], 2));
      }
    }),
    { numRuns: 20 },
  ));
