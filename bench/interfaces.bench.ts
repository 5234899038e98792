// Each method through `run`, the queue and the feed, on all cores, against a Python script with OpenCV on the same frames.
import { linkSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { npyOf } from '../test/imaging/writers.ts';
import { startWorker } from '../test/support/cli.ts';
import { startFeed } from '../test/support/feed.ts';
import { startRedis } from '../test/support/servers.ts';
import { archiveOf, newStore, scratch, segmentedAll, timed } from './support/archives.ts';
import { images, sizeOf } from './support/images.ts';
import { pythonSeconds } from './support/peers.ts';
import { median, printTable } from './support/report.ts';
import { floorMs, methods } from './support/segmenting.ts';

/** Each takes a few seconds. */
const frameCounts = {
  'beans, cropped': 400,
  'an apple *': 200,
  'another tile, mirrored *': 100,
  'peppers, mirrored': 8,
  'salami, day 20': 60,
  'toys, cropped, 66 bands': 60,
  'Salinas, mirrored': 30,
};
const cores = availableParallelism();
const redis = await startRedis();

async function archiveFrom(image, count: number) {
  const { width, height, bands, data } = image;
  if (bands > 3) return archiveOf([npyOf(image)], count, 'npy');
  const picture = sharp(data, { raw: { width, height, channels: bands } }).toColourspace(bands === 1 ? 'b-w' : 'srgb');
  return archiveOf([await picture.png().toBuffer()], count);
}

/** Each gives the seconds from the first frame's arrival to the last result. `run` has its start-up in them. */
const interfaces = {
  run: async (archive: string, out: string, args: string[]) =>
    (await timed(['run', archive, '--out', out, ...args])).seconds,

  async queue(archive: string, out: string, args: string[]) {
    const workers = await Promise.all(Array.from({ length: cores }, () => startWorker(redis.url)));
    const seconds = await interfaces.run(archive, out, [...args, '--redis', redis.url]);
    await Promise.all(workers.map((worker) => worker.stop()));
    return seconds;
  },

  async feed(archive: string, out: string, args: string[]) {
    const camera = mkdtempSync(join(scratch, 'camera-'));
    const paths = globSync('*/*', { cwd: archive, absolute: true });
    const feed = await startFeed(camera, out, args);
    const started = performance.now();
    for (const path of paths) linkSync(path, join(camera, basename(path)));
    await segmentedAll(feed, paths.length);
    const seconds = (performance.now() - started) / 1000;
    await feed.stop();
    return seconds;
  },
};

function stagesIn(out: string) {
  const paths = globSync('*/frames/**/result.json', { cwd: out, absolute: true });
  const timings = paths.map((path) => JSON.parse(readFileSync(path, 'utf8')).timingsMs);
  return Object.fromEntries(Object.keys(timings[0]).map((stage) => [stage, median(timings.map((ms) => ms[stage]))]));
}

const [rates, stages] = [[], []];
for (const [name, count] of Object.entries(frameCounts)) {
  const image = await images[name]();
  const archive = await archiveFrom(image, count);
  const peerSeconds = pythonSeconds(archive, newStore());
  for (const method of methods) {
    const heading = { image: name, size: sizeOf(image), method };
    const row = { ...heading, frames: count, 'Python, frames/s': count / peerSeconds };
    for (const [through, secondsOf] of Object.entries(interfaces)) {
      const out = newStore();
      row[through] = peerSeconds / (await secondsOf(archive, out, ['--method', method]));
      if (through === 'run') stages.push({ ...heading, ...stagesIn(out), floor: floorMs(image) });
    }
    rates.push(row);
  }
  rmSync(archive, { recursive: true });
}
await redis.stop();
printTable(`Times Python's frames a second, on ${cores} cores`, rates);
printTable("A frame's stages in `run`: the median, in ms", stages);
