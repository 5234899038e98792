import { afterEach, expect, test, vi } from 'vitest';
import { FrameError } from '../../../src/shared/contracts/errors.ts';
import { Outages } from '../../../src/shared/service/outage.ts';
import { until } from '../../support/until.ts';

function watched() {
  const lines = [];
  const write = (_fields, message) => lines.push(message);
  return { lines, outages: new Outages({ debug: write, info: write, warn: write, error: write }) };
}

afterEach(() => vi.useRealTimers());

test('each place that is away is named with its cause, and logged once however many steps wait', async () => {
  const { lines, outages } = watched();
  const faults = { '/store': 'no space left', '/inputs': 'stale handle' };
  const stepAt = (place) =>
    outages.waitOut(place, async () => {
      if (faults[place]) throw new Error(faults[place]);
    });
  const [store, inputs] = [Promise.all([stepAt('/store'), stepAt('/store')]), stepAt('/inputs')];
  const both = ['Waiting for /store: no space left', 'Waiting for /inputs: stale handle'];
  await until('both outages', () => outages.problems().length === 2);
  expect(outages.problems()).toEqual(both);

  delete faults['/store'];
  await store;
  expect(outages.problems()).toEqual([both[1]]);
  delete faults['/inputs'];
  await inputs;
  expect(outages.problems()).toEqual([]);
  expect(lines).toEqual([...both, '/store is back', '/inputs is back']);
});

test('an outage is logged again only for a new kind of cause', () => {
  const { lines, outages } = watched();
  for (const cause of ['EIO: a.png', 'EIO: b.png', 'ENOSPC: c.png', 'EIO: d.png']) outages.report('/store', cause);
  expect(lines).toEqual(['Waiting for /store: EIO: a.png', 'Waiting for /store: ENOSPC: c.png']);
});

test('a step that hangs shows after five seconds, unless it is a long one', async () => {
  vi.useFakeTimers();
  const { outages } = watched();
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  const steps = [outages.waitOut('/store', () => answered), outages.waitOut('/pool', () => answered, { isLong: true })];
  vi.advanceTimersByTime(4900);
  expect(outages.problems()).toEqual([]);
  vi.advanceTimersByTime(200);
  expect(outages.problems()).toEqual(['Waiting for /store: it has not answered for over 5 s']);
  answer();
  await Promise.all(steps);
  expect(outages.problems()).toEqual([]);
});

test("a frame's own fault is no outage", async () => {
  const { lines, outages } = watched();
  const bad = new FrameError('corrupt', 'no image');
  await expect(outages.waitOut('/inputs', () => Promise.reject(bad))).rejects.toBe(bad);
  expect(lines).toEqual([]);
});

test('a reported problem stands until it is ended, and shows no password', () => {
  const { outages } = watched();
  outages.report('the broker', 'mqtt://line:secret@broker refused');
  expect(outages.problems()).toEqual(['Waiting for the broker: mqtt://***@broker refused']);
  outages.end('the broker');
  expect(outages.problems()).toEqual([]);
});
