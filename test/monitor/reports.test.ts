import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { paceLine } from '../../src/cli/output/run-status.ts';
import { facetsOf, findFrames, frameQuerySchema } from '../../src/monitor/server/frame-list.ts';
import { assess } from '../../src/monitor/server/progress.ts';
import { timelineOf } from '../../src/monitor/server/timeline.ts';
import { WatchedRun } from '../../src/monitor/server/watched-run.ts';
import { archiveInputs, madeUpFrame, recipe } from '../support/monitor.ts';

const now = Date.parse('2030-01-01T12:00:00Z');
const archive = { inputs: archiveInputs, listing: 'all' };
const ago = (seconds) => now - 1000 * seconds;

function indexOf(frames, { limit, listing, ...run } = {}) {
  const file = { name: 'line', createdAt: new Date(ago(600)).toISOString(), recipe, inputs: {}, state: 'active' };
  const index = new WatchedRun({ ...file, ...run }, undefined, limit);
  for (const [place, frame] of frames.entries()) {
    for (const line of madeUpFrame({ name: `${place}.png`, ...frame })) index.apply({ ...line, listing });
  }
  return index;
}

/** `count` frames from `from` seconds ago, `gap` seconds apart, done one after another in `takes` seconds each. */
function line({ from = 100, count = 200, gap = 0.5, takes = 0.1, doneUntil = 0, ...rest }) {
  let freeAt = 0;
  return Array.from({ length: count }, (_, place) => {
    const receivedAt = ago(from - place * gap);
    freeAt = Math.max(freeAt, receivedAt) + takes * 1000;
    return { receivedAt, finishedAt: freeAt <= ago(doneUntil) ? freeAt : undefined, ...rest };
  });
}

describe("a line's condition", () => {
  it.each([
    ['keeping-up', 'each frame is done before the next', line({})],
    ['keeping-up', 'one frame hangs while the others go on', [{ receivedAt: ago(90) }, ...line({})]],
    ['keeping-up', 'frames are rare and slow', line({ from: 1250, count: 11, gap: 120, takes: 60 })],
    ['keeping-up', 'the first frame after a break is in hand', [...line({ from: 900 }), { receivedAt: ago(1) }]],
    ['falling-behind', 'frames take longer than their gap', line({ takes: 0.7 })],
    ['falling-behind', 'frames expire', [...line({}), { receivedAt: ago(9), finishedAt: ago(4), code: 'expired' }]],
    ['catching-up', 'a burst drains', line({ gap: 0, takes: 1 })],
    ['stalled', 'frames wait and none ends', line({ doneUntil: 40 })],
    ['failing', 'every frame is broken', line({ code: 'truncated' })],
    ['idle', 'the camera has stopped', line({ from: 200 })],
    ['idle', 'nothing has come yet', []],
  ])('is %s when %s', (condition, _, frames) => {
    expect(assess(indexOf(frames), now).progress.condition).toBe(condition);
  });

  it('is judged as a line where an archive went into the same run before', () => {
    expect(assess(indexOf(line({}), { inputs: archiveInputs }), now).progress.condition).toBe('keeping-up');
  });

  it('gives the rate, and the latest frames newest first', () => {
    const { progress, recent, latest } = assess(indexOf(line({ from: 2500, count: 5000 }).reverse()), now);
    expect(progress.rate).toBeCloseTo(2, 1);
    expect(recent).toMatchObject({ frames: 100, medianLatency: 0.1, medianS: 0.5, failed: 0 });
    expect(latest.map((row) => row.finishedAt)).toEqual(latest.map((_, place) => ago(0.4 + place / 2)));
  });
});

