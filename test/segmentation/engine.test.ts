import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildHierarchy } from '../../src/segmentation/index.ts';
import { bell, cells, grid, paint, randomFrom, smoothCube, specks } from '../support/scenes.ts';
import { distanceD, NaiveGraph, ward, wrongMerges } from './naive.ts';
import { inspectionCost } from './naive-inspection.ts';

const seed = fc.nat();
const side = (most) => fc.integer({ min: 1, max: most });

/** Two backgrounds with a ragged border, each with more neighbours than make a hub. */
function twoHubs(size, pitch, bands, seed, noise) {
  const random = randomFrom(seed);
  const shades = Array.from({ length: size * size }, () => 120 + Math.floor(random() * 40) * 3);
  const valueAt = (x, y, band) => {
    const isSpeck = x % pitch >= pitch / 2 && y % pitch >= pitch / 2;
    const isChained = x % pitch < pitch / 2 && y % (3 * pitch) >= 2.5 * pitch && x % (4 * pitch) >= pitch;
    const shade = shades[Math.floor(y / pitch) * size + Math.floor((2 * x) / pitch) + band];
    return (isSpeck || isChained ? shade : x < size / 2 + (y % 3) ? 20 : 240) + noise * bell(random);
  };
  return paint(size, size, bands, valueAt, Float32Array);
}

describe('ward', () => {
  const treeOf = (image) => buildHierarchy(image, { method: 'ward', fullScale: 255 });

  test('spells out the whole tree of a small image', async () => {
    const tree = await treeOf(
      grid([
        [0, 1, 50],
        [4, 90, 56],
      ]),
    );
    expect([...tree.children]).toEqual([0, 1, 3, 6, 2, 5, 4, 8, 7, 9]);
    [0.5, 49 / 6, 18, 2738 / 3, 36481 / 6].forEach((cost, merge) => expect(tree.costs[merge]).toBeCloseTo(cost, 9));
  });

  test('always merges the cheapest pair, for every sample type', () => {
    const types = fc.constantFrom(Uint8ClampedArray, Uint16Array, Int16Array, Float32Array, Float64Array);
    return fc.assert(
      fc.asyncProperty(side(12), side(12), side(9), seed, types, async (width, height, bands, seed, Type) => {
        const image = cells(width, height, bands, { seed, count: 3, noise: 8, Type });
        expect(wrongMerges(image, await treeOf(image), ward, 1e-10)).toEqual([]);
      }),
      { numRuns: 60 },
    );
  });

  test('does so in a cube, where most pairs are passed over by a bound, and around invalid pixels', () =>
    fc.assert(
      fc.asyncProperty(side(10), side(10), side(70), seed, async (width, height, extraBands, seed) => {
        const random = randomFrom(seed);
        const colours = cells(width, height, 2 + (seed % 5), { seed, count: 3, noise: 6 });
        const cube = smoothCube(colours, 2 + extraBands, { seed, noise: (seed % 3) / 4, Type: Float64Array });
        const image = { ...cube, valid: Uint8Array.from({ length: width * height }, () => Number(random() > 0.15)) };
        fc.pre(image.valid.includes(1));
        expect(wrongMerges(image, await treeOf(image), ward, 1e-10)).toEqual([]);
      }),
      { numRuns: 40 },
    ));

  test.each([
    ['differences that a float cannot hold', (value) => 1e9 + value, 1e-5],
    ['squares that it cannot', (value) => value * 1e30, 1e-10],
    ['a few wild pixels', (value, i) => (i % 60 === 40 ? 1e25 : value), 1e-10],
  ])('is not misled by its bounds on %s', async (_, changed, tolerance) => {
    const plain = cells(9, 8, 6, { count: 3, noise: 8, Type: Float64Array });
    const image = { ...plain, data: plain.data.map(changed) };
    expect(wrongMerges(image, await treeOf(image), ward, tolerance)).toEqual([]);
  });

  test('settles ties alike for every sample type, and past the sums that fit 32 bits', async () => {
    const tied = cells(60, 50, 3, { noise: 1 });
    const bright = paint(420, 400, 1, (x, y) => (x < 5 ? 0 : 65535 - ((x * y) % 7)), Uint16Array);
    for (const image of [tied, bright]) {
      const floats = await treeOf({ ...image, data: Float32Array.from(image.data) });
      const { children, costs } = await treeOf(image);
      expect(children.every((node, i) => node === floats.children[i])).toBe(true);
      expect(costs.at(-1)).toBe(floats.costs.at(-1));
    }
  });

  test.each([3, 30])(
    'adds up to the whole squared error in a frame that is read ahead, with %i bands',
    async (bands) => {
      const image = cells(460, 440, bands, { noise: 4 });
      const means = Array.from({ length: bands }, () => 0);
      image.data.forEach((value, i) => (means[i % bands] += value / (460 * 440)));
      const error = image.data.reduce((sum, value, i) => sum + (value - means[i % bands]) ** 2, 0);
      expect((await treeOf(image)).costs.reduce((sum, cost) => sum + cost) / error).toBeCloseTo(1, 9);
    },
  );

  test('of equal pairs, merges those with the oldest nodes first', async () => {
    const image = paint(9, 7, 1, () => 5);
    const tree = await treeOf(image);
    const graph = new NaiveGraph(image, tree, ward);
    const expected = Array.from(tree.costs).flatMap(() => {
      const [{ older, newer }] = graph.pairs();
      graph.merge(older, newer);
      return [older, newer];
    });
    expect([...tree.children]).toEqual(expected);
  });

  test.each([
    ['equal specks', specks(45, 1, 15)],
    ['varied specks in noise', specks(42, 2, 14, { noise: 1, varied: true, Type: Float32Array })],
    ['so many that they are parked in tiers', specks(44, 1, 22, { noise: 1, varied: true, Type: Float32Array })],
    ['two backgrounds', twoHubs(40, 2, 3, 1, 0.5)],
    ['equal specks in a cube', specks(45, 5, 15)],
    ['a checkerboard', paint(44, 44, 1, (x, y) => ((x + y) & 1) * 255)],
  ])('stays exact for a region with hundreds of neighbours: %s', async (_, image) => {
    expect(wrongMerges(image, await treeOf(image), ward, 1e-10)).toEqual([]);
  });
});

