import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aurocOf, compareVerdicts, countMarks, evaluate, rateOf } from '../../src/grading/evaluation.ts';

test("a rate has Wilson's interval", () => {
  // Newcombe (1998), Statistics in Medicine 17, table II.
  const intervalOf = (count, of) => rateOf(count, of).interval.map((bound) => Number(bound.toFixed(4)));
  expect(intervalOf(81, 263)).toEqual([0.2553, 0.3662]);
  expect(intervalOf(0, 20)).toEqual([0, 0.1611]);
  expect(rateOf(0, 0)).toBeUndefined();
});

test('AUROC is the share of pairs in the right order, with ties as half, and the endless scores of unfit frames too', () => {
  const scores = fc.array(fc.constantFrom(0, 1, 2, 3, 4, 5, Infinity), { minLength: 1 });
  fc.assert(
    fc.property(scores, scores, (sound, faulty) => {
      const wins = sound.flatMap((low) => faulty.map((high) => (high === low ? 0.5 : Number(high > low))));
      expect(aurocOf(sound, faulty)).toBeCloseTo(wins.reduce((sum, win) => sum + win) / wins.length, 12);
    }),
  );
});

test('a faulty frame that is found empty is not caught, and the worst mistakes come first', () => {
  const trial = (input, truth, verdict, score) => ({ input, truth, verdict, score });
  const { falseRejects, caught, foundEmpty, mistakes, limits } = evaluate([
    trial('a', 'sound', 'pass', 0.5),
    trial('b', 'sound', 'reject', 1.1),
    trial('c', 'sound', 'reject', 3),
    trial('d', 'faulty', 'pass', 0.9),
    trial('e', 'faulty', 'empty', 0),
    trial('f', 'faulty', 'reject', 4),
    trial('g', 'empty', 'empty', 0),
    trial('h', 'other', 'reject', 9),
  ]);
  expect([falseRejects, caught, foundEmpty].map(({ count, of }) => [count, of])).toEqual([
    [2, 3],
    [1, 3],
    [1, 1],
  ]);
  expect(mistakes.map(({ input }) => input)).toEqual(['e', 'd', 'c', 'b']);
  expect(limits).toEqual([{ limit: 3, falseRejects: 0, caught: 1 / 3 }]);
});

test('marks are counted against defects and classes, pixel by pixel', () => {
  const labels = [1, 1, 2, 2, 2, 0];
  const regions = [
    { label: 1, area: 2, defect: false, class: 'meat' },
    { label: 2, area: 3, defect: true, class: 'constructor' },
  ];
  const marks = countMarks(labels, regions, { defect: [0, 1, 1, 0, 0, 1], constructor: [1, 0, 1, 1, 1, 0] });
  const { defects, classes } = evaluate([{ input: 'a', truth: 'faulty', verdict: 'reject', score: 2, marks }]);
  expect(defects).toMatchObject({ onMark: { share: 1 }, meanOverlap: 1 / 4 });
  expect(classes).toEqual({ accuracy: 3 / 4, confusion: { constructor: { meat: 1, constructor: 3 } } });
});

test('partial frames are in no figure, and one that is not fit is a reject at any limit', () => {
  const camera = { fit: false, cause: 'The lens is covered.' };
  expect(
    evaluate([
      { input: 'a', truth: 'sound', verdict: 'pass', score: 0.5 },
      { input: 'b', truth: 'sound', verdict: 'partial', score: 0.9 },
      { input: 'c', truth: 'sound', verdict: 'reject', score: 0, camera },
      { input: 'd', truth: 'faulty', verdict: 'partial', score: 0 },
      { input: 'e', truth: 'faulty', verdict: 'reject', score: 2 },
      { input: 'f', truth: 'empty', verdict: 'partial', score: 0 },
    ]),
  ).toMatchObject({
    falseRejects: { count: 1, of: 2 },
    caught: { count: 1, of: 1 },
    auroc: 0.5,
    limits: [],
    mistakes: [{ input: 'c' }, { input: 'f' }],
    partial: ['b', 'd'],
    unfit: [{ input: 'c', cause: camera.cause }],
  });
});

test.each([
  ['sound', 'reject', 'pass', 'mended'],
  ['faulty', 'reject', 'pass', 'added'],
  ['faulty', 'pass', 'empty', 'remaining'],
  ['faulty', 'pass', 'partial', 'remaining'],
  ['faulty', 'reject', 'partial', 'added'],
  ['faulty', 'partial', 'pass', 'added'],
  ['empty', 'partial', 'empty', 'mended'],
  ['sound', 'partial', 'partial', ''],
  ['sound', 'pass', 'pass', ''],
  ['other', 'pass', 'reject', ''],
])('a %s frame that goes from %s to %s is among the mistakes: %s', (truth, before, after, list) => {
  const changes = compareVerdicts(
    [{ input: 'a', truth, verdict: before }],
    [
      { input: 'a', truth, verdict: after },
      { input: 'b', truth, verdict: after },
    ],
  );
  expect(
    Object.entries(changes)
      .flatMap(([name, some]) => some.map(() => name))
      .join(),
  ).toBe(list);
});
