import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CreateBucketCommand, ListObjectVersionsCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { pruneWholeFrames } from '../../../src/runs/record/prune.ts';
import { chunkPrefix, endedKey } from '../../../src/runs/record/record.ts';
import { openRun, requireRun } from '../../../src/runs/record/run-file.ts';
import { frameKey } from '../../../src/shared/contracts/frame.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith, numberedPngs, readJson, smallPng, writeFiles } from '../../support/archive.ts';
import { jsonLines, segline } from '../../support/cli.ts';
import { recipe } from '../../support/monitor.ts';
import { chunkWriter, frameAt, iso, publishMade, scanned } from '../../support/records.ts';
import { s3Program, startS3 } from '../../support/servers.ts';

let s3;
beforeAll(async () => void (s3 = s3Program() && (await startS3())));
afterAll(() => s3 && s3.close());

test('prune removes the pictures of old frames, and nothing else', async () => {
  const cwd = folderWith({ ...(await numberedPngs(3)), 'in/bad.png': 'no image' });
  const command = (words) => segline([...words.split(' '), '--out', 'out'], { cwd });
  const run = () => command('run in --run night --outputs edges --json');
  const files = () => globSync('**', { cwd }).sort();
  const old = jsonLines((await run()).stdout).find(({ result }) => result).result;
  const finishedAt = new Date(Date.now() - 3 * 86_400_000).toISOString();
  writeFileSync(old, JSON.stringify({ ...readJson(old), finishedAt }));
  writeFiles(cwd, { 'out/night/frames/in-hand.png-f0/labels.png': 'not yet published' });
  const [before, result] = [files(), readFileSync(old, 'utf8')];

  const refusals = await Promise.all(
    ['', ' --older-than 30', ' --older-than 6M'].map((flags) => command(`runs prune night${flags}`)),
  );
  expect(refusals.map(({ status }) => status)).toEqual([2, 2, 2]);
  const tried = await command('runs prune night --older-than 2d --dry-run');
  const [, cutOff] = /before (.+)\nWould remove 3 files of 1 frame/.exec(tried.stdout);
  expect((Date.now() - Date.parse(cutOff)) / 86_400_000).toBeCloseTo(2);
  expect((await command('runs prune night --older-than 0 --whole-frames --dry-run')).stdout).toMatch(/13 files of 4/);
  expect(files()).toEqual(before);
  const { stdout } = await command('runs prune night --older-than 2d --json');
  expect(JSON.parse(stdout)).toEqual({ frames: 1, files: 3, kept: 3 });
  const removed = before.filter((file) => !files().includes(file));
  expect(removed.map((file) => basename(file))).toEqual(['edges.png', 'labels.png', 'preview.jpg']);
  expect(join(cwd, removed[0], '../result.json')).toBe(old);

  // A pruned frame is still a finished one.
  await run();
  expect(readFileSync(old, 'utf8')).toBe(result);
  expect(files()).not.toContain(removed[0]);
});

test('frames that were pruned whole still count, and no command does them again', async () => {
  const cwd = folderWith({ ...(await numberedPngs(2)), 'in/deep/bad.png': 'no image' });
  const command = async (words) => (await segline([...words.split(' '), '--out', 'out', '--json'], { cwd })).stdout;
  const left = () => globSync('frames/**', { cwd: join(cwd, 'out/night'), onlyFiles: false });
  await command('run in --run night --concurrency 1');
  const status = await command('runs status night');
  const prune = async (age) => JSON.parse(await command(`runs prune night --older-than ${age} --whole-frames`));
  expect(await prune('1h')).toMatchObject({ frames: 0, kept: 3 });
  expect(await prune('0')).toMatchObject({ frames: 3, files: 7, kept: 0 });
  expect(left()).toEqual([]);

  for (const words of ['run in --run night', 'runs resume night', 'runs retry night']) await command(words);
  expect([left(), await command('runs status night')]).toEqual([[], status]);
  expect(jsonLines(await command('run in --run night')).map(({ result }) => result)).toEqual(Array(3).fill(undefined));
});

test.for(['this release', '0.2.0'])('a prune by %s with the clock a year ahead harms no later frame', async (by) => {
  const cwd = folderWith(await numberedPngs(2));
  const command = async (words) => (await segline([...words.split(' '), '--out', 'out'], { cwd })).stdout;
  await command('run in --run night --concurrency 1');
  const ahead = Date.now() + 335 * 86_400_000;
  await pruneWholeFrames(await requireRun(await openStore(join(cwd, 'out')), 'night'), ahead);
  const mark = JSON.stringify({ version: 1, before: iso(ahead), keptSince: iso(ahead) });
  if (by === '0.2.0') writeFiles(cwd, { 'out/night/pruned.json': mark });

  writeFiles(cwd, { 'in/new.png': await smallPng(9) });
  expect(await command('run in --run night --concurrency 1')).toMatch(/1 done in .* 2 done earlier/);
  expect(await command('export night --rows regions')).toContain('new.png');
  const prune = async (age) => JSON.parse(await command(`runs prune night --older-than ${age} --whole-frames --json`));
  expect(await prune('30d')).toMatchObject({ frames: 0, kept: 1 });
  expect(Date.parse(readJson(join(cwd, 'out/night/pruned.json')).before)).toBeLessThan(Date.now());
  expect(await prune('0')).toMatchObject({ frames: 1, kept: 0 });
});

