// What the queue costs and how it scales, on frames of 512 × 512. Each figure is from the steady middle of a run.
import { startSegline, startWorker } from '../test/support/cli.ts';
import { startRedis, startS3 } from '../test/support/servers.ts';
import { archiveOf, childrenOf, countLines, cpuMs, newStore, simulatedFrames } from './support/archives.ts';
import { printTable } from './support/report.ts';

const count = Number(process.env.FRAMES ?? 200);
const archive = archiveOf(await simulatedFrames(512), count);
const [redis, s3] = await Promise.all([startRedis(), startS3()]);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** With no workers it is the local pool, of two processes. */
async function measure(workerCount: number, out = newStore()) {
  const workers = await Promise.all(Array.from({ length: workerCount }, () => startWorker(redis.url)));
  const how = workerCount > 0 ? ['--redis', redis.url] : ['--concurrency', '2'];
  const producer = startSegline(['run', archive, '--out', out, '--json', ...how]);
  const parents = workers.map(({ child }) => child.pid);
  const groups = () => ({
    pool: [producer.child.pid, ...parents].flatMap(childrenOf),
    workers: parents,
    producer: [producer.child.pid],
    Redis: workerCount > 0 ? [redis.pid] : [],
    'S3 server': out.startsWith('s3:') ? [s3.pid] : [],
  });
  const marks = [];
  countLines(producer, (frames) => {
    if (frames < count * [0.15, 0.95, Number.POSITIVE_INFINITY][marks.length]) return;
    const cpu = Object.entries(groups()).map(([name, pids]) => [name, sum(pids.map(cpuMs))]);
    marks.push({ frames, time: performance.now(), cpu: Object.fromEntries(cpu) });
  });
  const { status, stderr } = await producer.ended;
  if (status !== 0) throw new Error(stderr);
  await Promise.all(workers.map((worker) => worker.stop()));

  const [first, last] = marks;
  const frames = last.frames - first.frames;
  const cpu = Object.fromEntries(
    Object.keys(last.cpu).map((name) => [name, (last.cpu[name] - first.cpu[name]) / frames]),
  );
  return { 'frames/s': (1000 * frames) / (last.time - first.time), ...cpu, all: sum(Object.values(cpu)) };
}

const setups = { 'local pool': 0, 'one worker': 1, 'two workers': 2 };
const rounds = Object.fromEntries(Object.keys(setups).map((name) => [name, []]));
for (let round = 0; round < 2; round++) {
  for (const [name, workerCount] of Object.entries(setups)) rounds[name].push(await measure(workerCount));
}
const best = (name: string) => rounds[name].toSorted((a, b) => b['frames/s'] - a['frames/s'])[0];
const leastCpu = (name: string) => Math.min(...rounds[name].map(({ all }) => all));

printTable('Throughput, and CPU a frame in ms: the better of two rounds', [
  ...Object.keys(setups).map((setup) => ({ setup, ...best(setup) })),
  { setup: 'two workers, into S3', ...(await measure(2, `${s3.url}/out`)) },
]);
printTable('Targets', [
  {
    what: 'Two workers against one',
    measured: best('two workers')['frames/s'] / best('one worker')['frames/s'],
    target: '1.7',
  },
  {
    what: 'CPU a frame, the queue against the local pool',
    measured: leastCpu('two workers') / leastCpu('local pool'),
    target: 'at most 1.1',
  },
]);
await Promise.all([redis.stop(), s3.close()]);