describe("an archive's progress", () => {
  const progressOf = (index) => assess(index, now).progress;

  it('tells the time left from the recent rate', () => {
    const progress = progressOf(indexOf(line({ count: 1000, gap: 0, takes: 0.5 }), archive));
    expect(progress).toMatchObject({ condition: 'running', rate: 2, secondsLeft: 400, counts: { pending: 800 } });
  });

  it('is the same in `runs status`', () => {
    const frames = (doneUntil) => line({ count: 1000, gap: 0, takes: 0.5, doneUntil });
    const lineOf = (doneUntil, state = 'active') => paceLine(indexOf(frames(doneUntil), { ...archive, state }), now);
    expect(lineOf(0)).toBe('The latest frame ended 0.0 s ago: 2 frames/s, 6 min 40 s left');
    expect(lineOf(0, 'paused')).toBe('The latest frame ended 0.0 s ago');
    expect(lineOf(50)).toBe('The latest frame ended 50 s ago');
  });

  it('is finished only once its listing is', () => {
    const index = indexOf(line({}), archive);
    expect(progressOf(index).condition).toBe('running');
    index.apply({ listedAll: 'all' });
    expect(progressOf(index)).toMatchObject({ condition: 'finished', secondsLeft: undefined });
  });

  it('stays an archive when a mended file is retried', () => {
    const index = indexOf([{ receivedAt: ago(9), finishedAt: ago(8), code: 'truncated' }], archive);
    const [{ entry }] = index.rows.values();
    index.apply({ listed: { ...entry.frame, id: 'f1', receivedAt: new Date(now).toISOString() } });
    expect(progressOf(index).condition).toBe('running');
  });

  it('promises no time when its producer is dead or paused', () => {
    const frames = line({ gap: 0, takes: 1, doneUntil: 50 });
    for (const [state, condition] of Object.entries({ active: 'stalled', paused: 'paused' })) {
      const progress = progressOf(indexOf(frames, { ...archive, state }));
      expect(progress).toMatchObject({ condition, rate: 0, secondsLeft: undefined });
    }
  });
});

describe('the timeline', () => {
  it('has the rates and the latency of a steady line', () => {
    const timeline = timelineOf(indexOf(line({ from: 400, count: 800 })).rows, now, 300_000);
    expect(timeline.times).toHaveLength(60);
    for (const [series, value] of Object.entries({ arrived: 2, finished: 2, medianLatency: 0.1, lowestS: 0.5 })) {
      expect(new Set(timeline[series])).toEqual(new Set([value]));
    }
  });

  it('has no empty steps where few of many frames are done', () => {
    const { finished } = timelineOf(indexOf(line({ count: 5000, gap: 0, takes: 3 })).rows, now, 300_000);
    expect(finished).not.toContain(0);
  });

  it('has at each time the frames that had come and not ended', () => {
    const frame = fc.tuple(fc.integer({ min: 1, max: 900 }), fc.option(fc.nat(400), { nil: undefined }));
    fc.assert(
      fc.property(fc.array(frame, { minLength: 1, maxLength: 40 }), fc.nat(9), (pairs, offset) => {
        const frames = pairs.map(([age, takes]) => ({ receivedAt: ago(age), finishedAt: takes && ago(age - takes) }));
        const index = indexOf(frames.map((each) => ({ ...each, finishedAt: each.finishedAt || undefined })));
        const { times, backlog } = timelineOf(index.rows, now + offset * 1000, 300_000);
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
  const places = new Map([...index.rows.values()].map((row, place) => [row, place]));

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
    [{ tag: 'left' }, [0]],
    [{ tag: 'lot' }, [1, 0]],
    [{ name: '.*' }, []],
  ])('are found by %j', (query, expected) => {
    expect(findFrames(index, frameQuerySchema.parse(query)).map((row) => places.get(row))).toEqual(expected);
  });

  it('offer their causes and tags', () => {
    expect(facetsOf(index)).toEqual({
      salientFrames: 2,
      causes: [{ code: 'truncated', count: 1, example: '/frames/c.png is truncated.' }],
      tags: ['lane=Left', 'lot=7', 'lot=77'],
    });
  });

  it('are forgotten past a limit in a feed, except those that wait', () => {
    const held = indexOf([{ receivedAt: ago(200) }, ...line({})], { limit: 20 });
    expect([held.rows.size, held.entries.size]).toEqual([20, 20]);
    expect(held.counts).toMatchObject({ listed: 20, pending: 1, accepted: 19 });
    expect(held.since).toBe(ago(10));
  });
});
