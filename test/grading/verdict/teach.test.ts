import { beforeAll, expect, test } from 'vitest';
import { verdictModelSchema } from '../../../src/grading/verdict/model.ts';
import { scoreOf } from '../../../src/grading/verdict/calibration.ts';
import { calibrate } from '../../../src/grading/verdict/teaching/calibrate.ts';
import { checkModel } from '../../../src/pipeline/model.ts';
import { fitMixture } from '../../../src/grading/statistics/mixture.ts';
import { surpriseOf } from '../../../src/grading/statistics/samples.ts';
import { bell, paint, randomFrom } from '../../support/scenes.ts';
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
} from './support.ts';

const examples = orangeExamples();
let plain;
beforeAll(async () => {
  plain = await taught(examples);
});

const scoresOf = (count, kind, options, model) =>
  Promise.all(times(count, async (index) => (await judged(orange(kind, 300 + index, options).image, model)).score));

test('the same examples give the same model, in any order, and name none as unlike', async () => {
  expect(JSON.stringify(await taught(examples.toReversed()))).toBe(JSON.stringify(plain));
  expect(plain).toMatchObject({ examples: { unlike: [], soundObjects: 20 }, settings: { fullScale: 255 } });
  expect(plain.examples.heldOut.sound).toHaveLength(20);
});

test('a model is plain JSON, and a damaged one is refused', () => {
  const copy = () => JSON.parse(JSON.stringify(plain.verdict));
  expect(verdictModelSchema.parse(copy())).toEqual(plain.verdict);
  const damages = [
    ({ measures }) => measures.colour.fit.common[0].pop(),
    ({ measures }) => measures.colour.fit.rare.splice(0),
    ({ measures }) => measures.colour.fit.common[0].fill(null),
    ({ measures }) => measures.structure.fit.splice(0),
    ({ measures }) => Object.assign(measures.structure.fit[0], { whiteners: 'AAAA' }),
    ({ measures }) => measures.appearance.fit.gaussian.whitener.pop(),
    ({ measures }) => delete measures.colour,
    ({ scene }) => scene.belt.goods[0].push(1),
    ({ scene }) => scene.colour.directions.pop(),
    ({ scene }) => scene.colour.directions[1].spectrum.pop(),
    ({ scene }) => Object.assign(scene.colour, { white: 0 }),
    ({ calibration: { scales } }) => Object.assign(scales.patch, { limit: scales.patch.usual }),
    ({ calibration }) => Object.assign(calibration, { scales: {} }),
  ];
  for (const damage of damages) {
    const model = copy();
    damage(model);
    expect(verdictModelSchema.safeParse(model).success, String(damage)).toBe(false);
  }
});

test('a measure of a later revision is refused by name', () => {
  const later = structuredClone(plain);
  later.verdict.measures.structure.revision = 7;
  expect(() => checkModel(later, 'new.json')).toThrow(/new.json needs revision 7 of the measure structure/);
});

test('mistakes among the examples are named, and do not spoil the model', async () => {
  const mistakes = [
    exampleOf('sound', orange('faulty', 60, { defects: ['rot'] }).image, '004a'),
    exampleOf('sound', orange('faulty', 61, { defects: ['rot'] }).image, '016a'),
    exampleOf('sound', orange('faulty', 62, { defects: ['russet'] }).image, '011a'),
    exampleOf('sound', orange('empty', 63).image, '008a'),
    exampleOf('empty', orange('sound', 64).image, '001a'),
  ];
  const belts = times(8, (index) => exampleOf('empty', orange('empty', 70 + index).image, 70 + index));
  const model = await taught([...examples, ...belts, ...mistakes]);
  expect(model.examples.unlike.map(({ name }) => name).sort()).toEqual(mistakes.map(({ name }) => name).sort());
  expect(Math.max(...(await scoresOf(5, 'sound', {}, model)))).toBeLessThan(1);
  for (const kind of ['rot', 'russet']) {
    expect(Math.min(...(await scoresOf(3, 'faulty', { defects: [kind] }, model)))).toBeGreaterThan(1);
  }
});

