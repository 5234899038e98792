import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, numberedPngs, readJson, smallPng, writeFiles } from '../support/archive.ts';
import { jsonLines, segline, startSegline } from '../support/cli.ts';
import { createLine } from '../support/feed.ts';
import { until } from '../support/until.ts';

const env = { SEGLINE_OUT: 'out', SEGLINE_RUN: 'night', SEGLINE_JSON: 'true', SEGLINE_CONCURRENCY: '1' };
const runs = (cwd, verb) => segline(['runs', verb, 'night'], { cwd, env });
const statusOf = async (cwd) => JSON.parse((await runs(cwd, 'status')).stdout);
const segmented = ({ accepted, discarded }) => accepted + discarded;

/** A run that cannot end by itself, since its list never does. */
async function startEndless(cwd) {
  const running = startSegline(['run', '--list', '-'], { cwd, env, input: null });
  running.child.stdin.write('in\n');
  await until('a first result', () => running.output.stdout);
  return running;
}

test('a run that is killed resumes, and redoes nothing', async () => {
  const cwd = folderWith(await numberedPngs(150));
  const running = startSegline(['run', 'in'], { cwd, env });
  await until('a first result', () => running.output.stdout);
  const early = jsonLines((await running.stop('SIGKILL')).stdout).map((line) => [line.result, readJson(line.result)]);

  const { status, stdout } = await runs(cwd, 'resume');
  expect([status, new Set(jsonLines(stdout).map((line) => line.input)).size]).toEqual([0, 150]);
  for (const [path, result] of early) expect(readJson(path)).toEqual(result);
  expect(await statusOf(cwd)).toSatisfy((counts) => counts.listed === 150 && segmented(counts) === 150);
});

test('two people who start one run at once get the same results', async () => {
  const cwd = folderWith(await numberedPngs(20));
  const [first, second] = await Promise.all([1, 2].map(() => segline(['run', 'in'], { cwd, env })));
  expect([first.status, second.status]).toEqual([0, 0]);
  expect(first.stdout.split('\n').sort()).toEqual(second.stdout.split('\n').sort());
  expect(await statusOf(cwd)).toSatisfy((counts) => counts.listed === 20 && segmented(counts) === 20);
});

test('pause and cancel stop the producer from another terminal', async () => {
  const cwd = folderWith(await numberedPngs(3));
  const stateOf = async () => JSON.parse((await runs(cwd, 'list')).stdout).state;
  const paused = await startEndless(cwd);
  await runs(cwd, 'pause');
  expect(await paused.ended).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/night paused[^]*runs resume night/),
  });
  expect(await stateOf()).toBe('paused');
  expect((await runs(cwd, 'resume')).stderr).toMatch(/3 frames[^]*cut short.*standard input/);

  const cancelled = await startEndless(cwd);
  await runs(cwd, 'cancel');
  expect((await cancelled.ended).stderr).toContain('night cancelled');
  expect(await runs(cwd, 'resume')).toMatchObject({ status: 1, stderr: expect.stringContaining('was cancelled') });
  expect((await segline(['run', 'in'], { cwd, env })).status).toBe(0);
  expect(await stateOf()).toBe('finished');
});

test('frames that changed or went while the run stood still get an outcome too', async () => {
  const cwd = folderWith(await numberedPngs(3));
  const lines = jsonLines((await segline(['run', 'in'], { cwd, env })).stdout).sort((a, b) =>
    a.input < b.input ? -1 : 1,
  );
  for (const { result } of lines) rmSync(result);
  rmSync(lines[0].input);
  writeFiles(cwd, { 'in/001.png': await smallPng(9) });
  const codes = jsonLines((await runs(cwd, 'resume')).stdout).map((line) => line.error?.code ?? 'result');
  expect(codes.sort()).toEqual(['gone', 'result', 'superseded']);
  expect(await statusOf(cwd)).toMatchObject({ listed: 3, pending: 0, failed: 1, superseded: 1 });
});

