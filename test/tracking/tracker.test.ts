import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { gaussian, seeded } from '../../src/simulator/random.ts';
import { judgeItem } from '../../src/tracking/item.ts';
import { expectedShift } from '../../src/tracking/motion.ts';
import { scoreOfViews } from '../../src/tracking/score.ts';
import { Tracker } from '../../src/tracking/tracker.ts';
import { type BeltPlan, follow, framesOf, rules } from './belts.ts';

const anyBelt = fc.record({
  seed: fc.nat(),
  count: fc.constant(16),
  lanes: fc.integer({ min: 1, max: 4 }),
  views: fc.constantFrom(3, 4.3, 8, 15, 30),
  pitch: fc.constantFrom(1.15, 1.8, 3, 8),
  jitter: fc.constantFrom(0, 1),
  direction: fc.constantFrom('right', 'left', 'down', 'up'),
}) as fc.Arbitrary<BeltPlan>;

function expectEachOnce(plan: BeltPlan) {
  const { items, seen, joined, doubled } = follow(plan);
  expect({ count: items.length, joined, doubled }).toEqual({ count: seen, joined: 0, doubled: 0 });
  return items;
}

const forAnyBelt = (check: (plan: BeltPlan) => unknown, numRuns = 15) =>
  fc.assert(
    fc.property(fc.noBias(anyBelt), (plan) => void check(plan)),
    { numRuns, endOnFailure: true },
  );

describe('each item is counted once', () => {
  test.each<[string, BeltPlan]>([
    ['on a steady belt', {}],
    ['under a camera that shakes', { shake: 0.1 }],
    ['where the speed varies', { speedAt: (frame) => 1 + 0.3 * Math.sin(frame / 6) }],
    ['where the belt stops and starts', { speedAt: (frame) => Number(frame % 23 < 14) }],
    ['where goods roll and change their outline', { wobble: 0.05, jitter: 1 }],
    ['where frames fail', { fateOf: (frame) => (frame > 10 && frame % 9 < 2 ? 'failed' : undefined) }],
    ['where frames are missing', { fateOf: (frame) => (frame > 10 && frame % 11 < 3 ? 'missing' : undefined) }],
    ['where objects are missed', { miss: 0.05, views: 12 }],
    ['where objects break in two', { split: 0.04, views: 12 }],
  ])('%s', (_, trouble) => forAnyBelt((plan) => expectEachOnce({ ...plan, ...trouble })));

  test('among specks that are no item', () => {
    // One in the first pictures cannot be told from an item that was missed.
    const { items, joined, doubled } = follow({ ghost: 0.3, views: 12 });
    expect({ joined, doubled }).toEqual({ joined: 0, doubled: 0 });
    expect(items.filter(({ frames }) => Number(frames.at(-1)) > 6)).toHaveLength(40);
  });

  test('where goods are all alike and evenly spaced', () => {
    for (const views of [3, 4.3, 8]) expectEachOnce({ views, jitter: 0, variety: 0, wobble: 0.003 });
  });

  test('where such goods, after a gap, lie just as those before it did', () => {
    for (const [views, gap] of [4.3, 8, 15].flatMap((views) => [5, 9, 30].map((gap) => [views, gap]))) {
      const fateOf = (frame) => (frame >= 20 && frame < 20 + gap ? 'missing' : undefined);
      expectEachOnce({ count: 120, views, jitter: 0, variety: 0.01, fateOf });
    }
  });

  test('where the belt stops within a gap, and the goods differ in size', () => {
    const isInGap = (frame) => frame >= 30 && frame < 40;
    const speedAt = (frame) => Number(!isInGap(frame));
    expectEachOnce({ count: 60, lanes: 3, speedAt, fateOf: (frame) => (isInGap(frame) ? 'failed' : undefined) });
  });

  test('where a frame is dropped and no number shows it', () => {
    expectEachOnce({ fateOf: (frame) => (frame % 13 === 12 ? 'unnoticed' : undefined) });
  });

  test('where goods join into clumps and part again, whose outline rejects none', () => {
    const items = expectEachOnce({ views: 20, pitch: 1.12, join: 0.15 });
    expect(items.filter(({ verdict }) => verdict === 'reject')).toEqual([]);
  });
});

test('a long gap is bridged by the mean velocity, not by that of the last few frames', () => {
  const tracker = new Tracker();
  // The belt moves 12 pixels a frame, and 8.4 in the last three.
  const frames = [...framesOf({ views: 30, speedAt: (frame) => (frame < 56 ? 1 : 0.7) })];
  for (const frame of frames.slice(0, 60)) tracker.add(frame);
  expect(tracker.state.motion.velocity.x).toBeLessThan(9.5);
  expect(expectedShift(tracker.state.motion, 40).x / (40 * 12)).toBeCloseTo(0.95, 1);
});