test('marked examples reveal a faint defect, and other kinds are still seen', async () => {
  const faint = { patch: { area: 0.02, darker: 0.04, bands: [1] } };
  const marked = times(8, (index) => {
    const frame = orange('faulty', 80 + index, faint);
    return exampleOf('faulty', frame.image, index, { defect: defectsOf(frame) });
  });
  const model = await taught([...examples, ...marked]);
  const caught = async (taughtModel) => countOf(await scoresOf(10, 'faulty', faint, taughtModel), (score) => score > 1);

  expect(await caught(model)).toBeGreaterThanOrEqual((await caught(plain)) + 2);
  expect(countOf(await scoresOf(10, 'sound', {}, model), (score) => score > 1)).toBeLessThanOrEqual(1);
  expect(Math.min(...(await scoresOf(5, 'faulty', {}, model)))).toBeGreaterThan(1);
});

test('heights below zero are judged like light', async () => {
  const heights = ({ data, ...shape }) => ({ ...shape, data: Float32Array.from(data, (value) => value / 100 - 40) });
  const model = await taught(times(20, (index) => exampleOf('sound', heights(sheet(index)), index)));
  const dented = sheet(100, (x, y, level, streak) => (Math.hypot(x - 70, y - 50) < 4 ? 50 : level + streak));
  expect((await judged(heights(sheet(100)), model)).score).toBeLessThan(1);
  expect((await judged(heights(dented), model)).score).toBeGreaterThan(1);
});

test('copies count once, also with a little noise of their own', async () => {
  const random = randomFrom(3);
  const copyOf = ({ data, ...shape }) => ({ ...shape, data: data.map((value) => value + Number(random() < 0.1)) });
  const copies = times(24, (index) => exampleOf('sound', copyOf(sheet(index % 3)), index));
  await expect(taught(copies)).rejects.toThrow(/the 24 sound frames hold 3, and 21 copies of those/);
  const { examples } = await taught([...sheetExamples(), exampleOf('sound', sheet(2), 99)]);
  expect(examples.soundObjects).toBe(24);
  expect(examples.unlike).toEqual([{ name: 'sound/099', reason: 'counted once: it is a copy of sound/002' }]);
});

const asKind = (kind, some) => some.map((example) => ({ ...example, kind }));
const [sound, empty] = [examples.slice(0, 20), examples.slice(20)];
const whiteBelt = exampleOf(
  'empty',
  paint(64, 64, 3, (x, y) => 230 + ((x * y) % 5)),
  0,
);

test.each([
  ['three frames', sheetExamples().slice(0, 3), /at least 20 sound objects.*3 sound frames/],
  ['twelve oranges', [...sound.slice(0, 12), ...empty], /at least 20 sound objects.*hold 12/],
  ['oranges as the empty belt', [...sound, ...asKind('empty', sound)], /show anything that the empty frames do not/],
  ['the belt of another line', [...sound, whiteBelt], /nothing of the belt/],
])('teaching refuses %s', async (_, given, message) => {
  await expect(taught(given)).rejects.toMatchObject({ code: 'examples', message: expect.stringMatching(message) });
});

test("the kernel's surprise is the least of the components' formula, and a fit finds two clusters", () => {
  const random = randomFrom(1);
  const samples = times(1001, (index) => times(3, (feature) => (index % 4 ? 0 : 10 * feature) + bell(random)));
  const mixture = fitMixture(samples, 2);
  const byFormula = (sample, [constant, ...numbers]) =>
    sample.reduce((sum, _, row) => {
      const [offset, ...weights] = numbers.splice(0, row + 2);
      return sum + weights.reduce((y, weight, column) => y + weight * sample[column], offset) ** 2;
    }, constant);
  for (const [index, surprise] of surpriseOf(samples, mixture).entries()) {
    expect(surprise).toBeCloseTo(Math.min(...mixture.map((component) => byFormula(samples[index], component))), 3);
  }
  const [first, second, between] = surpriseOf(
    [
      [0, 0, 0],
      [0, 10, 20],
      [0, 5, 10],
    ],
    mixture,
  );
  expect(second - first).toBeCloseTo(Math.log(3), 0);
  expect(between).toBeGreaterThan(second + 20);
});

