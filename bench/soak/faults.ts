// Small frames through a feed, with a fault every few seconds. FRAMES is how many, RATE how many a second, and SEED
// decides the faults. With STORE=folder, the store's fault is a full disk.
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { seeded } from '../../src/simulator/random.ts';
import { isRunning, limitFileSize } from '../../test/support/processes.ts';
import { childrenOf, residentMegabytes } from '../support/archives.ts';
import { median, printTable } from '../support/report.ts';
import { audit, calmResults } from './audit.ts';
import { printFindings, printWarnings } from './common.ts';
import { startLine } from './line.ts';

const count = Number(process.env.FRAMES ?? 10_000);
const perSecond = Number(process.env.RATE ?? 40);
const random = seeded(Number(process.env.SEED ?? 1), 0);
// The camera waits for a slow machine, so that the faults are spread over all frames.
const longestBacklog = 3000;
const stuckAfterMs = 180_000;
// A restart would hide a leak, so from this share of the frames on, the feed and Redis are spared.
const spareFrom = 0.5;

const calm = await calmResults();
const line = await startLine(process.env.STORE ?? 's3');
const { redis, s3, commands, messages } = line;
const client = new Redis(redis.url, { enableOfflineQueue: false }).on('error', () => {});
const startedAt = Date.now();
const progress = () => messages.size / count;
const say = (text) => console.error(`${Math.round((Date.now() - startedAt) / 1000)} s, ${messages.size} done: ${text}`);

let lastNews = { size: 0, time: startedAt };
function isGoing() {
  if (messages.size > lastNews.size) lastNews = { size: messages.size, time: Date.now() };
  return messages.size < count && Date.now() - lastNews.time < stuckAfterMs;
}

async function runCamera() {
  const captures = [];
  for (let due = Date.now(); captures.length < count && isGoing(); due += 1000 / perSecond) {
    await sleep(Math.max(0, due - Date.now()));
    const index = captures.length;
    if (index - messages.size < longestBacklog) captures.push(line.capture(index));
  }
  await Promise.all(captures);
}

const outage = (server, ms) => () =>
  server
    .stop()
    .then(() => sleep(ms))
    .then(() => server.start());
async function fillDisk() {
  const limit = (bytes) => Object.values(commands).forEach(({ child }) => limitFileSize(child.pid, bytes));
  limit(100);
  await sleep(1500);
  limit('unlimited');
}
const faults = {
  'a worker is killed': () => line.killAndRestart('worker'),
  ...(s3 ? { 'the store is killed': outage(s3, 500) } : { "the store's disk is full": fillDisk }),
  "the camera's folder is away for 3 s": () => line.hideFolder(3000),
  'the white reference is renewed': line.renewReference,
  'the webhook refuses for 3 s': () => line.failReceiver('refuses', 3000),
  'the webhook hangs for 1 s': () => line.failReceiver('hangs', 1000),
};
const restarts = {
  'the feed is killed': () => line.killAndRestart('feed'),
  'Redis is restarted empty': outage(redis, 200),
};
const minute = 'Redis is away for a minute';
const allFaults = { ...faults, ...restarts, [minute]: outage(redis, 60_000) };
const tally = Object.fromEntries(Object.keys(allFaults).map((name) => [name, 0]));

async function causeFaults() {
  while (isGoing()) {
    const [doneBefore, latest] = [messages.size, Date.now() + 10_000];
    await sleep(1000 + 3000 * random());
    // On a slow machine the line gets a little longer to move at all.
    while (messages.size < doneBefore + 50 && Date.now() < latest) await sleep(100);
    // Restarts come twice as often in their half, and the rarest fault goes first, so that a short soak has them all.
    const names = Object.keys({ ...(progress() < spareFrom && restarts), ...faults });
    const weightOf = (name: string) => (tally[name] + random()) / (name in restarts ? 2 : 1);
    const [[drawn]] = names.map((name) => [name, weightOf(name)] as const).sort((a, b) => a[1] - b[1]);
    const name = progress() > 0.35 && tally[minute] === 0 ? minute : drawn;
    say(name);
    await allFaults[name]();
    tally[name]++;
  }
}

const samples = [];
async function watchMemory() {
  for (; isGoing(); await sleep(500)) {
    const info = await client.info('memory').catch(() => '');
    const worker = commands.veteran.child.pid;
    samples.push({
      progress: progress(),
      'The feed': residentMegabytes(commands.feed.child.pid),
      'A worker that is never killed': residentMegabytes(worker),
      'Its pool process': residentMegabytes(childrenOf(worker)[0]),
      Redis: Number(/used_memory:(\d+)/.exec(info)?.[1]) / 1e6,
    });
  }
}

/** Flat is a last eighth of the frames no more than a fifth, and a few megabytes, above an earlier eighth. */
function memoryOf(what: string) {
  const between = (from, to) =>
    samples.flatMap((sample) => (sample.progress >= from && sample.progress < to && sample[what]) || []);
  const [earlier, last] = [median(between(0.625, 0.75)), median(between(0.875, 1))];
  const flat = last <= 1.2 * earlier + 3 ? 'yes' : 'NO';
  return { what, 'sixth eighth': earlier, 'last eighth': last, peak: Math.max(...between(0, 1)), flat };
}

await Promise.all([runCamera(), causeFaults(), watchMemory()]);
const seconds = Math.round((Date.now() - startedAt) / 1000);
say('letting the line come to rest');
// A frame's message may be out while a killed worker still holds its job.
await sleep(15_000);
const jobsLeft = await client.keys('*:frame-*');
const endings = await Promise.all(Object.values(commands).map((command) => command.stop()));
const findings = {
  ...(await audit(line, calm)),
  'Jobs left in Redis': jobsLeft,
  'Processes that outlived a killed worker': line.killed.flatMap(({ children }) => children).filter(isRunning),
  'Commands that did not stop cleanly': endings
    .filter(({ status }) => status !== 0)
    .map(({ stderr }) => stderr.slice(-300)),
};
const memory = Object.keys(samples[0]).slice(1).map(memoryOf);

printTable(
  `Faults, in ${count} frames and ${seconds} s`,
  Object.entries(tally).map(([fault, times]) => ({ fault, times })),
);
const isKept = printFindings('The promise', findings) && memory.every(({ flat }) => flat === 'yes');
printTable('Memory in MB: the median of an eighth of the frames', memory);
if (!isKept) printWarnings([...line.killed.map(({ output }) => output), ...endings]);
console.log(isKept ? 'The promise was kept.' : 'The promise was BROKEN.');
await line.close();
process.exit(isKept ? 0 : 1);
