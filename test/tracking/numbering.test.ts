import fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, chooseNext, noOrder } from '../../src/producer/items/capture-order.ts';
import { countSteps, provenSteps } from '../../src/tracking/numbering.ts';

const named = (name: string) => ({ name, input: name, tags: {}, arrivedAt: 1 });

function stepsOf(names: string[]) {
  const numbering = { rises: [] };
  return names.map(named).map((frame) => provenSteps(frame, countSteps(numbering, frame)));
}

test.each([
  [
    ['a1.png', 'a2.png', 'a5.png', 'a6.png'],
    [1, 1, 3, 1],
  ],
  [
    ['7/010.jp2', '7/012.jp2', '7/014.jp2', '7/018.jp2'],
    [1, 1, 1, 2],
  ],
  [
    ['t1033.jpg', 't1066.jpg', 't1100.jpg', 't1166.jpg'],
    [1, 1, 1, 1],
  ],
  [
    ['8.png', '9.png', '0.png', 'shot.png'],
    [1, 1, 1, 1],
  ],
])('the names %j are %j frames apart', (names, steps) => {
  expect(stepsOf(names)).toEqual(steps);
});

const digitsOf = (ms: number) => new Date(Math.round(ms)).toISOString().replace(/\D/g, '');
const inSeconds = [
  (ms) => `${digitsOf(ms).slice(0, 14)}.jpg`,
  (ms) => `cam2_${digitsOf(ms).slice(0, 8)}_${digitsOf(ms).slice(8, 14)}.jpg`,
  (ms) => `${new Date(Math.round(ms)).toISOString().slice(0, 19).replaceAll(':', '-')}.png`,
  (ms) => `${Math.floor(ms / 1000)}.jpg`,
];
const finer = [(ms) => `${digitsOf(ms)}.jpg`, (ms) => `${digitsOf(ms)}000.jpg`, (ms) => `${Math.round(ms)}.jpg`];
const turnsOfClock = ['2027-01-05T12:01:00Z', '2027-01-05T13:00:00Z', '2027-02-01T00:00:00Z'].map(Date.parse);
const upTo = (count: number) => [...Array(count).keys()];

test.each([
  ['whole seconds', inSeconds, fc.oneof(fc.constantFrom(1000, 2000, 10_000), fc.integer({ min: 1000, max: 9000 }))],
  ['finer parts', finer, fc.oneof(fc.constantFrom(40, 100, 1000 / 30), fc.integer({ min: 20, max: 2000 }))],
])('times in %s show no gap where the minute, the hour or the month turns', (_, formats, intervals) => {
  const cameras = [fc.constantFrom(...formats), intervals, fc.constantFrom(...turnsOfClock), fc.nat(999)];
  fc.assert(
    fc.property(...cameras, (format, interval, turn, phase) => {
      const names = upTo(90).map((frame) => format(turn + phase + (frame - 60) * interval));
      expect(stepsOf(names)).toEqual(Array(90).fill(1));
    }),
    { numRuns: 500 },
  );
});

test("a steady camera's times show a short gap, and a pause off its beat or a long one is none", () => {
  const stepsAfter = (format, intervals: number) =>
    stepsOf([...upTo(20), 19 + intervals].map((frame) => format(turnsOfClock[0] + (frame * 1000) / 30))).at(-1);
  for (const format of finer)
    expect([2, 3, 12, 2.5, 7.3, 13, 300].map((intervals) => stepsAfter(format, intervals))).toEqual([
      2, 3, 12, 1, 1, 1, 1,
    ]);
});

test("a counter's short gaps are not taken for the turn of a minute", () => {
  const counters = [
    fc.nat(300_000),
    fc.constantFrom(1, 2, 16, 20, 40, 100),
    fc.integer({ min: 1, max: 15 }),
    fc.nat(9),
  ];
  fc.assert(
    fc.property(...counters, (first, rise, steps, length) => {
      const names = [...upTo(12), 11 + steps].map(
        (frame) => `${String((first + frame) * rise).padStart(length, '0')}.png`,
      );
      expect(stepsOf(names)).toEqual([...Array(12).fill(1), steps]);
    }),
    { numRuns: 2000 },
  );
});

test('a feed does not wait for missing frames where the minute turns', () => {
  const waiting = (time: string) => ({ frame: named(`20270105_${time}.jpg`), number: Number(time) });
  const order = ['120057', '120058', '120059'].reduce((state, time) => advance(state, waiting(time)).state, noOrder());
  expect(['120100', '120105'].map((time) => chooseNext(order, [waiting(time)]).waitMs)).toEqual([0, 500]);
});
