// A floor for the quality of `inspection`, on made-up frames that are hard enough for a fall to show.
import { expect, test } from 'vitest';
import { segment } from '../../src/segmentation/index.ts';
import { against, agreement } from '../support/measures.ts';
import { bell, paint, randomFrom } from '../support/scenes.ts';

const side = 160;
const seeds = Array.from({ length: 30 }, (_, index) => index + 1);
const meanOf = (items, valueOf) => items.reduce((sum, item) => sum + Number(valueOf(item)), 0) / items.length;
const maskOf = (valueAt) => paint(side, side, 1, (x, y) => Number(valueAt(x, y))).data;

/** A ground surface: streaks, grain and uneven light, with a pit or a crack of this depth. */
async function inspectSurface(seed, depth) {
  const random = randomFrom(seed);
  const streaks = Array.from({ length: side }, () => 5 * bell(random));
  const [left, top, slope] = [40 + 60 * random(), 40 + 60 * random(), random() - 0.5];
  const isPit = (x, y) => Math.hypot(x - left, y - top) < 4;
  const isCrack = (x, y) => x > left && x < left + 35 && Math.abs(y - top - slope * (x - left)) < 1.3;
  const isDefect = seed % 2 ? isPit : isCrack;
  const valueAt = (x, y) => 90 + y / 4 + streaks[x] + 5 * bell(random) - (isDefect(x, y) ? depth : 0);
  const result = await segment(paint(side, side, 1, valueAt));
  return { ...against(maskOf(isDefect), result), salientCount: result.salientCount, regionCount: result.regionCount };
}

/** Patches of near colours, each with its own shading and noise. */
async function inspectMosaic(seed) {
  const random = randomFrom(seed);
  const patches = Array.from({ length: 7 }, () => ({
    x: side * random(),
    y: side * random(),
    colour: [0, 1, 2].map(() => 100 + 50 * random()),
    slope: (random() - 0.5) / 150,
    noise: 2 + 10 * random(),
  }));
  const truth = maskOf((x, y) => {
    const distances = patches.map((patch) => Math.hypot(patch.x - x, patch.y - y));
    return distances.indexOf(Math.min(...distances));
  });
  const valueAt = (x, y, band) => {
    const patch = patches[truth[y * side + x]];
    return patch.colour[band] * (1 + patch.slope * (x - patch.x)) + patch.noise * bell(random);
  };
  return agreement((await segment(paint(side, side, 3, valueAt))).labels, truth);
}

test('faint pits and cracks in a streaked surface are found, at few regions and few false alarms', async () => {
  const faulty = await Promise.all(seeds.map((seed) => inspectSurface(seed, 8 + 0.6 * seed)));
  const sound = await Promise.all(seeds.map((seed) => inspectSurface(seed, 0)));
  expect(meanOf(faulty, ({ isolated }) => isolated)).toBeGreaterThanOrEqual(0.7);
  expect(meanOf(faulty, ({ marked }) => marked)).toBeGreaterThanOrEqual(0.43);
  expect(meanOf(faulty, ({ regionCount }) => regionCount)).toBeLessThan(9);
  expect(meanOf(sound, ({ salientCount }) => salientCount > 0)).toBeLessThan(0.05);
});

test('shaded, noisy patches of near colours are told apart', async () => {
  const scores = await Promise.all(seeds.slice(0, 12).map(inspectMosaic));
  expect(meanOf(scores, ({ covering }) => covering)).toBeGreaterThan(0.94);
});
