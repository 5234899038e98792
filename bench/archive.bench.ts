// A large archive of small frames: kills, memory, listing, resuming, and how times grow.
// FRAMES=100000 is the full size, and PART=withKills runs one part alone.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { basename } from 'node:path';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { inBatches } from '../src/producer/in-batches.ts';
import { queueName } from '../src/shared/service/queue.ts';
import { jsonLines, startSegline, startWorker } from '../test/support/cli.ts';
import { startRedis, startS3 } from '../test/support/servers.ts';
import { until } from '../test/support/until.ts';
import {
  archiveOf,
  archivePath,
  countLines,
  cpuMs,
  newStore,
  peakMegabytes,
  simulatedFrames,
  timed,
} from './support/archives.ts';
import { printTable } from './support/report.ts';

const count = Number(process.env.FRAMES ?? 10_000);
const files = await simulatedFrames(32);
const archive = archiveOf(files, count);
const server = await startRedis();
const redis = new Redis(server.url);
const rows = [];
const row = (what: string, measured: string | number, target: string) => rows.push({ what, measured, target });

async function withKills(): Promise<void> {
  const out = newStore();
  const words = ['run', archive, '--out', out, '--run', 'night', '--redis', server.url, '--json'];
  const workers = await Promise.all([startWorker(server.url), startWorker(server.url)]);
  let peak = 0;
  const producerCpu = new Map<number, number>();
  function startProducer(killAt: number, victim?) {
    const producer = startSegline(words);
    const sampler = setInterval(() => {
      const { pid } = producer.child;
      peak = Math.max(peak, peakMegabytes(pid));
      producerCpu.set(pid, cpuMs(pid) || producerCpu.get(pid));
    }, 50);
    countLines(producer, (lines) => lines > killAt && (victim ?? producer).child.kill('SIGKILL'));
    return producer.ended.finally(() => clearInterval(sampler));
  }
  await startProducer(count / 3);
  const replacement = workers[0].ended.then(() => startWorker(server.url));
  const lines = jsonLines((await startProducer((2 * count) / 3, workers[0])).stdout);
  for (const worker of [workers[1], await replacement]) await worker.stop();

  row('CPU a frame in the producer, ms', [...producerCpu.values()].reduce((a, b) => a + b) / count, 'none');
  row('CPU a frame in Redis, ms', cpuMs(server.pid) / count, 'none');

  // A finished run has the largest record, so resuming it counts for the peak too.
  await startProducer(count);

  const { accepted, discarded } = JSON.parse((await timed(['runs', 'status', 'night', '--out', out, '--json'])).stdout);
  const endings = readdirSync(out, { recursive: true }).filter((path) =>
    /^(result|failure)\.json$/.test(basename(path)),
  );
  const tallies = [lines.length, new Set(lines.map((line) => line.input)).size, accepted + discarded, endings.length];
  row('Producer and a worker killed: lines, inputs, status, files', tallies.join(', '), `${count} each`);
  if (tallies.some((tally) => tally !== count)) process.exitCode = 1;
  row("The producer's peak memory, MB", Math.round(peak), 'under 300');
  row("Redis's peak memory, MB", Math.round(peakMegabytes(server.pid)), 'under 100');
}

/** With no worker and a window as large as the archive, from the command's start until Redis holds it all. */
async function listingAndEnqueueing(): Promise<void> {
  const queue = new Queue(queueName('listing'), { connection: redis });
  const words = ['--redis', server.url, '--queue', 'listing', '--window', `${count * 2}`];
  let started = performance.now();
  const producer = startSegline(['run', archive, '--out', newStore(), ...words]);
  await until('all jobs', async () => (await queue.count()) === count, 600_000);
  const ours = (1000 * count) / (performance.now() - started);
  await producer.stop('SIGKILL');

  const [{ data, opts }] = await queue.getPrioritized(0, 0);
  await redis.flushall();
  const jobs = Array.from({ length: count }, (_, index) => ({
    name: 'bare',
    data,
    opts: { ...opts, jobId: `j${index}` },
  }));
  started = performance.now();
  for (const batch of inBatches(jobs, 500)) await queue.addBulk(batch);
  const bare = (1000 * count) / (performance.now() - started);
  row('Listing and enqueueing, frames/s', Math.round(ours), '3,000, or the next');
  row('The same, as a share of bare addBulk', `${Math.round((100 * ours) / bare)}%`, '70%');
}

async function growth(): Promise<void> {
  const times = [];
  for (const folder of [archiveOf(files, count / 10), archive]) {
    const env = { SEGLINE_OUT: newStore(), SEGLINE_RUN: 'night' };
    const seconds = async (...words: string[]) => (await timed(words, { env })).seconds;
    times.push({
      run: await seconds('run', folder),
      resume: await seconds('run', folder),
      status: await seconds('runs', 'status', 'night'),
      export: await seconds('export', 'night'),
      'export of regions': await seconds('export', 'night', '--rows', 'regions'),
    });
  }
  row('Resuming a finished run from a folder, frames/s', Math.round(count / times[1].resume), '10,000');
  for (const [name, seconds] of Object.entries(times[1])) {
    row(
      `Ten times the frames, ${name}`,
      `${(seconds / times[0][name]).toFixed(1)} times (${seconds.toFixed(1)} s)`,
      'at most 12',
    );
  }
}

/** Inputs and results are both in S3, behind a proxy that counts requests. */
async function resumingFromS3(frames: number): Promise<void> {
  const s3 = await startS3();
  const indices = Array.from({ length: frames }, (_, index) => index);
  const put = (index: number) =>
    s3.client.send(
      new PutObjectCommand({ Bucket: s3.bucket, Key: `in/${archivePath(index)}`, Body: files[index % files.length] }),
    );
  for (const batch of inBatches(indices, 20)) await Promise.all(batch.map(put));
  const words = ['run', `${s3.url}/in`, '--out', `${s3.url}/out`];
  await timed(words);

  let requests = 0;
  const proxy = createServer((asked, answer) => {
    requests++;
    const options = { host: '127.0.0.1', port: s3.port, method: asked.method, path: asked.url, headers: asked.headers };
    asked.pipe(request(options, (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers))));
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const { seconds } = await timed(words, { env: { AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${proxy.address().port}` } });
  row(
    `Resuming ${frames} finished frames from S3`,
    `${requests} requests, ${seconds.toFixed(1)} s`,
    'none for each frame',
  );
  proxy.close();
  await s3.close();
}

const parts = { withKills, listingAndEnqueueing, growth, resumingFromS3: () => resumingFromS3(1000) };
for (const [name, part] of Object.entries(parts)) if (name.includes(process.env.PART ?? '')) await part();
printTable(`${count} frames of 32 × 32`, rows);
redis.disconnect();
await server.stop();
