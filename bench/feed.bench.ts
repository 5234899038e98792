// What the feed adds to a frame's time, what a full folder costs it, and how many frames it can pass.
import {
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkpointFile } from '../src/producer/feed/checkpoint.ts';
import { chunkPrefix } from '../src/runs/record/record.ts';
import { RecordWriter } from '../src/runs/record/record-writer.ts';
import { requireRun } from '../src/runs/record/run-file.ts';
import { createFrame } from '../src/shared/contracts/frame.ts';
import { Outages } from '../src/shared/service/outage.ts';
import { versionFrom } from '../src/shared/storage/sources/files.ts';
import { openStore } from '../src/shared/storage/stores/open.ts';
import { jsonLines, startWorker } from '../test/support/cli.ts';
import { renameInto, startFeed } from '../test/support/feed.ts';
import { chunkWriter, iso } from '../test/support/records.ts';
import { startRedis } from '../test/support/servers.ts';
import { until } from '../test/support/until.ts';
import {
  archiveOf,
  archivePath,
  cpuMs,
  newStore,
  peakMegabytes,
  scratch,
  segmentedAll,
  simulatedFrames,
  timed,
} from './support/archives.ts';
import { median, printTable, quantile } from './support/report.ts';

const finishedCount = Number(process.env.FILES ?? 200_000);
const parts = (process.env.PARTS ?? 'latency,folder,restart,throughput').split(',');
const [large, small] = [await simulatedFrames(512, 10), await simulatedFrames(64, 10)];
const redis = await startRedis();
const newFolder = () => mkdtempSync(join(scratch, 'camera-'));
const segmented = (feed) => feed.output.stderr.match(/Segmented/g)?.length ?? 0;
const now = () => performance.timeOrigin + performance.now();

/** Renames one frame into place, waits for its outcome, and gives the time of the rename. */
async function passOne(feed, folder: string, name: string, bytes: Buffer) {
  writeFileSync(join(folder, '.draft'), bytes);
  const [logged, renamedAt] = [feed.output.stderr.length, now()];
  renameSync(join(folder, '.draft'), join(folder, name));
  await until(name, () => feed.output.stderr.includes(name, logged));
  return renamedAt;
}

/** One frame at a time. The end is when the feed logs the outcome, which it does once `result.json` is published. */
async function latency(args: string[], count: number) {
  const [folder, out] = [newFolder(), newStore()];
  const feed = await startFeed(folder, out, args);
  const renames = new Map<string, number>();
  for (let index = -20; index < count; index++) {
    const name = `frame${index}.png`;
    const renamedAt = await passOne(feed, folder, name, large.at(index % large.length));
    if (index >= 0) renames.set(join(folder, name), renamedAt);
  }
  await feed.stop();
  const loggedAt = new Map(jsonLines(feed.output.stderr).map(({ input, time }) => [input, Date.parse(time)]));
  const frames = readdirSync(join(out, 'line/frames')).flatMap((name) => {
    const path = join(out, 'line/frames', name, 'result.json');
    const { input, timingsMs: stages } = JSON.parse(readFileSync(path, 'utf8'));
    const whole = loggedAt.get(input) - renames.get(input);
    const added = whole - stages.decode - stages.initialise - stages.merge - stages.select - stages.finish;
    return renames.has(input) ? [{ whole, added, ...stages }] : [];
  });
  const column = (name: string) => frames.map((frame) => frame[name]);
  return {
    'median ms': median(column('added')),
    '99th percentile ms': quantile(column('added'), 0.99),
    'of which encoding': median(column('encode')),
    'with decoding and segmenting': median(column('whole')),
  };
}

/** Segmenting them would take the time, so the record is written as if they had expired. */
async function finishedFolder(pathOf: (index: number) => string) {
  const [folder, out] = [newFolder(), newStore()];
  await timed(['run', archiveOf(small, 1), '--out', out, '--run', 'line']);
  const record = new RecordWriter(await requireRun(await openStore(out), 'line'), new Outages(console));
  const originals = small.map((bytes, index) => {
    writeFileSync(join(folder, `.${index}`), bytes);
    return join(folder, `.${index}`);
  });
  const versions = originals.map((path) => versionFrom(statSync(path)));
  for (let index = 0; index < finishedCount; index++) {
    const [name, kind] = [pathOf(index), index % small.length];
    const input = join(folder, name);
    if (index % 1000 === 0) mkdirSync(dirname(input), { recursive: true });
    linkSync(originals[kind], input);
    const frame = createFrame({ input, name, files: [{ address: input, version: versions[kind] }], tags: {} });
    const error = { code: 'expired', message: '' };
    record.append({ listed: frame }, 1000);
    record.append({ outcome: { id: frame.id, status: 'expired', finishedAt: frame.receivedAt, error } }, 1000);
  }
  await record.flush();
  return { folder, out };
}