test('an item that a gap kept from being seen whole is rejected', () => {
  const items = expectEachOnce({
    lanes: 1,
    pitch: 3,
    fateOf: (frame) => (frame > 12 && frame % 19 < 10 ? 'failed' : undefined),
  });
  const unseen = items.filter(({ seenWhole }) => !seenWhole);
  expect(unseen.length).toBeGreaterThan(3);
  for (const item of unseen)
    expect(item).toMatchObject({ verdict: 'reject', reason: expect.stringMatching('never seen whole') });
});

test('an item is given with the first frame that no longer shows it', () => {
  const tracker = new Tracker();
  const delays = [...framesOf({})].flatMap((frame) =>
    tracker.add(frame).map(({ position }) => Number(frame.id) - Number(position.frame)),
  );
  expect(delays).toEqual(Array(40).fill(1));
});

test('a long stop takes bounded memory, and keeps a fault that one view showed', () => {
  const scoreOf = (item: number, view: number) => (item === 2 && view === 700 ? 3 : 0.2);
  const [tracker, sizes, passages] = [new Tracker(), [], []];
  for (const frame of framesOf({
    count: 12,
    ghost: 0.05,
    scoreOf,
    speedAt: (frame) => Number(frame < 9 || frame > 1500),
  })) {
    passages.push(...tracker.add(frame));
    if (frame.id === '500' || frame.id === '1500') sizes.push(JSON.stringify(tracker.state).length);
  }
  expect(sizes[1]).toBeLessThan(2 * sizes[0]);
  const items = passages.map((passage) => judgeItem(passage, () => rules));
  expect(items).toHaveLength(12);
  expect(items.filter(({ verdict }) => verdict === 'reject')).toMatchObject([
    { views: expect.toSatisfy((views) => views > 1400), frames: expect.toSatisfy(({ length }) => length === 100) },
  ]);
});

test('a tracker that is made from its saved state goes on the same', () => {
  forAnyBelt((plan) => {
    const frames = [...framesOf({ ...plan, count: 8, miss: 0.05, split: 0.05, join: 0.3, ghost: 0.1 })];
    const steady = new Tracker();
    let saved = JSON.stringify(steady.state);
    for (const frame of frames) {
      const restored = new Tracker(JSON.parse(saved));
      expect(JSON.stringify(restored.add(frame))).toBe(JSON.stringify(steady.add(frame)));
      saved = JSON.stringify(restored.state);
    }
  }, 6);
});

describe('the verdict', () => {
  test.each([0, 0.3, 0.7, 1])(
    'keeps the false rejects where views differ by %f of the spread between objects',
    (own) => {
      const random = seeded(1);
      for (const [views, falseRejects, limit] of [
        [3, 0.05, 1.645],
        [10, 0.05, 1.645],
        [30, 0.05, 1.645],
        [10, 0.02, 2.054],
      ]) {
        const scores = Array.from({ length: 3000 }, () => {
          const shared = Math.sqrt(1 - own * own) * gaussian(random);
          return scoreOfViews(
            Array.from({ length: views }, () => Math.max(0, shared + own * gaussian(random)) / limit),
            falseRejects,
          );
        });
        const rejected = scores.filter((score) => score > 1).length / scores.length;
        expect(Math.abs(rejected / falseRejects - 1), `${views} views`).toBeLessThan(0.4);
      }
    },
  );

  test('rejects for a fault in any one of 30 views, and names that view', () => {
    const random = seeded(1);
    const scoreOf = (item: number, view: number) => (view === item + 5 ? 2 : Math.max(0, 0.5 * gaussian(random)));
    for (const { verdict, frames, worstFrame, truth } of follow({ count: 19, views: 30, scoreOf }).items) {
      expect([verdict, worstFrame]).toEqual(['reject', frames[truth[0] + 5]]);
    }
  });

  test("heeds a fault in a view that the edge cuts, unless this line's sound goods all score high there", () => {
    const rejectedWith = (scoreOf) =>
      follow({ scoreOf })
        .items.filter(({ verdict }) => verdict === 'reject')
        .flatMap(({ truth }) => truth);
    expect(rejectedWith((item, _, isCut) => (item === 30 && isCut ? 4 : 0.2))).toEqual([30]);
    expect(rejectedWith((_item, _view, isCut) => (isCut ? 4 : 0.2))).toEqual([]);
  });

  test('gives one grade, by the sizes of the whole views, and by one of two models', () => {
    const grades = [{ grade: 'large', min: { width: 55 } }, { grade: 'small' }];
    const tracker = new Tracker();
    const items = [...framesOf({ variety: 0.2 })]
      .flatMap((frame) => tracker.add({ ...frame, rules: Number(Number(frame.id) > 20) }))
      .map((passage) => judgeItem(passage, (number) => ({ ...rules, grades, model: `model-${number}` })));
    expect(items.map(({ grade }) => grade)).toEqual(items.map(({ width }) => (width >= 55 ? 'large' : 'small')));
    expect(Math.min(...items.map(({ width }) => width))).toBeGreaterThan(46);
    expect(new Set(items.map(({ grade, model }) => `${grade} ${model}`)).size).toBe(4);
  });
});