test('inspection always merges the cheapest pair, at the cost that its formula gives', () =>
  fc.assert(
    fc.asyncProperty(side(40), side(40), side(4), seed, async (width, height, bands, seed) => {
      const image = cells(width + 4, height + 4, bands, { seed, count: 12, noise: 6 });
      expect(wrongMerges(image, await buildHierarchy(image), inspectionCost, 1e-3)).toEqual([]);
    }),
    { numRuns: 25 },
  ));

describe('D', () => {
  const treeOf = (image, merge = 'stepwise') => buildHierarchy(image, { method: 'perceptual', fullScale: 255, merge });

  test('always merges the cheapest pair', () =>
    fc.assert(
      fc.asyncProperty(side(24), side(24), side(4), seed, async (width, height, bands, seed) => {
        const image = cells(width, height, bands, { seed, count: 8, noise: 6 });
        expect(wrongMerges(image, await treeOf(image), distanceD, 1e-4)).toEqual([]);
      }),
      { numRuns: 30 },
    ));

  test.each([
    ['equal specks', specks(160, 3, 20)],
    ['varied specks in noise', specks(160, 3, 20, { noise: 1, varied: true })],
    ['two backgrounds', twoHubs(192, 8, 2, 1, 1)],
  ])('stays exact for a region with hundreds of neighbours: %s', async (_, image) => {
    const tree = await treeOf(image);
    expect(tree.startCount).toBeGreaterThan(300);
    expect(wrongMerges(image, tree, distanceD, 1e-4)).toEqual([]);
  });

  test('in batches, no region merges twice in a round, and rounds hold many merges', async () => {
    const image = cells(40, 40, 3, { count: 10, noise: 7 });
    const tree = await treeOf(image, 'batch');
    const graph = new NaiveGraph(image, tree, distanceD);
    const expected = [];
    let [threshold, nextLookUp, rounds] = [0, 0, 0];
    for (let pairs = graph.pairs(); pairs.length > 0; pairs = graph.pairs(), rounds++) {
      const merges = expected.length / 2;
      if (merges >= nextLookUp)
        [threshold, nextLookUp] = [1e-4 * pairs.at(-1).cost, (merges + tree.startCount + 1) >> 1];
      for (const { older, newer } of pairs.filter(({ cost }, i) => i === 0 || cost <= threshold)) {
        if (!graph.regions.has(older) || !graph.regions.has(newer)) continue;
        graph.merge(older, newer);
        expected.push(older, newer);
      }
    }
    expect([...tree.children]).toEqual(expected);
    expect(rounds).toBeLessThan(tree.costs.length / 2);
  });
});
