// A run's state, as the page and `runs status` both get it.
import { describe, expect, it } from 'vitest';
import { assess } from '../../src/monitor/server/progress.ts';
import { retryCommand } from '../../src/runs/reports/next-steps.ts';
import { explanation } from '../../src/runs/reports/state-words.ts';
import { ago, archiveInputs, asTaught, indexOf, line, now, passed, recipe, rejected } from '../support/monitor.ts';

function stateOf(index, ...producers) {
  const { progress } = assess(index, producers, now);
  return { ...progress, words: explanation(progress), commands: progress.steps.map(({ command }) => command) };
}

const producer = ({ started = 1000, reported = 1, ...rest } = {}) => ({
  line: 'default',
  problems: [],
  startedAt: ago(started),
  reportedAt: ago(reported),
  ...rest,
});
const feed = (status = {}, rest = {}) =>
  producer({
    feed: { folder: '/camera', backlog: { frames: 0 }, isCatchingUp: false, undelivered: [], ...status },
    ...rest,
  });

describe('a line', () => {
  const overwritten = line({ from: 53, count: 106 }).map((frame, at) =>
    at % 3 === 1 ? frame : { ...frame, code: 'superseded' },
  );

  it.each([
    ['keeping-up', 'each frame is done before the next', line({})],
    ['keeping-up', 'one frame hangs while the others go on', [{ receivedAt: ago(90) }, ...line({})]],
    ['keeping-up', 'frames are rare and slow', line({ from: 1250, count: 11, gap: 120, takes: 60 })],
    ['keeping-up', 'the first frame after a break is in hand', [...line({ from: 900 }), { receivedAt: ago(1) }]],
    ['keeping-up', 'frames were lost a while ago', [...line({ from: 300, code: 'superseded' }), ...line({})]],
    ['falling-behind', 'frames take longer than their gap', line({ takes: 0.7 })],
    ['falling-behind', 'frames expire', [...line({}), { receivedAt: ago(9), finishedAt: ago(4), code: 'expired' }]],
    ['falling-behind', 'frames are overwritten', overwritten],
    ['catching-up', 'a burst drains', line({ gap: 0, takes: 1 })],
    ['stalled', 'frames wait and none ends', line({ doneUntil: 40 })],
    ['failing', 'every frame is broken', line({ code: 'truncated' })],
    ['failing', 'its first four frames are broken', line({ from: 3, count: 4, code: 'truncated' })],
    [
      'failing',
      'two files in five are broken',
      line({}).map((frame, at) => ({ ...frame, code: at % 5 < 2 && 'corrupt' })),
    ],
    [
      'keeping-up',
      'one file in a hundred is broken',
      line({}).map((frame, at) => ({ ...frame, code: at % 100 === 95 && 'corrupt' })),
    ],
    [
      'rejecting',
      'a bad lot follows a sound one',
      [...line({ from: 400, count: 700, ...passed }), ...line({ from: 10, count: 20, ...rejected })],
    ],
    ['rejecting', 'it has rejected all from the start', line(rejected)],
    ['keeping-up', 'a third is always rejected', line({ ...rejected, objectCount: 3 })],
    [
      'keeping-up',
      'only old files were faulty',
      [...line({ ...rejected, isLive: false }), ...line({ from: 5, count: 9, ...passed })],
    ],
    [
      'unfit',
      'its lamp has failed',
      [...line(passed), ...line({ from: 3, count: 6, camera: { ...asTaught, fit: false, cause: 'Dark.' } })],
    ],
    ['drifting', 'its lamp has dimmed', line({ ...passed, camera: { ...asTaught, brightness: 0.5 } })],
    ['keeping-up', 'its camera is as taught', line({ ...passed, camera: asTaught })],
    ['idle', 'the camera has stopped', line({ from: 200 })],
    ['waiting', 'nothing has come yet', []],
  ])('is %s when %s', (condition, _, frames) => {
    expect(stateOf(indexOf(frames)).condition).toBe(condition);
    expect(stateOf(indexOf(frames), feed()).condition).toBe(condition);
  });

  it('is not keeping up once its feed has missed two reports', () => {
    const conditionAfter = (seconds) =>
      stateOf(indexOf(line({ from: 100 + seconds })), feed({}, { reported: seconds })).condition;
    expect([9, 12].map(conditionAfter)).toEqual(['keeping-up', 'idle']);
  });

  it('judges each of its feeds alone, until it is started again without one', () => {
    const from = (folder, frames) => frames.map((frame) => ({ ...frame, folder }));
    const index = indexOf([...from('/camera', line({})), ...from('/camera-2', line({ from: 200 }))], {
      feeds: ['/camera', '/camera-2'],
    });
    const second = (reported) => feed({ folder: '/camera-2' }, { line: 'west', reported });
    expect(stateOf(index, feed(), second(1))).toMatchObject({
      condition: 'idle',
      words: expect.stringMatching(/^west: .* Is the camera\?$/),
      feeds: [{ condition: 'keeping-up' }, { condition: 'idle' }],
      commands: [],
    });
    expect(stateOf(index, feed(), second(90)).commands).toEqual([
      'segline feed /camera-2 --out /results --run line --line west',
    ]);
    expect(stateOf(index, feed({}, { started: 50 }), second(90))).toMatchObject({
      condition: 'keeping-up',
      commands: [],
    });
  });

  it('advises made-up frames only where no model would judge them', () => {
    const commands = (attachments) => stateOf(indexOf([], { recipe: { ...recipe, attachments } }), feed()).commands;
    expect([{}, { model: [{}] }].map(commands)).toEqual([[expect.stringContaining('simulate')], []]);
  });

  it('counts the frames that it lost', () => {
    expect(stateOf(indexOf(overwritten)).words).toMatch(/^71 of 106 frames were lost/);
  });

  it('is not behind for what a retry finds superseded or leaves undone, and gives the command for that', () => {
    const index = indexOf([...line({ from: 900, count: 20, code: 'truncated' }), ...line({})]);
    const [mended, ...reopened] = [...index.entries.values()].slice(0, 20).map(({ outcome }) => outcome);
    index.apply({ outcome: { ...mended, status: 'superseded', finishedAt: new Date(ago(1)).toISOString() } });
    for (const { id } of reopened) index.apply({ reopened: id });
    expect(stateOf(index, feed(), producer())).toMatchObject({ condition: 'catching-up', backlog: 19, commands: [] });
    expect(stateOf(index, feed(), producer({ reported: 40 }))).toMatchObject({
      condition: 'keeping-up',
      backlog: 0,
      commands: ['segline runs resume line --out /results'],
    });
  });

  it('has its rate', () => {
    expect(stateOf(indexOf(line({ from: 2500, count: 5000 }))).rate).toBeCloseTo(2, 1);
  });

  it('is a line where an archive went into the same run before', () => {
    const index = indexOf([...line({ from: 900, listing: 'all' }), ...line({})], { inputs: archiveInputs });
    index.apply({ listedAll: 'all' });
    expect(stateOf(index)).toMatchObject({ condition: 'keeping-up', state: 'open', isFeed: true });
  });

  it('gives the cause and the backlog that only its feed knows', () => {
    const report = feed(
      { backlog: { frames: 100, oldestReceivedAt: ago(50) } },
      { problems: ['Waiting for /results: ENOSPC'] },
    );
    expect(stateOf(indexOf([...line({ from: 150 }), { receivedAt: ago(50) }]), report)).toMatchObject({
      condition: 'blocked',
      words: 'Waiting for /results: ENOSPC. 100 frames waiting, the oldest for 50 s.',
    });
  });

  it('does not keep up while a receiver refuses its messages', () => {
    const state = stateOf(indexOf(line({})), feed({ undelivered: ['The webhook answers 500.'] }));
    expect(state).toMatchObject({ condition: 'undelivered', words: expect.stringContaining('answers 500.') });
  });

  it.each([0.2, 2, 8, 20])('is catching up %d s after a restart, while its backlog falls', (since) => {
    const before = [...line({ from: 145 + since }), { receivedAt: ago(45 + since) }];
    const found = line({ from: since, count: 90, gap: 0, takes: 0.5, isLive: false });
    const index = indexOf([...before, ...found, ...line({ from: since, count: Math.ceil(2 * since) })]);
    expect(stateOf(index, feed({}, { started: since })).condition).toBe('catching-up');
  });

  it('tells a stopped camera from a stopped feed, and gives the whole command for that', () => {
    const index = indexOf(line({ from: 200 }), { recipe: { ...recipe, bands: '1-3', attachments: { mask: [{}] } } });
    expect(stateOf(index, feed())).toMatchObject({ words: expect.stringContaining('Is the camera?'), commands: [] });
    expect(stateOf(index, feed({ stackSize: 5 }, { reported: 95, line: 'east' }))).toMatchObject({
      words: expect.stringContaining('Its feed has stopped'),
      commands: [
        'segline feed /camera --out /results --run line --line east --stack-size 5 --bands 1-3 --mask /results/line',
      ],
    });
  });
});

