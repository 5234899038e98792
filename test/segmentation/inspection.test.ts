import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readImage } from '../../src/library/read.ts';
import { agreement } from '../../src/runs/reports/agreement.ts';
import { buildHierarchy, segment } from '../../src/segmentation/index.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { truthValues } from '../../src/simulator/surface.ts';
import { faultsOf } from '../support/brute-force.ts';
import { dataPath, hasData } from '../support/data.ts';
import { against } from '../support/measures.ts';
import { bell, cells, paint, randomFrom } from '../support/scenes.ts';

const side = 160;
const isNear = (x, y, centreX, centreY, radius) => (x - centreX) ** 2 + (y - centreY) ** 2 < radius ** 2;
const maskOf = ({ width, height }, isIn) => paint(width, height, 1, (x, y) => Number(isIn(x, y))).data;

function grey(valueAt, noise = 2) {
  const random = randomFrom(1);
  return paint(side, side, 1, (x, y) => valueAt(x, y) + noise * bell(random));
}

async function inspectFrame(options) {
  const { image, truth } = simulateFrame({ width: 256, height: 256, ...options });
  const result = await segment(image);
  const defect = truth.map((value) => Number(value === truthValues.defect));
  return { ...result, ...against(defect, result) };
}

describe('simulated oranges', () => {
  test.each(['hole', 'rot', 'scar', 'mould', 'greening'])('%s is one salient region', async (kind) => {
    const result = await inspectFrame({ defects: [kind] });
    expect(result).toMatchObject({ isolated: true, marked: true, salientCount: 1, status: 'accepted' });
  });

  test.each([1, 3, 66])(
    'with %i bands, a sound one is not cut along its shading, nor the belt at all',
    async (bands) => {
      const sound = await inspectFrame({ bands, defects: [], smooth: true });
      expect(sound).toMatchObject({ regionCount: 2, salientCount: 0 });
      expect(await inspectFrame({ bands, fruit: 0, width: 128 })).toMatchObject({ regionCount: 1, salientCount: 0 });
    },
  );

  test.each([20, 41, 62])('a patch that is slightly darker in three bands from %i is found', async (first) => {
    const patch = { area: 0.003, darker: 0.15, bands: [first, first + 1, first + 2] };
    expect(await inspectFrame({ bands: 66, smooth: true, patch, seed: first })).toMatchObject({ isolated: true });
  });

  test('a crowd of small ones is not salient, but their defects are', async () => {
    const crowd = { width: 400, height: 400, fruit: 20 };
    expect(await inspectFrame({ ...crowd, defects: [] })).toMatchObject({ salientCount: 0 });
    const { isolated, regions } = await inspectFrame({ ...crowd, defects: ['rot'] });
    const salient = regions.filter(({ salient }) => salient);
    expect(isolated).toBe(true);
    expect(salient.length).toBeGreaterThan(10);
    expect(Math.max(...salient.map(({ area }) => area))).toBeLessThan(300);
  });

  test('8 bits, 12 bits and floats give the same regions', async () => {
    const { image } = simulateFrame({ width: 256, height: 256, bands: 4, defects: ['rot', 'scar'] });
    const { labels } = await segment(image);
    const bytes = Uint8ClampedArray.from(image.data, (value) => (value * 255) / 4095);
    for (const data of [bytes, Float32Array.from(image.data, (value) => value / 4095)]) {
      const other = await segment({ width: 256, height: 256, bands: 4, data });
      expect(agreement(other.labels, labels)).toBeGreaterThan(0.99);
    }
  });
});

