import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { memoryNeeded, segment } from '../../src/segmentation/index.ts';
import { methodRevision, parametersSchema, settingsWithoutEffect } from '../../src/segmentation/parameters.ts';
import { cells, grid, paint, rangeScene } from '../support/scenes.ts';

test("describes each region's shape", async () => {
  const image = grid([
    [10, 10, 10, 10, 10],
    [10, 90, 90, 10, 10],
    [10, 10, 90, 10, 10],
  ]);
  const { regions } = await segment(image, { method: 'ward' });
  const shared = { contrast: 80, salience: 0, salient: false };
  expect(regions).toEqual([
    {
      label: 1,
      area: 12,
      box: { x: 0, y: 0, width: 5, height: 3 },
      centroid: { x: 2.08333, y: 0.916667 },
      perimeter: 22,
      mean: [10],
      neighbours: [2],
      ...shared,
    },
    {
      label: 2,
      area: 3,
      box: { x: 1, y: 1, width: 2, height: 2 },
      centroid: { x: 1.66667, y: 1.33333 },
      perimeter: 8,
      mean: [90],
      neighbours: [1],
      ...shared,
    },
  ]);
});

describe('full scale', () => {
  const scaleOf = async (Type, values, declared = {}, options = {}) =>
    (await segment({ ...grid([values], Type), ...declared }, options)).fullScale;

  test.each([
    [Uint8Array, [0, 3], 255],
    [Uint16Array, [0, 200], 4095],
    [Uint16Array, [4096, 1], 16383],
    [Uint16Array, [16384, 1], 65535],
    [Int16Array, [-5000, 1], 16383],
    [Int32Array, [70000, 1], 262143],
    [Float32Array, [0.2, 0.9], 1],
    [Float32Array, [0.2, 1.3], 1],
    [Float32Array, [0.2, 200, Number.NaN, Infinity], 255],
    [Float64Array, [256, 0], 4095],
  ])('%o of %j is on a scale of %i', async (Type, values, expected) => {
    expect(await scaleOf(Type, values)).toBe(expected);
  });

  test("the option outranks the image's own, and nodata does not count", async () => {
    expect(await scaleOf(Uint16Array, [5, 900], { fullScale: 1023 })).toBe(1023);
    expect(await scaleOf(Uint16Array, [5, 900], { fullScale: 1023 }, { fullScale: 2000 })).toBe(2000);
    expect(await scaleOf(Uint16Array, [5, 65535], { nodata: 65535 })).toBe(4095);
  });

  test('differences far below a step of 8 bits count', async () => {
    const image = paint(16, 16, 1, (x) => (x < 5 ? 40000 : 40001), Uint16Array);
    const { regions } = await segment(image, { method: 'ward', regions: 2 });
    expect(regions.map(({ area, mean }) => [area, mean[0]])).toEqual([
      [80, 40000],
      [176, 40001],
    ]);
  });

  test('every kind of array gives the same labels for the same values', async () => {
    const image = cells(40, 30, 5, { noise: 0 });
    const halved = image.data.map((value) => value >> 1);
    const expected = await segment({ ...image, data: halved });
    const arrays = [Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array, Float32Array, Float64Array].map(
      (Type) => Type.from(halved),
    );
    for (const data of [...arrays, BigInt64Array.from(halved, BigInt)]) {
      expect((await segment({ ...image, data }, { fullScale: 255 })).labels).toEqual(expected.labels);
    }
  });
});

test('nodata in one band spoils a pixel, unless it is a value that readings have too', async () => {
  const validOf = async (Type, nodata) => {
    const data = Type.from([nodata, nodata, nodata, 7, 7, 7]);
    return [...(await segment({ width: 3, height: 1, bands: 2, data }, { nodata, regions: 1 })).labels];
  };
  expect(await validOf(Int16Array, -9999)).toEqual([0, 0, 1]);
  expect(await validOf(Float32Array, -3.4e38)).toEqual([0, 0, 1]);
  expect(await validOf(Uint16Array, 0)).toEqual([0, 1, 1]);
  expect(await validOf(Uint8Array, 255)).toEqual([0, 1, 1]);
});