describe('an archive', () => {
  function archive(frames, run = {}) {
    const index = indexOf(frames, { listing: 'all', ...run });
    index.apply({ listedAll: 'all' });
    return index;
  }
  const resume = ['segline runs resume line --out /results'];

  it('tells the time left from the recent rate', () => {
    const state = stateOf(archive(line({ count: 1000, gap: 0, takes: 0.5 })));
    expect(state).toMatchObject({ condition: 'running', rate: 2, secondsLeft: 400, counts: { pending: 800 } });
  });

  it.each([3, 8, 40])('leaves a pause out of the time left, %d frames after it', (count) => {
    const before = line({ from: 7200, count: 50, gap: 0, takes: 0.1 });
    const after = line({ from: count / 10, count: count + 70, gap: 0, takes: 0.1 });
    const index = archive([...before, ...after.map((frame) => ({ ...frame, receivedAt: ago(7200) }))]);
    // A rate is taken over a second at least.
    for (const producers of [[], [producer({ started: count / 10 })]]) {
      expect(stateOf(index, ...producers).secondsLeft).toBeGreaterThan(6);
      expect(stateOf(index, ...producers).secondsLeft).toBeLessThan(count < 10 ? 36 : 8);
    }
  });

  it('of slow frames runs while its producer reports, and has stalled once that has missed two reports', () => {
    const slow = (doneUntil) => archive(line({ from: 900, count: 30, gap: 0, takes: 45, doneUntil }));
    expect(stateOf(slow(40), producer()).condition).toBe('running');
    expect(stateOf(archive([{ receivedAt: ago(44) }]), producer({ started: 44 })).condition).toBe('running');
    expect(stateOf(slow(12), producer({ reported: 12 }))).toMatchObject({
      condition: 'stalled',
      secondsLeft: undefined,
      commands: resume,
    });
  });

  it('promises no time when it is silent or paused', () => {
    const frames = line({ gap: 0, takes: 1, doneUntil: 50 });
    for (const [state, condition] of Object.entries({ active: 'stalled', paused: 'paused' })) {
      expect(stateOf(archive(frames, { state }))).toMatchObject({
        condition,
        rate: 0,
        secondsLeft: undefined,
        commands: resume,
      });
    }
  });

  it('is not whole while its listing is not', () => {
    expect(stateOf(indexOf(line({}), { listing: 'all' }))).toMatchObject({
      condition: 'running',
      secondsLeft: undefined,
    });
    expect(stateOf(indexOf(line({ from: 200 }), { listing: 'all' }))).toMatchObject({
      state: 'unfinished',
      condition: 'stalled',
      words: expect.stringContaining('200 of 200 frames listed so far'),
    });
  });

  it('stays finished when it is paused, and is empty with no image', () => {
    expect(stateOf(archive(line({}), { state: 'paused' }))).toMatchObject({
      state: 'finished',
      condition: 'finished',
      commands: [],
    });
    expect(stateOf(archive([])).condition).toBe('empty');
  });

  it('offers no command once it is cancelled, since each would be refused', () => {
    const frames = line({ gap: 0, takes: 1, code: 'truncated' });
    const [active, cancelled] = [archive(frames), archive(frames, { state: 'cancelled' })];
    expect(retryCommand(active.run, stateOf(active))).toBe('segline runs retry line --out /results');
    expect([retryCommand(cancelled.run, stateOf(cancelled)), stateOf(cancelled).commands]).toEqual([undefined, []]);
  });
});