describe('salient', () => {
  const isSpot = (x, y) => isNear(x, y, 80, 80, 5);
  const isMarked = async (image, isIn, options) => against(maskOf(image, isIn), await segment(image, options)).marked;

  test('a spot is salient on a calm surface, but not among others like it', async () => {
    const random = randomFrom(2);
    const pores = Array.from({ length: 260 }, () => [side * random(), side * random()]).filter(
      ([x, y]) => !isNear(x, y, 80, 80, 12),
    );
    const porous = grey((x, y) => (isSpot(x, y) || pores.some((pore) => isNear(x, y, ...pore, 4)) ? 110 : 130));
    expect(
      await isMarked(
        grey((x, y) => (isSpot(x, y) ? 110 : 130)),
        isSpot,
      ),
    ).toBe(true);
    expect(await isMarked(porous, isSpot)).toBe(false);
  });

  test('a crack two pixels wide is salient', async () => {
    const isCrack = (x, y) => y > 50 && y < 110 && Math.abs(x - 40 - y / 2) < 1.1;
    expect(
      await isMarked(
        grey((x, y) => (isCrack(x, y) ? 90 : 130)),
        isCrack,
      ),
    ).toBe(true);
  });

  test('a light spot must stand out more than a dark one', async () => {
    const spot = (step) => grey((x, y) => 130 + (isSpot(x, y) ? step : 0));
    const marks = await Promise.all([-11, 11, 60].map((step) => isMarked(spot(step), isSpot)));
    expect(marks).toEqual([true, false, true]);
  });

  test.each([
    ['dark', 150, 60],
    ['dark, on a dark ground', 55, 10],
    ['light', 110, 230],
  ])('spots that are %s stay salient however much of the frame they cover', async (_, ground, spot) => {
    for (const [across, radius] of [
      [2, 24],
      [4, 24],
      [4, 40],
      [7, 22],
    ]) {
      const random = randomFrom(across);
      const pitch = 512 / across;
      const valueAt = (x, y) =>
        (isNear(x % pitch, y % pitch, pitch / 2, pitch / 2, radius) ? spot : ground) + 2 * bell(random);
      expect((await segment(paint(512, 512, 1, valueAt))).salientCount).toBe(across ** 2);
    }
  });

  test.each([1, 3, 6])('a spot on an object that is barely larger is a region, with %i bands', async (bands) => {
    const random = randomFrom(bands);
    const isOnSpot = (x, y) => isNear(x, y, 34, 22, 3.8);
    const shade = (x, y, band) => (isNear(x, y, 30, 24, 18) ? (50 + 25 * band) / (isOnSpot(x, y) ? 2 : 1) : 20);
    const image = paint(64, 48, bands, (x, y, band) => shade(x, y, band) + bell(random));
    const { regions } = await segment(image);
    expect(regions.map(({ area }) => area).slice(2)).toEqual([45]);
  });

  test('more holes than are probed at first are all found', async () => {
    const image = grey((x, y) => (isNear(x % 20, y % 20, 10, 10, 3) ? 30 : 150));
    expect((await segment(image)).salientCount).toBe(64);
  });
});

describe('settings', () => {
  const spots = grey((x, y) => {
    const column = Math.floor(x / 40);
    return isNear(x % 40, y, 20, 80, 5) ? 130 - [6, 15, 30, 90][column] : 130;
  });

  test('a higher sensitivity marks more, and 0 nothing', async () => {
    const tree = await buildHierarchy(spots);
    const counts = [];
    for (const sensitivity of [0, 0.08, 1, 4]) counts.push((await tree.cut({ sensitivity })).salientCount);
    expect(counts).toEqual([0, 1, 3, 4]);
  });

  test('a higher detail gives more regions', async () => {
    const tree = await buildHierarchy(cells(side, side, 1, { count: 150 }));
    const [low, plain, high] = await Promise.all([0.1, 1, 8].map((detail) => tree.cut({ detail })));
    expect(low.regionCount).toBeLessThan(plain.regionCount);
    expect(plain.regionCount).toBeLessThan(high.regionCount);
  });

  test('any settings give a whole partition, with no region under the least area', () => {
    const settings = fc.record({
      minArea: fc.integer({ min: 1, max: 400 }),
      detail: fc.constantFrom(0.1, 1, 10),
      sensitivity: fc.constantFrom(0, 1, 10),
    });
    return fc.assert(
      fc.asyncProperty(fc.nat(), settings, async (seed, options) => {
        const result = await segment(cells(70, 60, 1 + (seed % 6), { seed, count: 60, noise: seed % 9 }), options);
        expect(faultsOf(result)).toEqual([]);
        expect(Math.min(...result.regions.map(({ area }) => area))).toBeGreaterThanOrEqual(options.minArea);
        expect(result.regions.filter(({ salient }) => salient)).toHaveLength(result.salientCount);
      }),
      { numRuns: 60 },
    );
  });

  test('with a region count, nothing is salient or smoothed: the regions are unions of start regions', async () => {
    const tree = await buildHierarchy(spots);
    const { labels, salientCount } = await tree.cut({ regions: 7 });
    expect(salientCount).toBe(0);
    expect(new Set(tree.startLabels.map((start, pixel) => 8 * start + labels[pixel])).size).toBe(tree.startCount);
  });
});