test.each([0.01, 0.05, 0.2])('limits from 60 objects reject about %f of new ones', (share) => {
  const random = randomFrom(2);
  const object = () => ({ surface: Math.exp(0.5 * bell(random)), pit: random() ** -0.5, line: Math.exp(bell(random)) });
  const shares = times(40, () => {
    const calibration = calibrate(times(60, object), [], share);
    const isRejected = (values) => scoreOf(values, calibration) > 1;
    return countOf(times(500, object), isRejected) / 500;
  });
  const mean = shares.reduce((sum, value) => sum + value) / shares.length;
  expect(mean).toBeLessThan(1.2 * share + 0.005);
  expect(mean).toBeGreaterThan(0.6 * share);
});

test('an object that lacks some figures is rejected about as often as one that shows all', () => {
  const random = randomFrom(5);
  const few = ['surface', 'patch', 'pit', 'line'];
  const all = [
    ...few,
    'shape',
    ...['fine', 'middle', 'coarse'].flatMap((scale) => [`${scale}Detail`, `${scale}Pattern`]),
  ];
  const object = (names) => {
    const oddness = bell(random);
    return Object.fromEntries(names.map((name) => [name, Math.exp(0.3 * oddness + 0.2 * bell(random))]));
  };
  const calibration = calibrate(
    times(300, () => object(all)),
    [],
    0.05,
  );
  const rejects = (names) =>
    countOf(
      times(4000, () => object(names)),
      (values) => scoreOf(values, calibration) > 1,
    );
  expect(rejects(few) / rejects(all)).toBeGreaterThan(0.75);
  expect(rejects(few) / rejects(all)).toBeLessThan(1.33);
});

test('faulty examples give more weight to the figure that shows them', () => {
  const random = randomFrom(4);
  const names = ['surface', 'patch', 'pit', 'line', 'grain', 'step'];
  const object = (rise = 0) =>
    Object.fromEntries(names.map((name) => [name, Math.exp(0.4 * bell(random) + (name === 'grain' ? rise : 0))]));
  const [sound, faulty, others] = [
    times(60, () => object()),
    times(20, () => object(1.2)),
    times(300, () => object(1.2)),
  ];
  const caught = (calibration) => countOf(others, (values) => scoreOf(values, calibration) > 1);
  expect(caught(calibrate(sound, faulty, 0.05))).toBeGreaterThan(1.5 * caught(calibrate(sound, [], 0.05)));
});

test('a quarter of the examples that are odd in the same way are taught as sound', async () => {
  const greened = ({ image, truth }) => ({
    ...image,
    data: image.data.map((value, at) => (at % 3 === 0 && truth[at / 3] ? 0.55 * value : value)),
  });
  const plainOnes = times(30, (index) => exampleOf('sound', orange('sound', index).image, index));
  const green = times(10, (index) => exampleOf('sound', greened(orange('sound', 40 + index)), 40 + index));
  const model = await taught([...plainOnes, ...green, ...examples.filter(({ kind }) => kind === 'empty')]);
  expect(model.examples.soundObjects).toBeGreaterThan(36);
  const unseen = await Promise.all(times(10, (index) => judged(greened(orange('sound', 100 + index)), model)));
  // The rarer kind may take all of the 5% of false rejects, which is a fifth of its own.
  expect(countOf(unseen, ({ score }) => score > 1)).toBeLessThan(5);
  expect((await judged(greened(orange('sound', 100)), plain)).score).toBeGreaterThan(2);
});
