import { expect, test } from 'vitest';
import { classColours } from '../../src/imaging/pictures/class-colours.ts';
import { displayPicture } from '../../src/imaging/pictures/display.ts';
import { forEachBorder } from '../../src/imaging/pictures/draw.ts';
import { lettering } from '../../src/imaging/pictures/lettering.ts';
import { previewPicture } from '../../src/imaging/pictures/preview.ts';
import { segment } from '../../src/segmentation/index.ts';
import { grid, paint } from '../support/scenes.ts';

// The belt, a square fruit, and a spot on that.
const isWithin = (x, y, from, to) => Math.min(x, y) >= from && Math.max(x, y) < to;
const image = paint(512, 512, 1, (x, y) => (isWithin(x, y, 250, 260) ? 20 : isWithin(x, y, 100, 400) ? 160 : 60));
const segmentation = await segment(image, { method: 'ward', regions: 3 });
const [belt, fruit, spot] = segmentation.regions;

const judged = (verdict, more = {}) =>
  previewPicture(image, {
    ...segmentation,
    verdict,
    regions: [
      { ...belt, object: 0 },
      { ...fruit, object: 1 },
      { ...spot, object: 1, defect: verdict === 'reject' },
    ],
    objects: [{ number: 1, box: fruit.box, verdict, ...more }],
  });
const colourAt = ({ width, rgb }, x, y) => [...rgb.subarray(3 * (y * width + x), 3 * (y * width + x + 1))];
const lightness = ([red, green, blue]) => 0.3 * red + 0.59 * green + 0.11 * blue;
const row = (picture, y, from, to) => Array.from({ length: to - from }, (_, x) => colourAt(picture, from + x, y));

test('a pass and a reject differ without colour, and only a defect is marked', async () => {
  const [pass, reject] = [await judged('pass'), await judged('reject')];
  expect([pass, reject].map((picture) => new Set(row(picture, 399, 150, 350).map(lightness)).size)).toEqual([1, 2]);
  // The badges' grounds.
  expect(lightness(colourAt(pass, 86, 120)) - lightness(colourAt(reject, 86, 120))).toBeGreaterThan(150);
  expect(colourAt(reject, 249, 255)).toEqual([255, 32, 160]);
  expect([colourAt(pass, 249, 255), colourAt(reject, 253, 255)]).toEqual([
    [160, 160, 160],
    [20, 20, 20],
  ]);
});

test('every border is visited once, at any width and across batches', () => {
  for (const [width, height] of [
    [1, 7],
    [7, 1],
    [5, 6],
    [301, 230],
  ]) {
    const labels = Uint32Array.from({ length: width * height }, (_, pixel) => (pixel * pixel) % 23 < 3);
    const visited = [];
    forEachBorder({ width, height, labels }, (first, second) => visited.push(`${first} ${second}`));
    const expected = [...labels].flatMap((label, pixel) =>
      [...((pixel + 1) % width ? [pixel + 1] : []), pixel + width]
        .filter((next) => next < labels.length && labels[next] !== label)
        .map((next) => `${pixel} ${next}`),
    );
    expect(visited.sort().join()).toBe(expected.sort().join());
  }
});

test('a grade is written beside the badge', async () => {
  const beside = async (grade) => row(await judged('pass', { grade }), 95, 165, 260).join();
  expect(new Set([await beside(undefined), await beside('extra'), await beside('juice')]).size).toBe(3);
});

test('a class has the same colour in the picture and in the legend, whatever else the frame shows', async () => {
  const regions = [belt, { ...fruit, class: 'meat' }, { ...spot, class: 'unknown' }];
  const picture = await previewPicture(image, {
    ...segmentation,
    regions,
    classShares: { meat: 0.99, fat: 0, unknown: 0.01 },
  });
  const meat = classColours(['fat', 'meat']).get('meat');
  expect(colourAt(picture, 200, 200)).toEqual(meat.map((channel) => Math.floor(160 * (1 - 0.6) + channel * 0.6)));
  expect(colourAt(picture, 50, 50)).toEqual([60, 60, 60]);
  expect(colourAt(picture, 10, 500)).toEqual(meat);
  const many = classColours(Array.from({ length: 40 }, (_, index) => `class ${index}`));
  expect(new Set([...many.values()].map(String)).size).toBe(41);
});

test('any name is drawn as text, at a bounded length', async () => {
  expect(await lettering('Gewürz', 16)).toEqual(await lettering('GEWURZ', 16));
  for (const name of ['<b>&amp;', '<span жир', '脂肪', 'a\0b', 'x'.repeat(10_000), '']) {
    const { width, height, cover } = await lettering(name, 16);
    expect([height, cover.length, width < 400]).toEqual([16, 16 * width, true]);
  }
});

test.each([
  { ...grid([[0, 500, 900]], Uint16Array), nodata: 0 },
  grid([[Number.NaN, 0.5, 0.9]], Float32Array),
  { ...grid([[700, 500, 900]], Uint16Array), valid: Uint8Array.of(0, 1, 1) },
])('a pixel with no depth is light blue, and the nearest black (%#)', (depths) => {
  const [missing, nearest] = row(displayPicture(depths), 0, 0, 2);
  expect(nearest).toEqual([0, 0, 0]);
  expect([lightness(missing) > 90, missing[2] - missing[0] > 100]).toEqual([true, true]);
});

test('hatching adds no colour to a defect', async () => {
  const inside = row(await judged('reject'), 255, 250, 260);
  expect(new Set(inside.map(lightness)).size).toBe(3);
  expect(inside.filter(([red, green, blue]) => red !== green || green !== blue)).toEqual([]);
});

test('a partial object is drawn in grey, unlike a pass or a reject', async () => {
  const partial = await judged('partial');
  expect([colourAt(partial, 250, 399), colourAt(partial, 86, 130)]).toEqual(Array(2).fill([170, 170, 170]));
});

test('a frame that is not fit says so, in place of its verdict', async () => {
  const corner = async (camera) =>
    row(await previewPicture(image, { ...segmentation, verdict: 'reject', objects: [], camera }), 20, 0, 400).join();
  expect(await corner({ fit: false })).not.toBe(await corner({ fit: true }));
});
