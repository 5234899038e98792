// The fixture is what segline 0.1.0 wrote for simulated frames. Its run `night` has a mask, trees and one failure.
// Its feed `oranges` was killed with two messages owed to a webhook, and one posted frame still to do.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { methodRevision } from '../../src/segmentation/parameters.ts';
import { readJson, smallPng } from '../support/archive.ts';
import { jsonLines } from '../support/cli.ts';
import { renameInto, startWebhook } from '../support/feed.ts';
import { until } from '../support/until.ts';
import { contentsOf, useFixtureOf } from './support.ts';

const { cwd, filesIn, inStore, serve } = useFixtureOf('0.1.0');
const ids = { fifth: 'fa08131a7d78079cd', sixth: 'fb8c75e4bd5485fe5', posted: 'fbe7b98ff02ed7ff9' };

test('export and status show every frame and region', async () => {
  const frames = jsonLines((await inStore('export night --format jsonl')).stdout);
  expect(frames.map(({ name, errorCode }) => [name, errorCode]).sort()).toEqual([
    ['cut.png', 'truncated'],
    ['frame-000001.png', null],
    ['frame-000002.png', null],
    ['frame-000003.png', null],
  ]);
  const stored = filesIn('store/night/**/result.json').flatMap((path) => readJson(path).regions);
  const regions = jsonLines((await inStore('export night --format jsonl --rows regions')).stdout);
  expect(regions.map(({ area }) => area)).toEqual(stored.map(({ area }) => area));

  const statusOf = async (run) => JSON.parse((await inStore(`runs status ${run} --json`)).stdout);
  expect(await statusOf('night')).toMatchObject({ listed: 4, failed: 1, pending: 0 });
  expect(await statusOf('oranges')).toMatchObject({ listed: 3, failed: 0, pending: 1 });
});

test('the page has the runs, and a frame with its labels and picture', async () => {
  const get = await serve('monitor');
  await expect
    .poll(async () => (await get('/api/runs')).text(), { timeout: 30_000 })
    .toMatch(/night[^]*oranges|oranges[^]*night/);
  const frame = '/api/runs/night/frames/fcc972c1afeaca998';
  const [stored] = filesIn('store/night/frames/frame-000001*/result.json');
  expect((await (await get(frame)).json()).result).toEqual(readJson(stored));
  for (const part of ['labels', 'picture']) expect((await get(`${frame}/${part}`)).status, part).toBe(200);
});

test('the run goes on under its name, redoes nothing, and each result tells its own revision', async () => {
  const earlier = filesIn('store/night/frames/**');
  const before = contentsOf(earlier);
  writeFileSync(join(cwd, 'archive/new.png'), await smallPng(1, 48));
  const { stdout } = await inStore('run archive --run night --outputs tree --mask mask.png');
  expect(stdout).toMatch(/5 frames, 1 done in .*, 4 done earlier/);
  expect(contentsOf(earlier)).toEqual(before);
  const revisions = filesIn('store/night/**/result.json').map((path) => readJson(path).methodRevision);
  expect(revisions).toEqual([1, 1, 1, methodRevision]);
  expect((await inStore('runs resume night')).stdout).toMatch(/5 frames, 5 done earlier/);
});

test('the feed goes on: it sends what was owed, does the posted frame, and repeats nothing', async () => {
  const hook = await startWebhook();
  const get = await serve(`feed camera --run oranges --line oranges --concurrency 1 --webhook ${hook.url}`);
  await until('the owed messages, and that of the posted frame', () => hook.messages.length >= 3);
  renameInto(join(cwd, 'camera'), 'new.png', await smallPng());
  await until('the new frame', () => hook.messages.some(({ input }) => input.endsWith('new.png')));
  expect(
    hook.messages
      .slice(0, -1)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(Object.values(ids).sort());

  const answerFor = async (id) => (await get(`/frames/${id}`)).json();
  const { S } = readJson(filesIn('store/oranges/frames/frame-000005*/result.json')[0]);
  expect(await answerFor(ids.fifth)).toMatchObject({ status: 'accepted', S });
  expect(await answerFor(ids.posted)).toMatchObject({ status: 'accepted', tags: { lot: '7' } });
  expect(filesIn('store/oranges/**/result.json')).toHaveLength(4);
});