async function fullFolder(pathOf: (index: number) => string) {
  const { folder, out } = await finishedFolder(pathOf);
  const startedAt = now();
  const feed = await startFeed(folder, out, ['--redis', redis.url, '--poll-only']);
  await passOne(feed, folder, 'first.png', small[0]);
  const firstSeconds = (now() - startedAt) / 1000;
  await feed.caughtUp();
  const caughtUpSeconds = (now() - startedAt) / 1000;
  await sleep(3000);

  // A folder that changes has to be listed again and again, which is the costly case.
  const [cpuBefore, before] = [cpuMs(feed.child.pid), now()];
  for (let second = 0; second < 20; second++) {
    renameInto(folder, pathOf(finishedCount - 1).replace('.png', `-${second}.png`), small[0]);
    await sleep(1000);
  }
  const share = (cpuMs(feed.child.pid) - cpuBefore) / (now() - before);
  const megabytes = Math.round(peakMegabytes(feed.child.pid));
  await until('the last frame', () => segmented(feed) >= 21);
  await feed.stop();
  if (segmented(feed) > 21) throw new Error('The feed took finished files again.');
  return {
    '% of a core, at a frame a second': 100 * share,
    'first new frame done, s': firstSeconds,
    'old files looked through, s': caughtUpSeconds,
    'peak MB': megabytes,
  };
}

/**
 * A feed of ten frames a second is killed just before its next checkpoint. Its last quarter of an hour has a chunk for
 * each frame. The rest of the record is links to one chunk of 500 frames, which spares 9 GB of disk.
 */
async function restart(frames: number) {
  const [folder, out, killedAt] = [newFolder(), newStore(), Date.now()];
  await (await startFeed(folder, out)).stop();
  const run = await requireRun(await openStore(out), 'line');
  const timeOf = (index: number) => killedAt - 100 * (frames - index);
  const linesOf = (index: number) => {
    const [input, finishedAt] = [join(folder, `${index}.png`), iso(timeOf(index))];
    const listed = createFrame(
      { input, name: `${index}.png`, files: [{ address: input, version: '1-1' }], tags: {} },
      finishedAt,
    );
    return [{ listed, isLive: true }, { outcome: { id: listed.id, status: 'accepted', finishedAt, S: 0.5 } }];
  };
  const [write, recent, original] = [chunkWriter(run), frames - 9000, join(out, 'chunk')];
  const lines = [{ version: 1 }, ...Array.from({ length: 500 }, (_, index) => linesOf(index)).flat()];
  writeFileSync(original, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  for (let index = 0; index < recent; index += 500) {
    const path = join(out, `${chunkPrefix('line', timeOf(index))}-linked.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    linkSync(original, path);
  }
  for (let index = recent; index < frames; index++) write(timeOf(index), linesOf(index));
  await checkpointFile(run, folder).put({ since: killedAt - 600_000, marks: [] });

  const startedAt = now();
  const feed = await startFeed(folder, out);
  await Promise.all([passOne(feed, folder, 'first.png', small[0]), feed.caughtUp()]);
  const { pid } = feed.child;
  const found = {
    seconds: (now() - startedAt) / 1000,
    'CPU seconds': cpuMs(pid) / 1000,
    'peak MB': peakMegabytes(pid),
  };
  await feed.stop();
  return found;
}

/** All frames come at once. `run` has the same frames, and its start-up is not counted either. */
async function throughput(frames: Buffer[], count: number) {
  const rateOf = (out: string) => {
    const paths = readdirSync(join(out, 'line/frames')).map((name) => join(out, 'line/frames', name, 'result.json'));
    const ends = paths.map((path) => statSync(path).ctimeMs);
    return (800 * count) / (quantile(ends, 0.95) - quantile(ends, 0.15));
  };
  const [folder, feedOut, runOut] = [newFolder(), newStore(), newStore()];
  const feed = await startFeed(folder, feedOut);
  for (let index = 0; index < count; index++) renameInto(folder, `${index}.png`, frames[index % frames.length]);
  await segmentedAll(feed, count);
  await feed.stop();
  await timed(['run', folder, '--out', runOut, '--run', 'line']);
  return {
    'feed, frames/s': rateOf(feedOut),
    'run, frames/s': rateOf(runOut),
    ratio: rateOf(feedOut) / rateOf(runOut),
  };
}

const worker = await startWorker(redis.url);
if (parts.includes('latency')) {
  printTable('From the rename to result.json, less decoding and segmenting, at 512 × 512', [
    { setup: 'through Redis', ...(await latency(['--redis', redis.url], 200)), target: '15 and 50 ms' },
    { setup: 'alone', ...(await latency([], 50)) },
  ]);
}
if (parts.includes('folder')) {
  printTable(`${finishedCount} finished files, with no events`, [
    { layout: 'folders of 1,000', ...(await fullFolder(archivePath)), target: '5% and 10 s' },
    { layout: 'one folder', ...(await fullFolder((index) => `frame-${index}.png`)), target: '5% and 10 s' },
  ]);
}
await Promise.all([worker.stop(), redis.stop()]);
if (parts.includes('restart')) {
  printTable('From the start until the feed has caught up and done a new frame', [
    { record: '10 million frames', ...(await restart(10_000_000)), target: '5 s and 300 MB' },
  ]);
}
if (parts.includes('throughput')) {
  printTable('Throughput on all cores', [
    { frames: '512 × 512', ...(await throughput(large, 150)) },
    { frames: '64 × 64', ...(await throughput(small, 1500)) },
  ]);
}