test.each([
  [{ data: new Uint8Array(5) }, {}, 'holds 5 samples, but 2 × 3 × 1 is 6'],
  [{ data: [1, 2, 3, 4, 5, 6] }, {}, 'must be a typed array'],
  [{ width: 0 }, {}, 'whole numbers from 1'],
  [{}, { mask: new Uint8Array(4) }, '`mask` has 4 pixels, but the image has 6'],
  [{}, { regions: 0, sigma: -1 }, /regions: .*\nsigma: /],
  [{}, { sensitivty: 2 }, /no option `sensitivty`. The options are .*sensitivity/],
  [{}, { method: 'slic' }, 'method: '],
  [{}, { method: 'ward', features: 'normals' }, 'either the pixel pitch or the focal length'],
  [{ width: 1, bands: 2 }, { method: 'ward', features: 'normals', pixelPitch: 1 }, 'one band, but this one has 2'],
  [{ width: 8192, height: 8192, data: new Uint8Array(8192 ** 2) }, { method: 'ward' }, 'one frame may have 4.0 GiB'],
])('refuses what it cannot segment, with the cause: %#', async (fields, options, message) => {
  await expect(segment({ width: 2, height: 3, bands: 1, data: new Uint8Array(6), ...fields }, options)).rejects.toThrow(
    message,
  );
});

test.each([
  [{ method: 'ward', minArea: 5000, detail: 1 }, ['minArea']],
  [{ regions: 9, sensitivity: 2, detail: 3 }, ['detail', 'sensitivity']],
  [{ minArea: 5000, sigma: 3 }, []],
])('names the settings without effect in %j', (settings, names) => {
  expect(settingsWithoutEffect(parametersSchema.parse(settings))).toEqual(names);
});

test.each([
  ['perceptual', 6000],
  ['ward', 4600],
])(
  '%s refuses noise that would not fit before it starts, though a picture of that size would',
  async (method, side) => {
    const image = { width: side, height: side, bands: 1, data: randomBytes(side * side) };
    expect(memoryNeeded(image, method, 1)).toBeLessThan(2 ** 32);
    await expect(segment(image, { method })).rejects.toThrow(
      `this noisy frame of ${side} × ${side} × 1 by ${method} takes about`,
    );
  },
);

// Runs resume by recipe, so labels may change only together with `methodRevision`.
test('labels are the recorded ones', async () => {
  const colour = cells(150, 130, 3, { count: 40, noise: 8 });
  const cube = cells(90, 70, 31, { count: 25, noise: 8, Type: Float32Array });
  const hashOf = async (image, options) =>
    createHash('sha256')
      .update((await segment(image, options)).labels)
      .digest('hex')
      .slice(0, 12);
  const hashes = { methodRevision };
  for (const method of ['perceptual', 'ward']) {
    hashes[method] = [await hashOf(colour, { method }), await hashOf(cube, { method, regions: 40 })];
  }
  hashes.inspection = [await hashOf(colour, {}), await hashOf(cube, {})];
  hashes.batch = await hashOf(colour, { method: 'perceptual', merge: 'batch', regions: 70 });
  hashes.normals = await hashOf(rangeScene(96, 0.2), { method: 'ward', features: 'normals', pixelPitch: 1 });
  expect(hashes).toMatchInlineSnapshot(`
    {
      "batch": "24af73f780f5",
      "inspection": [
        "ab1b3e186b59",
        "b05668c17821",
      ],
      "methodRevision": 2,
      "normals": "baf546459996",
      "perceptual": [
        "9a1fc0e28cc5",
        "a92107b6cd21",
      ],
      "ward": [
        "e9fe00f67ee8",
        "46fb30bad7dd",
      ],
    }
  `);
});

test("a result that is kept does not keep a large frame's working memory", () => {
  const script = `
    import { segment } from 'segline';
    const image = { width: 2600, height: 2600, bands: 40, data: new Uint8Array(2600 * 2600 * 40) };
    const result = await segment(image, { method: 'perceptual' });
    const busy = process.memoryUsage.rss();
    const freed = () => busy - process.memoryUsage.rss() > image.data.length;
    for (let round = 0; round < 50 && !freed(); round++) await new Promise((done) => setTimeout(() => done(gc()), 20));
    console.log(freed(), result.regions.length);`;
  const printed = execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '--eval', script], {
    encoding: 'utf8',
    env: {},
  });
  expect(printed).toBe('true 1\n');
});