test('sharp shapes keep their exact outlines, corners included', async () => {
  const shapeAt = (x, y) => (x >= 20 && x < 70 && y >= 30 && y < 90 ? 2 : isNear(x, y, 115, 110, 30) ? 3 : 1);
  const { labels } = await segment(grey((x, y) => 60 * shapeAt(x, y), 1));
  expect(labels).toEqual(paint(side, side, 1, shapeAt, Uint32Array).data);
});

test('a flat area is not cut beside a strong edge', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(), fc.constantFrom(0.05, 0.25, 2), async (seed, noise) => {
      const random = randomFrom(seed);
      const valueAt = (x, _, band) => (x < 24 ? 50 + 25 * band : 200 - 25 * band) + noise * bell(random);
      expect((await segment(paint(48, 32, 4, valueAt, Float32Array), { fullScale: 255 })).regionCount).toBe(2);
    }),
  ));

test.each([1, 3, 7])(
  '8 bits in %i bands give the very same labels when widened to 12 bits or floats',
  async (bands) => {
    const image = cells(120, 100, bands, { count: 60, noise: 14 });
    const startOf = async (data) => (await buildHierarchy({ ...image, data })).startLabels;
    const labels = await startOf(image.data);
    expect(await startOf(Uint16Array.from(image.data, (value) => Math.round((value * 4095) / 255)))).toEqual(labels);
    expect(await startOf(Float32Array.from(image.data, (value) => value / 255))).toEqual(labels);
  },
);

test.each([4095, 65535])('one count of %i is not lost, even beside a whole level', async (fullScale) => {
  const count = Math.round((100 * fullScale) / 255);
  const image = paint(20, 10, 1, (x) => count + Number(x >= 10), Uint16Array);
  const { regions } = await segment(image, { fullScale, regions: 2 });
  expect(regions.map(({ area }) => area)).toEqual([100, 100]);
});

test.each([3, 9])('samples far outside the full scale still merge, with %i bands', async (bands) => {
  const random = randomFrom(bands);
  const image = paint(40, 40, bands, () => (random() - 0.5) * 10 ** (38 * random()), Float32Array);
  expect((await segment(image, { fullScale: 1, regions: 3 })).regionCount).toBe(3);
  expect(faultsOf(await segment(image, { fullScale: 1 }))).toEqual([]);
});

describe.skipIf(!hasData)('real fruit', () => {
  async function regionAt(name, x, y) {
    const { labels, width, regions } = await segment(await readImage(dataPath('fruit', name)));
    return regions[labels[y * width + x] - 1];
  }

  test.each([
    ['01_rgb', 76, 52],
    ['01_rgb', 245, 192],
    ['01_nir', 246, 197],
    ['02_rgb', 178, 64],
    ['02_nir', 186, 66],
  ])('the hole in apple %s at %i, %i is salient', async (name, x, y) => {
    expect(await regionAt(`apples-kiwis/apple_holes_${name}.png`, x, y)).toMatchObject({ salient: true });
  });

  test.each(['rgb', 'nir'])('a kiwi in %s is one region from its lit top to its dark end', async (kind) => {
    const name = `apples-kiwis/kiwi_09_${kind}.png`;
    const [top, end] = [await regionAt(name, 115, 80), await regionAt(name, 115, 170)];
    expect(end.label).toBe(top.label);
    expect(top.area).toBeLessThan(14_000);
  });
});
