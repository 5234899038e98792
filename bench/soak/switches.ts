// Frames are written and posted to a feed through 20 switches and 5 kills, on the local pool and then through Redis.
// RATE is frames a second, SEED decides when the kills fall, KEEP is the feed's --keep, and POOL=local or redis runs one half.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { seeded } from '../../src/simulator/random.ts';
import { jsonLines, startSegline, startWorker } from '../../test/support/cli.ts';
import { renameInto, startWebhook } from '../../test/support/feed.ts';
import { freePort, startRedis } from '../../test/support/servers.ts';
import { until } from '../../test/support/until.ts';
import { newStore, scratch, timed } from '../support/archives.ts';
import { postPicture, printFindings, printWarnings } from './common.ts';

const perSecond = Number(process.env.RATE ?? 40);
const random = seeded(Number(process.env.SEED ?? 1), 0);
const keep = process.env.KEEP ?? 'all';
const [switchCount, killCount] = [20, 5];
// The camera waits for a slow machine.
const longestBacklog = 200;

const simulate = (name: string, ...flags: string[]) =>
  timed(['simulate', join(scratch, name), '--width', '128', '--height', '128', ...flags]);
await simulate('pictures', '--count', '13', '--seed', '9');
const names = readdirSync(join(scratch, 'pictures')).filter((name) => name.endsWith('.png'));
const pictures = names.map((name) => readFileSync(join(scratch, 'pictures', name)));

/** Each has examples of its own, so a score shows which of them gave it. */
async function teachModel(seed: string) {
  const path = join(scratch, `model-${seed}.json`);
  await simulate(seed, '--examples', '--count', '24', '--seed', seed);
  await timed(['teach', join(scratch, seed), '--model', path]);
  const { stdout } = await timed(['run', join(scratch, 'pictures'), '--out', newStore(), '--model', path, '--json']);
  const results = jsonLines(stdout).map(({ result }) => JSON.parse(readFileSync(result, 'utf8')));
  const calm = names.map((name) => results.find(({ input }) => basename(input) === name));
  return { path, name: calm[0].model, calm };
}
const models = await Promise.all(['1', '2', '3'].map(teachModel));

