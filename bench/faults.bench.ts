// How long a line takes to recover from each fault, and what a live frame waits for behind an archive.
import { mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { queueName } from '../src/shared/service/queue.ts';
import { jsonLines, killCommands, startSegline, startWorker } from '../test/support/cli.ts';
import { limitFileSize } from '../test/support/processes.ts';
import { onPath } from '../test/support/programs.ts';
import { startRedis, startS3 } from '../test/support/servers.ts';
import { until } from '../test/support/until.ts';
import { archiveOf, childrenOf, newStore, scratch, simulatedFrames } from './support/archives.ts';
import { median, printTable } from './support/report.ts';

const outageSeconds = Number(process.env.OUTAGE ?? 8);
const images = await simulatedFrames(256, 4);
const [redis, s3] = await Promise.all([startRedis(), startS3()]);
const queue = ['--redis', redis.url];
const outcomesIn = ({ output }) => jsonLines(output.stderr).filter(({ status }) => status);

async function startLine(out: string, args = queue) {
  const folder = mkdtempSync(join(scratch, 'camera-'));
  let [feed, count] = [undefined, 0];
  const line = {
    async start() {
      feed = startSegline(['feed', folder, '--out', out, '--port', '0', ...args]);
      await feed.says(/Looked through/);
    },
    kill: () => feed.stop('SIGKILL'),
    capture() {
      const path = join(folder, `${count++}.png`);
      writeFileSync(join(scratch, 'draft'), images[count % images.length]);
      renameSync(join(scratch, 'draft'), path);
      return path;
    },
    /** When the feed, or another command, logged the frame's outcome. */
    async doneAt(path: string, by = feed) {
      return Date.parse((await until(path, () => outcomesIn(by).find(({ input }) => input === path))).time);
    },
  };
  await line.start();
  return line;
}

async function recoveries() {
  const [inFolder, inS3] = await Promise.all([startLine(newStore()), startLine(`${s3.url}/out`)]);
  let worker = await startWorker(redis.url);
  await Promise.all([inFolder, inS3].map((line) => line.doneAt(line.capture())));
  const rows = [];

  /** A frame comes between `begin` and `end`, which gives the time to count from. */
  async function measure(fault: string, line, begin, end, target = '') {
    await begin();
    const path = line.capture();
    const from = await end();
    rows.push({ fault, seconds: Math.max(0, (await line.doneAt(path)) - from) / 1000, target });
  }
  const after = (seconds, step) => () =>
    sleep(1000 * seconds)
      .then(step)
      .then(Date.now);
  const limitFiles = (bytes) => () => limitFileSize(worker.child.pid, bytes);

  const [child] = childrenOf(worker.child.pid);
  async function replaceWorker() {
    await sleep(500);
    const killedAt = Date.now();
    await worker.stop('SIGKILL');
    process.kill(child, 'SIGKILL');
    worker = await startWorker(redis.url);
    return killedAt;
  }
  async function restartFeed() {
    const killedAt = Date.now();
    await inFolder.start();
    return killedAt;
  }
  await measure(
    'A worker is killed and restarted',
    inFolder,
    () => process.kill(child, 'SIGSTOP'),
    replaceWorker,
    '15',
  );
  await measure('The feed is killed and restarted', inFolder, () => inFolder.kill(), restartFeed, '15');
  for (const seconds of [0.2, outageSeconds]) {
    await measure(
      `Redis is back, empty, after ${seconds} s`,
      inFolder,
      () => redis.stop(),
      after(seconds, () => redis.start()),
    );
  }
  await measure(
    `S3 is back after ${outageSeconds} s`,
    inS3,
    () => s3.stop(),
    after(outageSeconds, () => s3.start()),
  );
  if (onPath('prlimit')) {
    await measure(
      `Writes succeed again after ${outageSeconds} s`,
      inFolder,
      limitFiles(100),
      after(outageSeconds, limitFiles('unlimited')),
    );
  }
  killCommands();
  return rows;
}

/** A frame that is being published holds up no other, so what counts is which frames the worker begins. */
async function behindArchive() {
  const args = [...queue, '--queue', 'mixed'];
  const [worker, line] = await Promise.all([startWorker(redis.url, args.slice(2)), startLine(newStore(), args)]);
  const archive = archiveOf(await simulatedFrames(512, 2), 10_000);
  startSegline(['run', archive, '--out', newStore(), '--window', '10000', ...args]);
  await until('the archive to be under way', () => outcomesIn(worker).length >= 30);
  const [waits, client] = [[], new Redis(redis.url)];
  for (let round = 0; round < 30; round++) {
    await sleep(100 + 37 * (round % 7));
    const [renamedAt, path] = [Date.now(), line.capture()];
    const doneAt = await line.doneAt(path, worker);
    const before = outcomesIn(worker).filter(({ input }) => input.startsWith(archive));
    const passed = before.filter(({ time }) => Date.parse(time) > renamedAt && Date.parse(time) <= doneAt);
    const events = await client.xrevrange(`bull:${queueName('mixed')}:events`, '+', '-', 'COUNT', 500);
    const { frame } = outcomesIn(worker).find(({ input }) => input === path);
    const own = (name) => events.findIndex(([, [, event, , jobId]]) => event === name && jobId.endsWith(frame));
    if (own('added') < 0) throw new Error('Redis no longer tells when the live frame was added.');
    const begun = events.slice(own('active') + 1, own('added')).filter(([, [, event]]) => event === 'active').length;
    waits.push({ begun, published: passed.length, ms: doneAt - renamedAt });
  }
  killCommands();
  client.disconnect();
  return waits;
}

printTable('From the kill, or the end of the outage, to the outcome of a frame that was waiting', await recoveries());
const waits = await behindArchive();
const row = (what, figures, target = '') => ({ what, median: median(figures), most: Math.max(...figures), target });
printTable(`${waits.length} live frames behind 10,000 archive frames in the queue, with one process`, [
  row(
    'Archive frames begun while it was in the queue',
    waits.map(({ begun }) => begun),
    '0: only the one in hand',
  ),
  row(
    'Archive frames published between its rename and its result',
    waits.map(({ published }) => published),
  ),
  row(
    'From the rename to the result, in ms',
    waits.map(({ ms }) => ms),
  ),
]);
await Promise.all([redis.stop(), s3.close()]);
