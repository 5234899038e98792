import { beforeAll, describe, expect, test } from 'vitest';
import { teach } from '../../../src/index.ts';
import { paint } from '../../support/scenes.ts';
import {
  countOf,
  defectsOf,
  exampleOf,
  judged,
  orange,
  orangeExamples,
  sheet,
  sheetExamples,
  taught,
  times,
  turned,
} from './support.ts';

const scoresOf = (images, model) => Promise.all(images.map(async (image) => (await judged(image, model)).score));

test('defects have their true area beside a stalk, with a soft border, and where several are small', async () => {
  const look = { width: 256, height: 256, diameter: 150, stalks: true };
  const model = await taught(orangeExamples(look));
  const errors = [];
  const specks = { diameter: 130, defects: ['hole', 'scar', 'hole'] };
  for (const [index, more] of [[13], [17], [34], [35], [0, specks], [12, specks], [42, specks], [48, specks]]) {
    const frame = orange('faulty', index, { ...look, elongation: 1 + (index % 4) / 10, seed: 7, ...more });
    const { defects } = await judged(frame.image, model);
    errors.push(Math.abs(countOf(defects) / countOf(defectsOf(frame)) - 1));
  }
  expect(Math.max(...errors)).toBeLessThan(0.15);
});

describe('oranges on a belt', () => {
  let model;
  beforeAll(async () => {
    model = await taught(orangeExamples());
  });

  test('a sound one is one object without its shadow, and nearly all pass with no defect', async () => {
    const results = [];
    for (let index = 100; index < 120; index++) {
      const { image, truth } = orange('sound', index);
      const { objects, defects, findings, verdict } = await judged(image, model);
      expect(findings).toHaveLength(1);
      expect(countOf(objects) / countOf(truth)).toBeCloseTo(1, 1);
      results.push(verdict === 'pass' && countOf(defects) === 0);
    }
    expect(countOf(results)).toBeGreaterThanOrEqual(17);
  });

  test('the bare belt has no object', async () => {
    expect((await judged(orange('empty', 100).image, model)).findings).toEqual([]);
  });

  test.each(['hole', 'rot', 'scar', 'mould', 'greening', 'russet'])('%s is rejected, and outlined', async (kind) => {
    const frame = orange('faulty', 101, { defects: [kind] });
    const { defects, score } = await judged(frame.image, model);
    const truth = defectsOf(frame);
    const both = countOf(defects.map((value, pixel) => value & truth[pixel]));
    expect(score).toBeGreaterThan(1);
    expect(both / (countOf(defects) + countOf(truth) - both)).toBeGreaterThan(kind === 'hole' ? 0.4 : 0.65);
  });

  test('an object under a raised limit keeps its score and its defects, which a grade can bound', async () => {
    const { image } = orange('faulty', 102, { defects: ['rot'] });
    const { score, defects } = await judged(image, model);
    const lenient = await judged(image, model, { scoreLimit: score + 0.01 });
    expect(lenient).toMatchObject({ verdict: 'pass', score, defects });
    const grades = [{ grade: 'extra', max: { defectArea: 20 } }, { grade: 'juice' }];
    expect((await judged(image, model, { scoreLimit: score + 0.01, grades })).findings[0].grade).toBe('juice');
  });

  test('half of one is rejected for its outline, and a piece at the edge is partial unless it shows a fault', async () => {
    const belt = orange('empty', 108).image.data;
    const [sound, rotten] = [
      orange('sound', 108),
      orange('faulty', 108, { patch: { area: 0.9, darker: 0.6, bands: [0, 1] } }),
    ];
    const [{ centroid, box }] = (await judged(sound.image, model)).findings;
    const half = paint(
      128,
      128,
      3,
      (x, y, band) => (x < centroid.x ? sound.image.data : belt)[3 * (y * 128 + x) + band],
    );
    expect((await judged(half, model)).findings).toMatchObject([{ verdict: 'reject' }]);
    const shift = Math.round(box.x + 0.65 * box.width);
    const atEdge = ({ image: { data } }) =>
      paint(128, 128, 3, (x, y, band) =>
        x + shift < 128 ? data[3 * (y * 128 + x + shift) + band] : belt[3 * (y * 128 + x) + band],
      );
    expect(await judged(atEdge(sound), model, { scoreLimit: 2 })).toMatchObject({
      verdict: 'partial',
      findings: [{ verdict: 'partial' }],
    });
    expect((await judged(atEdge(rotten), model, { scoreLimit: 2 })).verdict).toBe('reject');
  });

  test('only the faulty one of several is rejected, and objects are numbered as they appear', async () => {
    const frame = orange('faulty', 103, { width: 384, fruit: 3, defects: ['mould'] });
    const { objects, findings } = await judged(frame.image, model);
    const faulty = objects[defectsOf(frame).indexOf(1)];
    expect([...new Set(objects)]).toEqual([0, 1, 2, 3]);
    expect(findings.map(({ score }) => score > 1)).toEqual([1, 2, 3].map((number) => number === faulty));
  });

  test('a verdict stays the same, and its score near, after a turn, and elsewhere in a larger frame', async () => {
    const belt = orange('empty', 104, { width: 201, height: 171 }).image;
    for (const kind of ['sound', 'faulty']) {
      const { image } = orange(kind, 106);
      const valueAt = (x, y, band) =>
        x >= 73 && y >= 43 ? image.data[3 * ((y - 43) * 128 + x - 73) + band] : belt.data[3 * (y * 201 + x) + band];
      const [score, ...others] = await scoresOf([image, turned(image), paint(201, 171, 3, valueAt)], model);
      // A shift by one pixel moves the outline of so small a fruit by a cell, which its structure shows.
      const leeway = kind === 'sound' ? 0.6 : 0.25 * score;
      for (const other of others) expect([other > 1, Math.abs(other - score) < leeway]).toEqual([score > 1, true]);
    }
  });

  test('a stone is an object, and is rejected', async () => {
    const { data } = orange('empty', 105).image;
    const stone = paint(128, 128, 3, (x, y, band) =>
      Math.hypot(x - 40, y - 70) < 14 ? 140 + ((x * y) % 9) : data[3 * (y * 128 + x) + band],
    );
    expect((await judged(stone, model)).findings.map(({ score }) => score > 1)).toEqual([true]);
  });

  test.each([0, 255])('a frame that is %i all over is rejected, at any size', async (value) => {
    const frames = [paint(128, 128, 3, () => value), paint(301, 77, 3, () => value)];
    for (const score of await scoresOf(frames, model)) expect(score).toBeGreaterThan(1);
  });

  test('invalid pixels belong to no object, and what they hold changes nothing', async () => {
    const { image } = orange('sound', 107);
    const valid = paint(128, 128, 1, (x, y) => Number(x > 50 || y > 60), Uint8Array).data;
    const spoilt = { ...image, valid, data: image.data.map((value, at) => (valid[Math.floor(at / 3)] ? value : 255)) };
    const [plain, other] = [await judged({ ...image, valid }, model), await judged(spoilt, model)];
    expect(other.findings).toEqual(plain.findings);
    expect(other.objects.some((number, pixel) => number && !valid[pixel])).toBe(false);
  });
});

