// Takes an archive through `run`, the queue or the feed.
import { linkSync, mkdtempSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { startWorker } from '../../test/support/cli.ts';
import { startFeed } from '../../test/support/feed.ts';
import { startRedis } from '../../test/support/servers.ts';
import { scratch, segmentedAll, timed } from '../support/archives.ts';
import { median } from '../support/report.ts';

export const cores = availableParallelism();

/** Each gives the seconds from the first frame's arrival to the last result. `run` has its start-up in them. */
export const interfaces = {
  run: async (archive: string, out: string, args: string[]) =>
    (await timed(['run', archive, '--out', out, ...args])).seconds,

  async queue(archive: string, out: string, args: string[]) {
    const redis = await startRedis();
    const workers = await Promise.all(Array.from({ length: cores }, () => startWorker(redis.url)));
    const seconds = await interfaces.run(archive, out, [...args, '--redis', redis.url]);
    await Promise.all(workers.map((worker) => worker.stop()));
    await redis.stop();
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

export function stagesIn(out: string) {
  const paths = globSync('*/frames/**/result.json', { cwd: out, absolute: true });
  const timings = paths.map((path) => JSON.parse(readFileSync(path, 'utf8')).timingsMs);
  return Object.fromEntries(Object.keys(timings[0]).map((stage) => [stage, median(timings.map((ms) => ms[stage]))]));
}
