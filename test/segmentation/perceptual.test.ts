import { describe, expect, test } from 'vitest';
import { readImage } from '../../src/library/read.ts';
import { buildHierarchy, segment } from '../../src/segmentation/index.ts';
import { dataPath, hasData } from '../support/data.ts';
import { bell, cells, paint, randomFrom, specks } from '../support/scenes.ts';

const method = 'perceptual';

test('a difference in a single band of 66 starts a region of its own and outlasts the noise', async () => {
  const random = randomFrom(1);
  const inPatch = (x, y) => x >= 21 && x < 42 && y >= 13 && y < 30;
  const image = paint(64, 48, 66, (x, y, band) => (band === 40 && inPatch(x, y) ? 60 : 120) + 2 * bell(random));
  const { labels } = await segment(image, { method, regions: 2 });
  expect([...labels]).toEqual([...paint(64, 48, 1, (x, y) => 1 + Number(inPatch(x, y))).data]);
});

test('a hole of a few pixels joins the region around it, and a larger one does not', async () => {
  const withHole = (side) =>
    paint(160, 160, 1, (x, y) => (x > 50 && x <= 50 + side && y > 70 && y <= 70 + side ? 200 : 40));
  expect((await buildHierarchy(withHole(3), { method })).startCount).toBe(1);
  expect((await buildHierarchy(withHole(5), { method })).startCount).toBe(2);
});

test('the blurred pixels of an edge go to the regions on its sides', async () => {
  const random = randomFrom(2);
  const image = paint(128, 128, 3, (x, y) => Math.min(Math.max(40 * (x - 30 - y / 2), 0), 120) + 60 + 2 * bell(random));
  const { regions } = await segment(image, { method });
  expect(regions.map(({ mean }) => Math.round(mean[0] / 10))).toEqual([6, 18]);
});

test.each(['perceptual', 'ward'])('%s finds every speck of a clean scene', async (method) => {
  expect((await segment(specks(300, 3, 30), { method })).regionCount).toBe(901);
});

test.each([1, 2, 3])('the chosen level is within 1% of the best of all levels, seed %i', async (seed) => {
  const tree = await buildHierarchy(cells(150, 120, 3, { seed, count: 60, noise: 9 }), { method });
  let best = 0;
  for (let regions = 1; regions <= tree.startCount; regions++) best = Math.max(best, (await tree.cut({ regions })).S);
  const { S, peakS } = await tree.cut();
  expect(peakS).toBe(S);
  expect(S).toBeGreaterThan(0.99 * best);
});

test('noise is discarded, and a good frame is not, even when it is cut badly', async () => {
  const random = randomFrom(3);
  const noise = paint(200, 200, 3, () => 255 * random());
  expect((await segment(noise, { method })).status).toBe('discarded');
  const badlyCut = await segment(cells(90, 90, 3), { method, regions: 1 });
  expect(badlyCut.S).toBeLessThan(0.2);
  expect(badlyCut.status).toBe('accepted');
  expect((await segment(cells(90, 90, 3), { method, discardBelow: 0.999 })).status).toBe('discarded');
});

describe.skipIf(!hasData)("the paper's images", () => {
  test.each([
    ['beans_4.1.08', 38],
    ['tree_4.1.06', 100],
    ['peppers_4.2.07', 88],
  ])('%s is accepted with about as many regions as the paper has, stepwise or in batches', async (name, published) => {
    const image = await readImage(dataPath('classic', `${name}.png`));
    const [stepwise, batch] = [await segment(image, { method }), await segment(image, { method, merge: 'batch' })];
    for (const { status, regionCount } of [stepwise, batch]) {
      expect(status).toBe('accepted');
      expect(regionCount).toBeGreaterThan(published / 3);
      expect(regionCount).toBeLessThan(published * 3);
    }
    expect(batch.S).toBeGreaterThan(0.91 * stepwise.S);
  });
});