async function soak(redisUrl?: string) {
  const [hook, port, out] = [await startWebhook(), await freePort(), newStore()];
  const folder = join(scratch, `camera-${port}`);
  mkdirSync(folder);
  const settings = { out, port, keep, run: 'soak', model: models[0].path, webhook: hook.url, redis: redisUrl };
  const flags = Object.entries(settings).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  async function startFeed() {
    const feed = startSegline(['feed', folder, ...flags]);
    await feed.says(/Following/);
    return feed;
  }
  const starters = {
    feed: startFeed,
    ...(redisUrl && { worker: () => startWorker(redisUrl, ['--concurrency', '2']) }),
  };
  const commands = {};
  for (const [name, start] of Object.entries(starters)) commands[name] = await start();

  /** The model of each switch that has begun, and how many of those have ended. The first is the feed's own. */
  const history = { models: [models[0]], ended: 1 };
  const frames = [];
  const strays = [];
  let toldCount = 0;
  hook.answer = (message) => {
    const frame = frames[Number.parseInt(message.tags.item ?? basename(message.input), 10)];
    if (!frame) strays.push(message.input);
    else if (frame.messages.push(message) === 1) {
      frame.allowed = history.models.slice(frame.earliest).map(({ name }) => name);
      toldCount++;
    }
    return 200;
  };

  let isGoing = true;
  async function runCamera() {
    const posts = [];
    for (; isGoing; await sleep(1000 / perSecond)) {
      if (frames.length - toldCount > longestBacklog) continue;
      const frame = { index: frames.length, earliest: history.ended - 1, messages: [], answer: undefined };
      const bytes = pictures[frames.push(frame) % pictures.length];
      if (frame.index % 2 === 0) renameInto(folder, `${frame.index}.png`, bytes);
      else posts.push(postPicture(port, frame.index, bytes).then((answer) => (frame.answer = answer)));
    }
    await Promise.all(posts);
  }

  const endings = [];
  async function kill(name: string) {
    await sleep(1500 * random());
    endings.push(await commands[name].stop('SIGKILL'));
    commands[name] = await starters[name]();
  }

  async function switchModels() {
    for (let number = 1; number <= switchCount; number++) {
      await sleep(1000 * random());
      const [before, current] = [history.models.at(-2), history.models.at(-1)];
      const isBack = number % 5 === 0;
      const next = isBack ? before : models[(models.indexOf(current) + 1) % models.length];
      history.models.push(next);
      const kills = number / (switchCount / killCount);
      const victims = Object.keys(starters);
      const killed = Number.isInteger(kills) ? kill(victims[(kills - 1) % victims.length]) : undefined;
      await timed(['switch', 'soak', '--out', out, ...(isBack ? ['--back'] : ['--model', next.path])]);
      history.ended++;
      await killed;
    }
    await sleep(1000);
    isGoing = false;
  }

  await Promise.all([runCamera(), switchModels()]);
  await until('every message', () => toldCount === frames.length).catch(() => {});
  // A second message would come within this time, once a killed worker's locks have run out.
  await sleep(redisUrl ? 12_000 : 3000);
  for (const command of Object.values(commands)) endings.push(await command.stop());

  const rows = jsonLines((await timed(['export', 'soak', '--out', out, '--format', 'jsonl'])).stdout);
  const rowsById = new Map(rows.map((row) => [row.id, row]));
  const toldIds = new Set(hook.messages.map(({ id }) => id));
  const where = (isBroken) =>
    frames.filter((frame) => frame.messages.length > 0 && isBroken(frame, frame.messages[0])).map(({ index }) => index);
  const differ = (a, b, ...fields: string[]) => fields.some((field) => a?.[field] !== b[field]);
  const truthOf = ({ index }, { model }) =>
    models.find(({ name }) => name === model)?.calm[(index + 1) % pictures.length];
  const results = globSync('soak/frames/**/result.json', { cwd: out, absolute: true });
  const findings = {
    'No message': frames.filter(({ messages }) => messages.length === 0).map(({ index }) => index),
    'A message of no frame': strays,
    'Judged twice: messages that differ': where(({ messages }, first) =>
      messages.some((other) => differ(other, first, 'id', 'model', 'verdict', 'score')),
    ),
    // A frame that keeps no files is done again if a kill comes between its message and its row.
    'Replaced: messages of different results': where(
      ({ messages }, first) => first.result && messages.some((other) => differ(other, first, 'finishedAt')),
    ),
    'Judged twice: a row or result that no message told of': [
      ...rows.map(({ id }) => id),
      ...results.map((path) => JSON.parse(readFileSync(path, 'utf8')).id),
    ].filter((id) => !toldIds.has(id)),
    'A model that was not in force': where(({ allowed }, { model }) => !allowed.includes(model)),
    "Not the named model's verdict": where((frame, first) => differ(truthOf(frame, first), first, 'verdict', 'score')),
    "A post's answer differs from its message": where(
      ({ answer }, first) => answer && answer.status !== 'pending' && differ(answer, first, 'id', 'model', 'score'),
    ),
    'A row is missing or differs': where((_, first) => differ(rowsById.get(first.id), first, 'model', 'verdict')),
    'Left in the inbox': globSync('soak/inbox/**', { cwd: out }),
  };
  const place = redisUrl ? 'Through Redis' : 'On the local pool';
  const title = `${place}: ${frames.length} frames, and ${hook.messages.length - frames.length} repeated messages`;
  const isKept = printFindings(title, findings);
  if (!isKept) printWarnings(endings);
  return isKept;
}

const redis = await startRedis();
let isKept = true;
for (const [pool, url] of Object.entries({ local: undefined, redis: redis.url })) {
  if ((process.env.POOL ?? pool) === pool && !(await soak(url))) isKept = false;
}
console.log(isKept ? 'The promise was kept through the switches.' : 'The promise was BROKEN by the switches.');
await redis.stop();
process.exit(isKept ? 0 : 1);
