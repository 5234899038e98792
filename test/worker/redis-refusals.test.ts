// A real Redis that answers, but refuses: after a failover, when full, under an ACL, and as a cluster.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { followJobEvents } from '../../src/producer/dispatch/job-events.ts';
import { Outages } from '../../src/shared/service/outage.ts';
import { queueName } from '../../src/shared/service/queue.ts';
import { QueueLink } from '../../src/shared/service/queue-link.ts';
import { numberedPngs, writeFiles } from '../support/archive.ts';
import { jsonLines, killCommands, startSegline, startWorker } from '../support/cli.ts';
import { createHold } from '../support/hold.ts';
import { freePort, redisProgram, startRedis, startRedisCluster } from '../support/servers.ts';
import { until } from '../support/until.ts';

vi.setConfig({ testTimeout: 120_000 });
const scratch = mkdtempSync(join(tmpdir(), 'segline-'));
const cleanups = [];
afterAll(async () => {
  killCommands();
  await Promise.all(cleanups.map((cleanup) => cleanup()));
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

const quiet = { debug() {}, info() {}, warn() {}, error() {} };
const frameCount = 4;
const textOf = async (service, path) => (await fetch(service.url + path)).text();
const shows = (service, path, pattern) =>
  until(`${path} to match ${pattern}`, async () => pattern.test(await textOf(service, path)));

async function redisWithClient(args = []) {
  const server = await startRedis(args);
  const client = new Redis(server.url).on('error', () => {});
  cleanups.push(() => (client.disconnect(), server.stop()));
  return Object.assign(server, { client });
}

async function startMonitor(url) {
  const monitor = startSegline(['monitor', '--out', scratch, '--redis', url, '--port', '0']);
  return { ...monitor, url: (await monitor.says(/"url":"(.+?)"/))[1] };
}

/** A worker, and a way to start a run. With `isHeld`, its first frame stays in hand until `release`. */
async function setUp(url) {
  const cwd = mkdtempSync(join(scratch, 'line-'));
  writeFiles(cwd, await numberedPngs(frameCount));
  const { env, hold, release } = createHold(cwd, 'tasks');
  const worker = await startWorker(url, [], { env });
  async function run({ isHeld = false } = {}) {
    const held = isHeld && hold();
    const producer = startSegline(['run', 'in', '--out', 'out', '--redis', url, '--json'], { cwd });
    await held;
    return producer;
  }
  return { worker, run, release };
}

async function expectAllDone(producer, worker) {
  const { status, stdout, stderr } = await producer.ended;
  expect([status, jsonLines(stdout).filter(({ result }) => result).length], stderr).toEqual([0, frameCount]);
  await shows(worker, '/healthz', /"ok"/);
}

describe.skipIf(!redisProgram()).concurrent('a Redis that refuses', () => {
  test('after a failover, connections leave the old primary for the new one', async () => {
    const [old, next] = await Promise.all([redisWithClient(), redisWithClient()]);
    // Like a name in the DNS, it leads new connections to the primary of the day.
    let primary = old;
    const name = createServer((socket) => {
      const server = connect(primary.port, '127.0.0.1');
      for (const end of [socket, server]) end.on('error', () => {}).on('close', () => (socket.end(), server.end()));
      socket.pipe(server).pipe(socket);
    }).listen(0, '127.0.0.1');
    await once(name, 'listening');
    cleanups.push(() => name.close());

    const { worker, run, release } = await setUp(`redis://127.0.0.1:${name.address().port}`);
    const producer = await run({ isHeld: true });
    // It is cut off from the new primary, so it gets none of that one's events.
    await old.client.replicaof('127.0.0.1', await freePort());
    await Promise.all([shows(worker, '/healthz', /Redis at .*READONLY/), producer.says(/Waiting for Redis.*READONLY/)]);
    primary = next;
    release();
    await expectAllDone(producer, worker);
  });

  test('at maxmemory every process says so, and the run goes on once there is room', async () => {
    const redis = await redisWithClient(['--maxmemory', '1']);
    const [{ worker, run }, monitor] = await Promise.all([setUp(redis.url), startMonitor(redis.url)]);
    const producer = await run();
    await Promise.all([producer, worker].map(({ says }) => says(/Waiting for Redis.*OOM.*'maxmemory'\.("|\n)/)));
    await Promise.all([worker, monitor].map((service) => shows(service, '/healthz', /OOM/)));
    expect(await textOf(monitor, '/metrics')).toContain('segline_queue_up 0');
    await redis.client.config('SET', 'maxmemory', 0);
    await expectAllDone(producer, worker);
  });

  test('an ACL may deny INFO, CLIENT and other keys, and a needed command that it denies is shown', async () => {
    const redis = await redisWithClient();
    const allow = (...rules) => redis.client.call('acl', 'setuser', 'line', ...rules);
    await allow('on', '>secret', '~bull:*', '+@all', '-@dangerous', '-client', '-rpoplpush');
    const url = `redis://line:secret@127.0.0.1:${redis.port}`;
    const [{ worker, run }, monitor] = await Promise.all([setUp(url), startMonitor(url)]);
    await shows(worker, '/healthz', /Redis at .*rpoplpush/);
    await allow('+rpoplpush');
    await expectAllDone(await run(), worker);
    await shows(monitor, '/metrics', /^segline_queue_up 1$[^]*^segline_queue_workers 1$/m);
    await worker.stop('SIGKILL');
    await shows(monitor, '/metrics', /^segline_queue_workers 0$/m);
    // A client library's own complaint would be a line that is not JSON.
    expect(() => jsonLines(worker.output.stderr + monitor.output.stderr)).not.toThrow();
  });

  test.for(['another node', 'that node'])(
    'a run outlives the primary that held its queue, in a cluster named by %s',
    async (named) => {
      const cluster = await startRedisCluster('secret');
      cleanups.push(() => cluster.close());
      const holder = await cluster.primaryOf(queueName('segline'));
      await cluster.addReplica(holder);
      const url = `redis://:secret@127.0.0.1:${cluster.nodes.find((node) => (node === holder) === (named === 'that node')).port}`;
      const [{ worker, run, release }, monitor] = await Promise.all([setUp(url), startMonitor(url)]);
      const producer = await run({ isHeld: true });
      await shows(monitor, '/metrics', /^segline_queue_jobs\{state="prioritized"\} 3$[^]*^segline_queue_workers 1$/m);
      await holder.stop();
      release();
      await expectAllDone(producer, worker);
      await shows(monitor, '/metrics', /^segline_queue_up 1$/m);
      expect((await worker.stop()).status).toBe(0);
    },
  );

  test("a cluster's events go on if a redirection is under way as the link comes back", async () => {
    const cluster = await startRedisCluster('secret');
    cleanups.push(() => cluster.close());
    const url = `redis://:secret@127.0.0.1:${cluster.nodes[0].port}`;
    const link = await QueueLink.open({ url, queue: 'q', role: 'lines', log: quiet, outages: new Outages(quiet) });
    const [stream, duplicate, events] = [link.key('events'), vi.spyOn(link.redis, 'duplicate'), []];
    const follower = followJobEvents(link, ({ event }) => events.push(event));
    const reader = duplicate.mock.results[0].value;
    const hears = async (event) => {
      await link.redis.xadd(stream, '*', 'event', event);
      await until(`the ${event} event`, () => events.includes(event), 20_000);
    };
    await follower.isListening;
    await hears('first');
    // A failover leaves the reader so: it has tried every node, and its map of the slots is out of date.
    await Promise.all(reader.nodes().map((node) => node.ping()));
    const [holder, slot] = await Promise.all([cluster.primaryOf(stream), link.redis.cluster('KEYSLOT', stream)]);
    reader.slots[slot] = [`127.0.0.1:${cluster.nodes.find((node) => node !== holder).port}`];
    reader.exists(stream).catch(() => {});
    link.emit('back');
    await sleep(500);
    await hears('second');
    expect(reader.status).toBe('ready');
    follower.close();
    await link.close();
  });

  test('a connection that is missing beside a working one shows', async () => {
    const { url, client } = await redisWithClient();
    const outages = new Outages(quiet);
    const link = await QueueLink.open({ url, queue: 'q', role: 'workers', log: quiet, outages });
    await client.config('SET', 'maxclients', 2);
    const copy = link.redis.duplicate().on('error', () => {});
    await until('a problem', () => /no second connection/.test(outages.problems()[0]));
    await client.config('SET', 'maxclients', 100);
    await until('no problem', () => outages.problems().length === 0);
    copy.disconnect();
    await link.close();
  });

  test("a worker hears of the producers' lines, and of a policy that drops jobs", async () => {
    const { url } = await redisWithClient(['--maxmemory-policy', 'allkeys-lru']);
    const log = { ...quiet, warn: vi.fn() };
    const open = (options) => QueueLink.open({ url, queue: 'q', log, outages: new Outages(log), ...options });
    const links = [await open({ role: 'lines', member: 'lemons' }), await open({ role: 'workers' })];
    expect(await once(links[1], 'lines')).toEqual([['lemons']]);
    expect(log.warn.mock.calls[0][1]).toMatch(/allkeys-lru.*noeviction/);
    await Promise.all(links.map((link) => link.close()));
  });
});
