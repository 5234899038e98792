// From a POST of a picture to its verdict, against the library on the same pictures.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, readImage } from 'segline';
import { startWorker } from '../test/support/cli.ts';
import { startFeed } from '../test/support/feed.ts';
import { startRedis } from '../test/support/servers.ts';
import { type Goods, oranges, postPicture, smallGoods } from './live/goods.ts';
import { newStore } from './support/archives.ts';
import { median, printTable, quantile, secondsOf } from './support/report.ts';

const warmUps = 20;

/** The two take turns, and each has the machine to itself. */
async function compare({ model: modelFile, sound, faulty }: Goods, count: number, args: string[]) {
  const model = JSON.parse(readFileSync(modelFile, 'utf8'));
  const feed = await startFeed(undefined, newStore(), ['--model', modelFile, ...args]);
  const [library, posts, briefs] = [[], [], []];
  for (let index = -warmUps; index < count; index++) {
    const pictures = index % 4 === 0 ? faulty : sound;
    const picture = pictures[Math.abs(index) % pictures.length];
    library.push(1000 * (await secondsOf(async () => inspect(await readImage(picture), model))));
    for (const [times, query] of [
      [posts, ''],
      [briefs, '&brief'],
    ] as const) {
      let id = '';
      times.push(1000 * (await secondsOf(async () => ({ id } = await postPicture(feed.url, picture, {}, query)))));
      await feed.ask(`/frames/${id}?wait`);
      await sleep(10);
    }
  }
  await feed.stop();
  const [own, posted] = [library.slice(warmUps), posts.slice(warmUps)];
  return {
    'library, ms': median(own),
    'post, ms': median(posted),
    'ratio of medians': median(posted) / median(own),
    'of 99th percentiles': quantile(posted, 0.99) / quantile(own, 0.99),
    'brief, ms': median(briefs.slice(warmUps)),
    'its ratio': median(briefs.slice(warmUps)) / median(own),
  };
}

const redis = await startRedis();
const worker = await startWorker(redis.url);
const rows = [];
const sizes = [
  { frames: '300 × 300', count: Number(process.env.FRAMES ?? 200), make: smallGoods },
  { frames: '1280 × 1024', count: Number(process.env.FRAMES ?? 40), make: () => oranges(1280, 1024) },
];
for (const { frames, count, make } of sizes.filter((size) => size.frames.startsWith(process.env.SIZE ?? ''))) {
  const goods = await make();
  rows.push({ frames, through: 'the local pool', ...(await compare(goods, count, [])) });
  rows.push({ frames, through: 'Redis', ...(await compare(goods, count, ['--redis', redis.url])) });
}
await Promise.all([worker.stop(), redis.stop()]);
printTable('From a POST to its answer, against readImage and inspect. Targets: 1.2 and 2', rows);
