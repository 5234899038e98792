import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { evaluationOf } from '../../src/monitor/server/evaluation.ts';
import { countChoices, findFrames, listQuerySchema, searchFrames } from '../../src/monitor/server/frame-list.ts';
import { assess, recentOf } from '../../src/monitor/server/progress.ts';
import { causesOf, tagsOf } from '../../src/monitor/server/run-facts.ts';
import { timelineOf } from '../../src/monitor/server/timeline.ts';
import { Newest } from '../../src/runs/reports/newest.ts';
import { ago, indexOf, line, now } from '../support/monitor.ts';

const fiveMinutes = { to: now, rangeMs: 300_000 };

it('gives the latest frames newest first, with their medians', () => {
  const { latest, live } = assess(indexOf(line({ from: 2500, count: 5000, S: 0.1 }).reverse()), [], now);
  expect(recentOf({ latest, live }, true)).toMatchObject({
    frames: 100,
    medianLatency: 0.1,
    medianPeakS: 0.5,
    failed: 0,
  });
  expect(latest.map((row) => row.finishedAt)).toEqual(latest.map((_, place) => ago(0.4 + place / 2)));
});

it('keeps the newest hundred of any number, in any order', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(500), { maxLength: 400, size: 'max' }), (times) => {
      const newest = new Newest();
      for (const finishedAt of times) newest.add({ finishedAt });
      expect(newest.list().map(({ finishedAt }) => finishedAt)).toEqual(times.toSorted((a, b) => b - a).slice(0, 100));
    }),
  );
});

describe('the timeline', () => {
  it('has the rates and the latency of a steady line', () => {
    const timeline = timelineOf(indexOf(line({ from: 400, count: 800, S: 0.1 })).entries, fiveMinutes);
    expect(timeline.times).toHaveLength(60);
    for (const [series, value] of Object.entries({ arrived: 2, finished: 2, medianLatency: 0.1, lowestPeakS: 0.5 })) {
      expect(new Set(timeline[series])).toEqual(new Set([value]));
    }
  });

  it('has the shares of rejects and of grades among objects, not among frames', () => {
    const kinds = [
      { verdict: 'reject', score: 3, objectCount: 9, rejectCount: 2, gradeCounts: { extra: 7, reject: 2 } },
      { verdict: 'pass', score: 0.5, objectCount: 1, rejectCount: 0, gradeCounts: { juice: 1 } },
    ];
    const frames = line({ from: 400, count: 800 }).map((frame, place) => ({ ...frame, ...kinds[place % 2] }));
    const { verdicts } = timelineOf(indexOf(frames).entries, { ...fiveMinutes, grades: ['extra', 'juice', 'reject'] });
    expect(verdicts.total).toMatchObject({ objects: 3000, rejects: 600 });
    const series = [verdicts.rejectShare, ...verdicts.grades.map(({ shares }) => shares), verdicts.highScore];
    expect(series.map((values) => [...new Set(values)])).toEqual([[0.2], [0.7], [0.1], [0.2], [3]]);
  });

  it('has no empty steps where few of many frames are done', () => {
    const { finished } = timelineOf(indexOf(line({ count: 5000, gap: 0, takes: 3 })).entries, fiveMinutes);
    expect(finished).not.toContain(0);
  });

  it('has at each time the frames that had come and not ended', () => {
    const frame = fc.tuple(fc.integer({ min: 1, max: 900 }), fc.option(fc.nat(400), { nil: undefined }));
    fc.assert(
      fc.property(fc.array(frame, { minLength: 1, maxLength: 40 }), fc.nat(9), (pairs, offset) => {
        const frames = pairs.map(([age, takes]) => ({ receivedAt: ago(age), finishedAt: takes && ago(age - takes) }));
        const index = indexOf(frames.map((each) => ({ ...each, finishedAt: each.finishedAt || undefined })));
        const { times, backlog } = timelineOf(index.entries, { ...fiveMinutes, to: now + offset * 1000 });
        const waitingAt = (time) =>
          frames.filter((each) => each.receivedAt < time && !(each.finishedAt && each.finishedAt < time));
        expect(backlog.map((count) => count ?? 0)).toEqual(times.map((time) => waitingAt(time).length));
      }),
    );
  });
});