test('a stalk that the sound examples show is no defect, while a hole beside it is', async () => {
  const model = await taught(orangeExamples({ stalks: true }));
  const sound = await scoresOf(
    times(20, (index) => orange('sound', 100 + index, { stalks: true }).image),
    model,
  );
  const holed = await scoresOf(
    times(5, (index) => orange('faulty', 100 + index, { stalks: true, defects: ['hole'] }).image),
    model,
  );
  expect(countOf(sound, (score) => score > 1)).toBeLessThanOrEqual(2);
  expect(Math.min(...holed)).toBeGreaterThan(1);
});

test('a patch that is darker in three bands of a cube is rejected, though one band has no readings', async () => {
  const cube = (kind, index) => {
    const options = { width: 96, height: 96, bands: 22, patch: { area: 0.01, darker: 0.15, bands: [11, 12, 13] } };
    const { image } = orange(kind, index, options);
    const data = Float32Array.from(image.data, (value, at) => (at % 22 === 3 ? Number.NaN : value / 4095));
    return { ...image, fullScale: 1, data };
  };
  const model = await teach({
    sound: times(20, (index) => cube('sound', index)),
    empty: times(3, (index) => cube('empty', 20 + index)),
  });
  const rejected = async (kind) => {
    const cubes = times(10, (index) => cube(kind, 100 + index));
    return countOf(await scoresOf(cubes, model), (score) => score > 1);
  };
  expect(await rejected('sound')).toBeLessThanOrEqual(1);
  expect(await rejected('faulty')).toBe(10);
});

describe('sheets that fill the frame', () => {
  let model;
  beforeAll(async () => {
    model = await taught([
      ...sheetExamples(),
      ...times(12, (index) => exampleOf('sound', turned(sheet(50 + index)), 50 + index)),
    ]);
  });

  test('a sound one is one object and passes, whichever way its grain runs', async () => {
    for (const image of [sheet(100), turned(sheet(100))]) {
      const { objects, score } = await judged(image, model);
      expect(objects.every((number) => number === 1)).toBe(true);
      expect(score).toBeLessThan(1);
    }
  });

  test.each([
    ['a pit at its edge', (x, y, plain, streak) => (Math.hypot(x - 70, y - 2) < 3 ? 50 : plain + streak)],
    [
      'a crack along its grain',
      (x, y, plain, streak) => (Math.abs(x - 60 - y / 20) < 1 && y > 40 ? 50 : plain + streak),
    ],
    ['a part that was not ground', (_x, y, plain, streak) => (y > 70 ? plain : plain + streak)],
  ])('one with %s is rejected, and has a defect', async (_, change) => {
    for (const image of [sheet(101, change), turned(sheet(101, change))]) {
      const { score, defects } = await judged(image, model);
      expect(score).toBeGreaterThan(1);
      expect(countOf(defects)).toBeGreaterThan(0);
    }
  });

  test.each([
    [128, 128],
    [1, 1],
    [2, 301],
    [301, 1],
    [7, 5],
  ])('a black frame of %i × %i is rejected', async (width, height) => {
    const { score, verdict, objects } = await judged(
      paint(width, height, 1, () => 0),
      model,
    );
    expect([verdict, score > 1]).toEqual(['reject', true]);
    expect(objects).toHaveLength(width * height);
  });
});
