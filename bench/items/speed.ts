// What tracking costs, how soon an item's message leaves, and the rate on a large belt.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect, readImage } from 'segline';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { inboxOf } from '../../src/producer/feed/files.ts';
import { Outbox } from '../../src/producer/feed/outbox.ts';
import { webhookReceiver } from '../../src/producer/feed/receivers.ts';
import { FeedItems } from '../../src/producer/items/feed-items.ts';
import { Lifecycle } from '../../src/producer/lifecycle.ts';
import { requireRun } from '../../src/runs/record/run-file.ts';
import { readRun } from '../../src/runs/record/run-index.ts';
import { readDetails } from '../../src/shared/contracts/result-files.ts';
import { createLog } from '../../src/shared/service/log.ts';
import { Outages } from '../../src/shared/service/outage.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { judgeItem } from '../../src/tracking/item.ts';
import { Tracker } from '../../src/tracking/tracker.ts';
import { startWebhook } from '../../test/support/feed.ts';
import { framesOf, rules } from '../../test/tracking/belts.ts';
import { newStore, scratch, timed } from '../support/archives.ts';
import { median, printTable, quantile, secondsOf } from '../support/report.ts';

const count = Number(process.env.FRAMES ?? 120);
const [examples, belt] = ['examples-', 'belt-'].map((name) => mkdtempSync(join(scratch, name)));
const look = ['--width', '1280', '--height', '1024', '--diameter', '160', '--fruit', '20'];
await Promise.all([
  timed(['simulate', examples, '--examples', '--count', '8', ...look]),
  timed(['simulate', belt, '--speed', '120', '--count', `${count}`, '--seed', '2', '--defects', 'none', ...look]),
]);
const [paths, taught] = [
  globSync('*.png', { cwd: belt, absolute: true }),
  globSync('*/*.png', { cwd: examples, absolute: true }),
];
// The examples are compressed too, or the camera's check would find the frames unfit, and judge none.
for (const path of [...paths, ...taught]) await sharp(readFileSync(path)).jpeg({ quality: 92 }).toFile(path);
rmSync(join(belt, 'truth'), { recursive: true });
const decodingMs =
  (1000 *
    (await secondsOf(async () => {
      for (const path of paths) await readImage(path);
    }))) /
  count;

const rates = [];
const out = newStore();
for (const bin of [1, 2]) {
  const model = join(scratch, `bin-${bin}.json`);
  await timed(['teach', examples, '--model', model, '--bin', `${bin}`]);
  for (const keep of ['all', 'rejects']) {
    const name = `${keep}-${bin}`;
    await timed(['run', belt, '--model', model, '--track', '--keep', keep, '--out', out, '--run', name]);
    const { entries } = await readRun(await requireRun(await openStore(out), name));
    if ([...entries.values()].some(({ outcome }) => !outcome.camera.fit)) throw new Error('A frame was not judged.');
    // The first frames show an empty belt, and are done while the processes start.
    const times = [...entries.values()]
      .map(({ outcome }) => Date.parse(outcome.finishedAt))
      .sort((a, b) => a - b)
      .slice(count / 6);
    const ms = (times.at(-1) - times[0]) / (times.length - 1);
    rates.push({ '--bin': bin, '--keep': keep, 'Frames a second': 1000 / ms, 'Times one decoding': ms / decodingMs });
  }
}
printTable('A belt of 1280 × 1024 with 20 items in view, through run --track', rates);

/** From the outcome of the frame that shows that an item has gone to its message at a webhook. */
async function messageDelays(): Promise<number[]> {
  const run = await requireRun(await openStore(out), 'all-2');
  const [log, hook, delays] = [await createLog('error'), await startWebhook(), []];
  const lifecycle = new Lifecycle({ run, line: 'line', outages: new Outages(log, new AbortController().signal) });
  const outbox = new Outbox(await webhookReceiver(hook.url), inboxOf(run, belt, 'webhook'), log);
  const items = await FeedItems.open({ run, folder: belt, line: 'line', outboxes: [outbox], lifecycle, log });
  items.caughtUp();
  let endedAt = 0;
  hook.answer = () => delays.push(performance.now() - endedAt) && 200;
  for (const [place, { frame, outcome }] of [...(await readRun(run)).entries.values()].entries()) {
    const details = await readDetails(run.store, run.name, frame, outcome);
    await items.taken(frame, 'live');
    // A feed's first frame waits for earlier ones.
    await sleep(place === 0 ? 1000 : 33);
    endedAt = performance.now();
    void items.ended(frame, { ...outcome, details });
  }
  await sleep(100);
  await Promise.all([items.close(), outbox.close()]);
  return delays;
}

const delays = await messageDelays();
const model = JSON.parse(readFileSync(join(scratch, 'bin-2.json'), 'utf8'));
const { image } = simulateFrame({ width: 1280, height: 1024, fruit: 100, diameter: 90 });
const frameSeconds = [];
for (let round = 0; round < 7; round++) frameSeconds.push(await secondsOf(() => inspect(image, model)));
const frames = [
  ...framesOf({ count: 3000, lanes: 10, length: 18, views: 20, scoreOf: (item, view) => ((item + view) % 5) / 8 }),
];
const tracker = new Tracker();
const trackingSeconds =
  (await secondsOf(() => frames.map((frame) => tracker.add(frame).map((passage) => judgeItem(passage, () => rules))))) /
  frames.length;
printTable('Tracking', [
  { What: 'From an outcome to its messages, median, in ms', Figure: median(delays) },
  { What: 'The same, at the 90th percentile', Figure: quantile(delays, 0.9) },
  { What: 'A frame with 100 items in view, in ms', Figure: 1000 * trackingSeconds },
  {
    What: 'The same, in % of inspecting such a frame with --bin 2',
    Figure: (100 * trackingSeconds) / median(frameSeconds),
  },
]);
process.exit();
