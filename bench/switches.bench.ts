// Twenty switches and five kills of a feed under load: what becomes of its messages, and how long they pause.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { requireRun } from '../src/runs/record/run-file.ts';
import { readRun } from '../src/runs/record/run-index.ts';
import { modelNameOf, readSwitches, recipeFor } from '../src/shared/contracts/switches.ts';
import { openStore } from '../src/shared/storage/stores/open.ts';
import { startWorker } from '../test/support/cli.ts';
import { startFeed, startWebhook } from '../test/support/feed.ts';
import { startRedis } from '../test/support/servers.ts';
import { until } from '../test/support/until.ts';
import { postPicture, smallGoods } from './live/goods.ts';
import { newStore, scratch, timed } from './support/archives.ts';
import { median, printTable } from './support/report.ts';

const [switchCount, killEvery, frameMs] = [20, 4, Number(process.env.FRAME_MS ?? 25)];
const { examples, model, sound, faulty } = await smallGoods();
const pictures = [...sound, ...faulty];
const second = join(scratch, 'second.json');
await timed(['teach', examples, '--model', second, '--false-rejects', '2%']);

async function drill(args: string[]) {
  const [out, hook] = [newStore(), await startWebhook()];
  const heardAt: number[] = [];
  hook.answer = () => heardAt.push(Date.now()) && 200;
  const start = () => startFeed(undefined, out, ['--model', model, '--webhook', hook.url, ...args]);
  let feed = await start();
  const posts = [];
  const camera = setInterval(() => {
    const [picture, headers] = [pictures[posts.length % pictures.length], { 'Idempotency-Key': posts.length }];
    const post = () => postPicture(feed.url, picture, headers).catch(() => sleep(200).then(post));
    posts.push(post());
  }, frameMs);

  const pauses = [];
  for (let count = 1; count <= switchCount; count++) {
    await sleep(300).then(() => Promise.all(posts));
    const changes = ['--model', count % 2 ? second : model, '--score-limit', `${1 + count / 100}`];
    const switched = timed(['switch', 'line', '--out', out, ...changes]);
    const isKilled = count % killEvery === 0;
    if (isKilled) feed = await sleep(50 * count).then(() => feed.stop('SIGKILL').then(start));
    await switched;
    const since = Date.now() - 300;
    await sleep(300);
    const times = heardAt.filter((time) => time > since);
    if (!isKilled) pauses.push(Math.max(...times.slice(1).map((time, index) => time - times[index])));
  }
  clearInterval(camera);
  const answers = await Promise.all(posts);
  const isIdle = async () =>
    (await feed.metric('segline_backlog_frames')) + (await feed.metric('segline_messages_owed')) === 0;
  await until('the last message', isIdle);
  await feed.stop();

  const run = await requireRun(await openStore(out), 'line');
  const [{ entries }, switches] = [await readRun(run), await readSwitches(run)];
  const told = new Map<string, Set<string>>();
  for (const { id, model: name, verdict, score } of [...answers, ...hook.messages]) {
    told.set(id, (told.get(id) ?? new Set()).add(JSON.stringify([name, verdict, score])));
  }
  const heard = new Set(hook.messages.map(({ id }) => id));
  const isMisnamed = ({ frame, outcome }) => outcome?.model !== modelNameOf(recipeFor(run, switches, frame));
  return {
    posts: posts.length,
    frames: entries.size,
    'no message': answers.filter(({ id }) => !heard.has(id)).length,
    'two verdicts': [...told.values()].filter(({ size }) => size > 1).length,
    'wrong model': [...entries.values()].filter(isMisnamed).length,
    'sent again': hook.messages.length - heard.size,
    'median pause, ms': median(pauses),
    longest: Math.max(...pauses),
  };
}

const rows = [{ through: 'the local pool', ...(await drill([])) }];
const redis = await startRedis();
const worker = await startWorker(redis.url, ['--concurrency', '2']);
rows.push({ through: 'Redis', ...(await drill(['--redis', redis.url])) });
await Promise.all([worker.stop(), redis.stop()]);
printTable(`A frame every ${frameMs} ms. Target: pauses under 100 ms`, rows);
