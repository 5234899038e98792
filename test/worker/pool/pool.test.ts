import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { usableCores } from '../../../src/worker/pool/capacity.ts';
import { Pool } from '../../../src/worker/pool/pool.ts';
import { folderWith } from '../../support/archive.ts';
import { isRunning } from '../../support/processes.ts';
import { until } from '../../support/until.ts';

const entry = fileURLToPath(new URL('misbehaving-child.js', import.meta.url));
const pools = [];
afterAll(() => pools.forEach((pool) => pool.close()));

function poolOf(options = {}) {
  pools.push(new Pool({ concurrency: 1, timeLimit: 50, entry, ...options }));
  return pools.at(-1);
}
const pidIn = (file) => until('the task to begin', () => existsSync(file) && Number(readFileSync(file, 'utf8')));
const overlap = (a, b) => a.from < b.to && b.from < a.to;

test('a task that hangs fails at the time limit, alone, and its process is ended', async () => {
  const [pool, file] = [poolOf({ timeLimit: 1 }), join(folderWith(), 'pid')];
  const [hung, next] = [pool.run('hang', file), pool.run('pid')];
  await expect(hung).rejects.toMatchObject({ code: 'timed-out', message: expect.stringContaining('--time-limit') });
  const pid = await pidIn(file);
  expect(await next).not.toBe(pid);
  await until('its process to end', () => !isRunning(pid));
});

test('a process that hangs does not outlive a parent that is killed', async () => {
  const file = join(folderWith(), 'pid');
  const script = `import { Pool } from '${new URL('../../../src/worker/pool/pool.ts', import.meta.url)}';
    await new Pool({ timeLimit: 60, entry: process.argv[1] }).run('hang', process.argv[2]);`;
  const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, entry, file]);
  const pid = await pidIn(file).finally(() => parent.kill('SIGKILL'));
  await until('the orphan to end', () => !isRunning(pid), 20_000);
});

test.for([
  [{ 'cpu.max': '50000 100000\n' }, 1],
  [{ 'cpu/cpu.cfs_quota_us': '100000\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 1],
  [{ 'cpu.max': 'max 100000\n' }, availableParallelism()],
  [{ 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, availableParallelism()],
  [{}, availableParallelism()],
])('the quota %j gives %i cores', ([files, cores]) => expect(usableCores(folderWith(files))).toBe(cores));

describe.concurrent('the pool', () => {
  test('fails only the task that crashes, with its last words', async () => {
    const pool = poolOf();
    const [before, crash, after] = await Promise.allSettled(['pid', 'crash', 'pid'].map((task) => pool.run(task)));
    expect([before.status, after.status]).toEqual(['fulfilled', 'fulfilled']);
    expect(crash.reason.code).toBe('crashed');
    expect(crash.reason.message).toMatch(/SIGKILL.*the decoder gave up/);
  });

  test('runs an urgent task after the one in hand, and counts the time that it is busy', async () => {
    const pool = poolOf();
    await pool.run('pid');
    const [order, before] = [[], pool.busySeconds];
    const run = (name, urgent) => pool.run('claim', { bytes: 1, ms: 50 }, { urgent }).then(() => order.push(name));
    const all = Promise.all([run('a'), run('b'), run('c'), run('live', true)]);
    expect(pool.busySeconds).toBeGreaterThan(before);
    await all;
    expect(order).toEqual(['a', 'live', 'b', 'c']);
    expect(pool.busySeconds - before).toBeGreaterThan(0.19);
  });

  test('runs at once only what fits in memory, and what never fits alone', async () => {
    const pool = poolOf({ concurrency: 2, memory: 4e9 });
    const claim = (...sizes) => Promise.all(sizes.map((size) => pool.run('claim', { bytes: size * 1e9, ms: 200 })));
    await until('two small tasks to run at once', async () => overlap(...(await claim(1, 1))));
    expect(overlap(...(await claim(2.5, 2.5)))).toBe(false);
    expect(overlap(...(await claim(9, 0.1)))).toBe(false);
  });

  test('starts no more processes than memory allows', () => expect(new Pool({ memory: 300e6 }).size).toBe(1));

  test("frees a large task's arrays before the next task", async () => {
    const pool = poolOf({ memory: 4e9 });
    const before = await pool.run('resident');
    await pool.run('litter', 250e6);
    expect(await pool.run('resident')).toBeLessThan(before + 100e6);
  });

  test('keeps a large process for the next large task, and ends it after a small one or a pause', async () => {
    const pool = poolOf({ memory: 4e9 });
    const first = await pool.run('grow', 500e6);
    expect(await pool.run('grow', 500e6)).toBe(first);
    await pool.run('claim', { bytes: 1e6, ms: 0 });
    const second = await pool.run('grow', 500e6);
    expect(second).not.toBe(first);
    await until('both to end', () => !isRunning(first) && !isRunning(second));
  });
});