describe("a run's frames", () => {
  const done = (finishedAgo) => ({ receivedAt: ago(100), finishedAt: ago(finishedAgo) });
  const index = indexOf([
    { name: 'a/Cafe\u0301-10.png', ...done(5), S: 0.7, tags: { lot: '7', lane: 'Left' } },
    { name: 'a/Café-9.png', ...done(3), S: 0.1, status: 'discarded', tags: { lot: '77' } },
    { name: 'b.png', ...done(4), S: 0.4, salientCount: 1, salientArea: 50 },
    { name: 'c.png', ...done(1), code: 'truncated' },
    { name: 'd.png', receivedAt: ago(100) },
    { name: 'e.png', ...done(2), S: 0.5, salientCount: 2, salientArea: 90 },
  ]);
  const places = new Map([...index.entries.values()].map((row, place) => [row, place]));
  const searched = (query) => searchFrames(index.entries.values(), queryOf(query));
  const queryOf = (query) => listQuerySchema.parse({ order: 'newest', ...query });

  it.each([
    [{}, [3, 5, 1, 2, 0, 4]],
    [{ order: 'lowest-s' }, [1, 2, 5, 0, 3, 4]],
    [{ order: 'highest-s' }, [0, 5, 2, 1, 3, 4]],
    [{ order: 'salient', status: 'salient' }, [5, 2]],
    [{ order: 'name', name: ' CAFÉ' }, [1, 0]],
    [{ order: 'unheard of', page: 'x', status: 'pending' }, [4]],
    [{ status: 'discarded' }, [1]],
    [{ cause: 'truncated' }, [3]],
    [{ tag: 'lot = 7' }, [0]],
    [{ tag: 'lot 7' }, [0]],
    [{ tag: 'Lane  Left' }, [0]],
    [{ tag: 'lef' }, [0]],
    [{ tag: 'ot=7' }, [1, 0]],
    [{ tag: 'left' }, [0]],
    [{ tag: 'lot' }, [1, 0]],
    [{ tag: 'lot=7 lane=left' }, [0]],
    [{ tag: 'lane left, lot 77' }, []],
    [{ group: 'lot=7' }, [0]],
    [{ from: `${ago(4)}`, to: `${ago(3)}` }, [1, 2]],
    [{ name: '.*' }, []],
  ])('are found by %j', (query, expected) => {
    expect(findFrames(searched(query), queryOf(query)).map((row) => places.get(row))).toEqual(expected);
  });

  it('are counted for each status beside the other filters', () => {
    const counts = (query) => Object.fromEntries(countChoices(searched(query), queryOf(query)).status);
    expect(counts({ status: 'failed' })).toEqual({
      '': 6,
      accepted: 3,
      salient: 2,
      discarded: 1,
      failed: 1,
      pending: 1,
    });
    expect(counts({ status: 'failed', tag: 'lot' })).toEqual({ '': 2, accepted: 1, discarded: 1 });
  });

  it('offer their causes and tags', () => {
    expect({ causes: causesOf(index.entries.values()), ...tagsOf(index.entries.values()) }).toEqual({
      tagKeys: ['lane', 'lot'],
      causes: [{ code: 'truncated', count: 1, example: '/frames/c.png is truncated.' }],
      tags: ['lane=Left', 'lot=7', 'lot=77'],
    });
  });

  it('are forgotten past a limit in a feed, except those that wait', () => {
    const held = indexOf([{ receivedAt: ago(200) }, ...line({})], { limit: 20 });
    expect(held.entries.size).toBe(20);
    expect(held.counts).toMatchObject({ listed: 20, pending: 1, accepted: 19 });
    expect(held.since).toBe(ago(10));
  });
});

it("puts each score of an evaluation on its verdict's side of the limit, also that of a frame with no object", () => {
  const judged = fc.oneof(
    fc
      .double({ min: 0, max: 2, noNaN: true })
      .map((score) => ({ score, objectCount: 1, verdict: score > 1 ? 'reject' : 'pass' })),
    fc
      .constantFrom('empty', 'reject')
      .map((verdict) => ({ score: 0, objectCount: 0, verdict, camera: { fit: verdict === 'empty' } })),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom('sound', 'faulty'), judged), { minLength: 1 }), (examples) => {
      const frames = examples.map(([truth, result]) => ({ receivedAt: 0, finishedAt: 1, tags: { truth }, ...result }));
      const { scores, mistakes } = evaluationOf([...indexOf(frames).entries.values()]);
      expect(scores.sound.filter((score) => score > 1)).toHaveLength(mistakes.sound?.count ?? 0);
      expect(scores.faulty.filter((score) => score <= 1)).toHaveLength(mistakes.faulty?.count ?? 0);
    }),
  );
});
