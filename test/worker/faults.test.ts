// The table of faults, with real processes and servers. Most of each test is waiting, so they run side by side.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { globSync } from 'tinyglobby';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { queueName } from '../../src/shared/service/queue.ts';
import { numberedPngs, writeFiles } from '../support/archive.ts';
import { jsonLines, killCommands, segline, startSegline, startWorker } from '../support/cli.ts';
import { createHold } from '../support/hold.ts';
import { childPids, isRunning, limitFileSize } from '../support/processes.ts';
import { onPath } from '../support/programs.ts';
import { redisProgram, s3Program, startRedis, startS3 } from '../support/servers.ts';
import { until } from '../support/until.ts';

vi.setConfig({ maxConcurrency: 6, testTimeout: 120_000 });
const scratch = mkdtempSync(join(tmpdir(), 'segline-'));
const cleanups = [];
afterAll(async () => {
  killCommands();
  await Promise.all(cleanups.map((cleanup) => cleanup()));
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

const frameCount = 6;
const health = async (worker) => (await fetch(`${worker.url}/healthz`)).status;
const segmentedBy = (...workers) =>
  workers.flatMap(({ output }) => jsonLines(output.stderr).filter(({ msg }) => msg.startsWith('Segmented')));

/** A Redis, a worker and some frames. */
async function setUp(workerArgs = []) {
  const [redis, cwd] = [await startRedis(), mkdtempSync(join(scratch, 'line-'))];
  const client = new Redis(redis.url).on('error', () => {});
  cleanups.push(
    () => redis.stop(),
    () => client.disconnect(),
  );
  writeFiles(cwd, await numberedPngs(frameCount));
  const { env, hold, release } = createHold(cwd, 'tasks');
  const worker = await startWorker(redis.url, workerArgs, { env });
  const [child] = childPids(worker.child.pid);
  const key = (name) => `bull:${queueName('segline')}:${name}`;
  const inHand = () => client.llen(key('active'));
  const run = (out = 'out', input = 'in') =>
    startSegline(['run', input, '--out', out, '--redis', redis.url, '--json'], { cwd });
  return {
    redis,
    client,
    cwd,
    worker,
    child,
    inHand,
    queued: () => client.zcard(key('prioritized')),
    resume: release,
    run,
    stored: (pattern) => globSync(`out/*/frames/**/${pattern}`, { cwd, dot: true }),
    events: async (kind) => (await client.xrange(key('events'), '-', '+')).filter(([, [, event]]) => event === kind),
    /** Starts a run whose first frame stays in the worker's hands until `resume`. */
    async runHeld(out?, input?) {
      const held = hold();
      const producer = run(out, input);
      await held;
      return producer;
    },
  };
}

async function expectAllDone(producer) {
  const { status, stdout, stderr } = await producer.ended;
  expect(status, stderr + stdout).toBe(0);
  const lines = jsonLines(stdout);
  expect(lines).toHaveLength(frameCount);
  expect(new Set(lines.map(({ result }) => result)).size).toBe(frameCount);
}

describe.skipIf(!redisProgram()).concurrent('through the queue', () => {
  test('a frame that takes longer than the lock is done once', async () => {
    const line = await setUp();
    const producer = await line.runHeld();
    const [other] = await Promise.all([startWorker(line.redis.url), sleep(13_000)]);
    line.resume();
    await expectAllDone(producer);
    expect(await line.events('stalled')).toEqual([]);
    expect(segmentedBy(line.worker, other)).toHaveLength(frameCount);
  });

  test("a killed worker's frame is done by another within 15 s, and its process ends", async () => {
    const line = await setUp();
    const producer = await line.runHeld();
    const other = await startWorker(line.redis.url);
    await until('the other frames', () => segmentedBy(other).length === frameCount - 1);
    const killedAt = Date.now();
    await line.worker.stop('SIGKILL');
    await expectAllDone(producer);
    expect(Date.parse(segmentedBy(other).at(-1).time) - killedAt).toBeLessThan(15_000);
    await until('its process to end', () => !isRunning(line.child));
  });

  test.skipIf(!s3Program())('frames wait for a store that is down, and pass to the next worker', async () => {
    const s3 = await startS3();
    cleanups.push(() => s3.close());
    const line = await setUp();
    const producer = await line.runHeld(`${s3.url}/out`);
    await s3.stop();
    line.resume();
    await line.worker.says(/Waiting for s3:/);
    expect(await health(line.worker)).toBe(503);
    expect((await line.worker.stop()).status).toBe(0);
    const next = await startWorker(line.redis.url);
    await next.says(/cannot see s3:.*ECONNREFUSED/);
    await s3.start();
    await expectAllDone(producer);
    expect(await line.events('stalled')).toEqual([]);
    expect(await health(next)).toBe(200);
  });

  test('nothing is written onto a bare mount point, and no frame fails for it, however long the share is away', async () => {
    const line = await setUp();
    const [share, away] = [join(line.cwd, 'share'), join(line.cwd, 'away')];
    writeFiles(share, await numberedPngs(frameCount));
    const producer = await line.runHeld('share/out', 'share/in');
    renameSync(share, away);
    mkdirSync(share);
    line.resume();
    await line.worker.says(/cannot see .*mounted/);
    const handedBack = async () => (await line.events('failed')).length;
    await until('each job to have come round several times', async () => (await handedBack()) > 5 * frameCount);
    expect([await health(line.worker), readdirSync(share)]).toEqual([503, []]);
    renameSync(away, share);
    await expectAllDone(producer);
  });

  test('the jobs of a run that was deleted do not bring it back, nor hold a worker for ever', async () => {
    const line = await setUp();
    const producer = await line.runHeld('deleted');
    await producer.stop('SIGKILL');
    rmSync(join(line.cwd, 'deleted'), { recursive: true });
    line.resume();
    await expectAllDone(line.run());
    expect([existsSync(join(line.cwd, 'deleted')), await line.queued()]).toEqual([false, 0]);
  });

  test('a worker that starts while the share is away fails no frame, and does them once it is back', async () => {
    const line = await setUp();
    await line.worker.stop();
    const [share, away] = [join(line.cwd, 'share'), join(line.cwd, 'away')];
    const producer = line.run('share/out');
    await until('the jobs', async () => (await line.queued()) === frameCount);
    renameSync(share, away);
    const worker = await startWorker(line.redis.url);
    await producer.says(/hands frames back.*cannot see .*share.out.*mounted/);
    expect(await health(worker)).toBe(503);
    renameSync(away, share);
    await expectAllDone(producer);
    expect(await health(worker)).toBe(200);
    expect(worker.output.stderr.match(/Handing frames back|is back/g)).toEqual(['Handing frames back', 'is back']);
  });

  test.skipIf(!existsSync('/proc/self'))(
    "a worker that lacks the producer's folder says so, leaves those frames to others, and does the rest",
    async () => {
      const line = await setUp();
      await line.worker.stop();
      // Each process has a folder of its own at this path.
      const producer = line.run('/proc/self/cwd/out');
      const astray = await startWorker(line.redis.url, [], { cwd: mkdtempSync(join(scratch, 'elsewhere-')) });
      await Promise.all([astray, producer].map(({ says }) => says(/cannot see .proc.self.cwd.out.*same address/)));
      await expectAllDone(line.run('other'));
      await startWorker(line.redis.url, [], { cwd: line.cwd });
      await expectAllDone(producer);
    },
  );

  test('a Redis that falls silent is noticed, and used again when it answers', async () => {
    const line = await setUp();
    const producer = await line.runHeld();
    // Twice as long as a connection waits for an answer.
    await line.client.call('client', 'pause', 20_000);
    line.resume();
    await line.worker.says(/Waiting for Redis/);
    await expectAllDone(producer);
  });

  test('everything resumes when Redis comes back empty, and a worker can stop without it', async () => {
    const line = await setUp();
    const producer = await line.runHeld();
    await line.redis.stop();
    line.resume();
    await line.worker.says(/Waiting for Redis[^]*Segmented|Segmented[^]*Waiting for Redis/);
    expect(await health(line.worker)).toBe(503);
    // Long enough for BullMQ to give up its blocking commands.
    await sleep(6500);
    await line.redis.start();
    await expectAllDone(producer);
    expect(segmentedBy(line.worker)).toHaveLength(frameCount);
    await line.redis.stop();
    expect((await line.worker.stop()).status).toBe(0);
  });

  test.skipIf(!onPath('prlimit'))('frames wait while writes are cut short, as on a full disk', async () => {
    const line = await setUp();
    limitFileSize(line.worker.child.pid, 100);
    const producer = line.run();
    await line.worker.says(/Waiting for .*EFBIG/);
    expect(line.stored('[!.]*')).toEqual([]);
    limitFileSize(line.worker.child.pid, 'unlimited');
    await expectAllDone(producer);
    expect(line.stored('*')).toHaveLength(3 * frameCount);
  });

  test('a frame that hangs fails alone, and is logged with its id', async () => {
    const line = await setUp(['--time-limit', '3s']);
    const producer = await line.runHeld();
    await until('its process to be ended', () => !isRunning(line.child));
    line.resume();
    const { status, stdout } = await producer.ended;
    const failed = jsonLines(stdout).filter(({ error }) => error);
    expect([status, failed.map(({ error }) => error.code)]).toEqual([1, ['timed-out']]);
    const logged = jsonLines(line.worker.output.stderr).find(({ code }) => code === 'timed-out');
    expect(line.stored('failure.json')).toEqual([expect.stringContaining(logged.frame)]);
  });

  test('SIGTERM finishes the frame in hand and takes no other; a worker that cannot see the rest says why', async () => {
    const line = await setUp();
    const producer = await line.runHeld();
    line.worker.child.kill('SIGTERM');
    process.kill(line.child, 'SIGTERM');
    await line.worker.says(/Finishing/);
    line.resume();
    expect((await line.worker.ended).status).toBe(0);
    expect([line.stored('result.json').length, await line.inHand()]).toEqual([1, 0]);

    renameSync(join(line.cwd, 'in'), join(line.cwd, 'unmounted'));
    const second = await startWorker(line.redis.url);
    await Promise.all(
      [second, producer].map(({ says }) => says(/frames back.*cannot see .*mounted, at the same path/)),
    );
    renameSync(join(line.cwd, 'unmounted'), join(line.cwd, 'in'));
    await expectAllDone(producer);
  });

  test.skipIf(!onPath('openssl'))('Redis with TLS and a password, which nothing repeats', async () => {
    const cwd = mkdtempSync(join(scratch, 'tls-'));
    writeFiles(cwd, await numberedPngs(frameCount));
    const [key, certificate] = [join(cwd, 'key.pem'), join(cwd, 'certificate.pem')];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis -addext';
    const files = ['-keyout', key, '-out', certificate];
    execFileSync('openssl', [...request.split(' '), 'subjectAltName=IP:127.0.0.1', ...files], { stdio: 'ignore' });
    const tls = ['--tls-cert-file', certificate, '--tls-key-file', key, '--tls-auth-clients', 'no'];
    const redis = await startRedis([...tls, '--requirepass', 'hush/@hush'], { tls: true });
    cleanups.push(() => redis.stop());
    const url = (password) => `rediss://:${password}@127.0.0.1:${redis.port}`;
    const env = { NODE_EXTRA_CA_CERTS: certificate };
    const run = (password) => ['run', 'in', '--out', 'out', '--json', '--redis', url(password)];

    const untrusted = await segline(run('hush%2F%40hush'), { cwd });
    expect(untrusted).toMatchObject({ status: 1, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
    const refused = await segline(run('hush'), { cwd, env });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('WRONGPASS') });
    const worker = await startWorker(url('hush%2F%40hush'), ['--log-level', 'debug'], { env });
    const producer = startSegline(run('hush%2F%40hush'), { cwd, env });
    await expectAllDone(producer);
    expect(JSON.stringify([untrusted, refused, producer.output, await worker.stop()])).not.toContain('hush');
    expect(() => execFileSync('grep', ['-r', 'hush', join(cwd, 'out')])).toThrow(
      expect.objectContaining({ status: 1 }),
    );
  });
});