test('retry does a failed frame again, or the mended file in its place', async () => {
  const cwd = folderWith({ 'mended.png': 'x', 'hopeless.png': 'x', 'away/a.png': await smallPng() });
  const input = 'path,lot\nmended.png,1\nhopeless.png,2\nlate.png,3\naway/a.png,4\n';
  const lines = jsonLines((await segline(['run', '--list', '-'], { cwd, env, input })).stdout);
  rmSync(lines.find((line) => line.result).result);
  renameSync(join(cwd, 'away'), join(cwd, 'elsewhere'));
  await runs(cwd, 'resume');
  expect(await statusOf(cwd)).toMatchObject({ listed: 4, failed: 4 });

  renameSync(join(cwd, 'elsewhere'), join(cwd, 'away'));
  writeFiles(cwd, { 'mended.png': await smallPng(), 'late.png': await smallPng() });
  const results = jsonLines((await runs(cwd, 'retry')).stdout).filter((line) => line.result);
  expect(results.map((line) => readJson(line.result).tags.lot).sort()).toEqual(['1', '3', '4']);
  expect(await statusOf(cwd)).toMatchObject({ listed: 4, pending: 0, failed: 1, superseded: 0 });
  const all = await segline(['runs', 'status', 'night', '--all-versions'], { cwd, env });
  expect(JSON.parse(all.stdout)).toMatchObject({ listed: 6, pending: 0, failed: 1, superseded: 2 });
});

test('retry says so when nothing has failed', async () => {
  const cwd = folderWith(await numberedPngs(1));
  await segline(['run', 'in'], { cwd, env });
  expect(await runs(cwd, 'retry')).toMatchObject({ status: 0, stderr: expect.stringContaining('no frame to do') });
});

test("a feed's run is never finished, and after a pause only its feed takes it up", async (context) => {
  const line = createLine(context);
  const ask = (verb) => segline(['runs', verb, 'line', '--out', line.out]);
  const feed = await line.start();
  line.drop('a.png', await smallPng());
  await line.ended(1);
  expect((await ask('status')).stdout).toContain('Run line is open');
  expect((await ask('list')).stdout).toMatch(/line +open/);

  const advice = `${line.folder} is followed only while its "segline feed" runs`;
  for (const { stdout } of [await ask('pause'), await ask('status')]) {
    expect(stdout).toContain(advice);
    expect(stdout).not.toContain('runs resume');
  }
  expect((await feed.ended).status).toBe(0);
  expect(await ask('resume')).toMatchObject({
    stdout: expect.stringContaining('Run line caught up'),
    stderr: expect.stringContaining(advice),
  });

  await ask('cancel');
  expect((await ask('resume')).stderr).toContain('"segline feed" takes it up again');
  line.drop('b.png', await smallPng(2));
  await line.start();
  await line.ended(2);
  expect((await ask('status')).stdout).toContain('Run line is open: 2 frames');
});

test.each(['mask', 'white', 'dark'])(
  'a listing that resume finishes leaves out the --%s in its folder',
  async (role) => {
    const cwd = folderWith({ ...(await numberedPngs(2)), 'in/given.png': await smallPng(9) });
    await segline(['run', 'in', `--${role}`, 'in/given.png'], { cwd, env });
    // As after a kill before the first chunk.
    rmSync(join(cwd, 'out/night/record'), { recursive: true });
    const inputs = jsonLines((await runs(cwd, 'resume')).stdout).map(({ input }) => input);
    expect(inputs.sort()).toEqual([join(cwd, 'in/000.png'), join(cwd, 'in/001.png')]);
  },
);

test.each(['list', 'status'])("%s says so where --out does not exist, or is a run's own folder", async (verb) => {
  const cwd = folderWith({ 'out/night/run.json': '{}' });
  const said = async (out) => Object.values(await segline(['runs', verb, 'night', '--out', out], { cwd })).join();
  expect(await said('typo')).toMatch(/typo does not exist.*mounted/);
  expect(await said('out/night')).toContain(`is one run. Give its store: --out ${join(cwd, 'out')}\n`);
});
