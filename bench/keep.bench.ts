// A line with a model on sound goods: its rate through each interface, and what it leaves in the store.
import { execFile } from 'node:child_process';
import { linkSync, mkdtempSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pMap from 'p-map';
import { globSync } from 'tinyglobby';
import { requireRun } from '../src/runs/record/run-file.ts';
import { readRun } from '../src/runs/record/run-index.ts';
import { openStore } from '../src/shared/storage/stores/open.ts';
import { startWorker } from '../test/support/cli.ts';
import { startFeed } from '../test/support/feed.ts';
import { startRedis } from '../test/support/servers.ts';
import { cores } from './interfaces/through.ts';
import { postPicture, smallGoods } from './live/goods.ts';
import { archiveOf, newStore, scratch, timed } from './support/archives.ts';
import { printTable, quantile } from './support/report.ts';

const count = Number(process.env.FRAMES ?? 1000);
const { model, sound } = await smallGoods();
const archive = archiveOf(sound, count, 'jpg');
const outcomesIn = async (out: string) =>
  [...(await readRun(await requireRun(await openStore(out), 'line'))).entries.values()].map(({ outcome }) => outcome);

async function untilDone(feed, hasTaken: () => boolean | Promise<boolean>) {
  while (!(await hasTaken()) || (await feed.metric('segline_backlog_frames')) > 0) await sleep(500);
  await feed.stop();
}

const ways = {
  run: (out: string, args: string[]) => timed(['run', archive, '--out', out, '--run', 'line', ...args]),

  async queue(out: string, args: string[]) {
    const redis = await startRedis();
    const worker = await startWorker(redis.url, ['--concurrency', `${cores}`]);
    await ways.run(out, [...args, '--redis', redis.url]);
    await Promise.all([worker.stop(), redis.stop()]);
  },

  async folder(out: string, args: string[]) {
    const camera = mkdtempSync(join(scratch, 'camera-'));
    const feed = await startFeed(camera, out, args);
    for (const path of globSync('*/*', { cwd: archive, absolute: true })) linkSync(path, join(camera, basename(path)));
    await untilDone(feed, () => feed.output.stderr.split('Segmented').length > count);
  },

  async posts(out: string, args: string[]) {
    const feed = await startFeed(undefined, out, args);
    const post = (_: unknown, index: number) => postPicture(feed.url, sound[index % sound.length]);
    await pMap(Array.from({ length: count }), post, { concurrency: 3 * cores });
    await untilDone(feed, () => true);
  },
};

/** The first quarter is left out, as the library's is, since code is still being compiled then. */
async function rateIn(out: string): Promise<number> {
  const ends = (await outcomesIn(out)).map(({ finishedAt }) => Date.parse(finishedAt));
  return (700 * count) / (quantile(ends, 0.95) - quantile(ends, 0.25));
}

/** The model is stored once, however many frames follow. */
function spaceIn(out: string) {
  const paths = globSync('**', { cwd: out, absolute: true, dot: true, onlyFiles: false, ignore: ['*/attachments'] });
  return {
    bytes: paths.reduce((sum, path) => sum + 512 * statSync(path).blocks, 0) / count,
    inodes: paths.length / count,
  };
}

const loop = ['--import', 'tsx', 'bench/live/library-loop.ts', archive, model, `${count / cores}`];
const loops = await Promise.all(Array.from({ length: cores }, () => promisify(execFile)(process.execPath, loop)));
const libraryRate = loops.reduce((sum, { stdout }) => sum + JSON.parse(stdout).rate, 0);

const [rates, spaces] = [[], []];
for (const [through, take] of Object.entries(ways)) {
  const [all, rejects] = [newStore(), newStore()];
  await take(all, ['--model', model]);
  await take(rejects, ['--model', model, '--keep', 'rejects']);
  const [allRate, rate] = [await rateIn(all), await rateIn(rejects)];
  const runRate = rates[0]?.['all, frames/s'] ?? allRate;
  rates.push({
    through,
    'all, frames/s': allRate,
    'to run': allRate / runRate,
    'rejects, frames/s': rate,
    'to the library': rate / libraryRate,
  });
  const [before, after] = [spaceIn(all), spaceIn(rejects)];
  const rejected = (await outcomesIn(rejects)).filter(({ verdict }) => verdict === 'reject').length;
  spaces.push({
    through,
    'rejected, %': (100 * rejected) / count,
    'all, kB': before.bytes / 1000,
    inodes: before.inodes,
    'rejects: times fewer bytes': before.bytes / after.bytes,
    'times fewer inodes': before.inodes / after.inodes,
  });
}
printTable(
  `By --keep, on ${cores} cores. The library does ${libraryRate.toFixed(0)} a second. Targets: posts 0.9 to run, and 0.85`,
  rates,
);
printTable('What a frame takes on the disk. Target: 20 times fewer', spaces);