test.skipIf(!s3Program())(
  'in a versioned bucket a prune names the lifecycle rule, and a status keeps one version',
  async () => {
    const Bucket = 'versioned';
    await s3.client.send(new CreateBucketCommand({ Bucket }));
    await s3.client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
    const cwd = folderWith(await numberedPngs(1));
    async function prunedIn(out) {
      await segline(['run', 'in', '--run', 'night', '--out', out], { cwd });
      const { stdout, stderr } = await segline(['runs', 'prune', 'night', '--older-than', '0', '--out', out]);
      return stdout + stderr;
    }
    expect(await prunedIn(`s3://${Bucket}`)).toMatch(
      /Marked as deleted 2 files[^]*No space.*NoncurrentVersionExpiration/,
    );
    expect(await prunedIn(s3.url)).toMatch(/Removed 2 files.*\n.*\n$/);

    const store = await openStore(`s3://${Bucket}`);
    for (const text of ['1', '2', '3']) expect(await store.replace('status/a.json', text)).toBe(true);
    const { Versions } = await s3.client.send(new ListObjectVersionsCommand({ Bucket, Prefix: 'status/' }));
    expect([Versions.length, String(await store.get('status/a.json'))]).toEqual([1, '3']);
  },
);

test.skipIf(!s3Program())('in S3, daily prunes leave packs, the newer frames and one that is pending', async () => {
  const run = await openRun(await openStore(`${s3.url}/out`), 'line', recipe, { feeds: ['/mnt/camera'] });
  const start = Date.parse('2026-03-01T08:00Z');
  const times = [0, 1, 2, 1440, 1441, 2880].map((minutes) => start + 60_000 * minutes);
  for (const [at, time] of times.entries()) {
    const listed = frameAt(time, `${at}.png`);
    const outcome = { id: listed.id, status: 'accepted', finishedAt: iso(time) };
    const lines = [{ version: 1 }, { listed, isLive: true }, ...(at === 4 ? [] : [{ outcome }])];
    await run.store.put(`${chunkPrefix('line', time)}-x.jsonl`, lines.map((line) => JSON.stringify(line)).join('\n'));
    for (const key of [frameKey('line', listed, 'result.json'), endedKey('line', listed.id)])
      await run.store.put(key, '{}');
  }
  const whole = await scanned(run, { recordOnly: true });

  expect(await pruneWholeFrames(run, times[3])).toEqual({ frames: 3, files: 3, kept: 3, packed: 5 });
  expect(await pruneWholeFrames(run, times[5])).toEqual({ frames: 1, files: 1, kept: 2, packed: 0 });
  const left = [];
  for await (const key of run.store.list('line')) left.push(key.split('/')[1]);
  expect(left.join()).toBe('frames,frames,ids,ids,pruned.json,record,record,record,run.json');
  expect(await scanned(run, { recordOnly: true })).toEqual(whole);
  expect(await scanned(run, { since: times[1], until: times[4] })).toEqual(whole.slice(1, 4));
});

test('frames that were both made and pruned under a wrong clock hide no later one', async () => {
  const out = folderWith();
  const run = await openRun(await openStore(out), 'line', recipe, { feeds: ['/mnt/camera'] });
  const write = chunkWriter(run);
  const regions = [{ label: 1, neighbours: [], centroid: {}, box: {}, mean: [] }];
  async function add(time, name) {
    const listed = frameAt(time, name);
    write(time, [{ listed, isLive: true }, { outcome: await publishMade(run, listed, { regions }) }]);
  }
  const ahead = Date.now() + 365 * 86_400_000;
  await add(ahead, 'ahead.png');
  await pruneWholeFrames(run, ahead + 60_000);
  await add(Date.now(), 'now.png');
  expect(await pruneWholeFrames(run, Date.now() - 60_000)).toMatchObject({ frames: 0 });
  const { status, stdout } = await segline(['export', 'line', '--rows', 'regions', '--format', 'jsonl', '--out', out]);
  expect([status, jsonLines(stdout).map(({ name }) => name)]).toEqual([0, ['now.png']]);
});
