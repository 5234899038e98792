// A 5-megapixel PNG with `--bin 4` and a model, from its rename to its message, against decoding that file with sharp.
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { dataPath } from '../test/support/data.ts';
import { startFeed, startWebhook } from '../test/support/feed.ts';
import { until } from '../test/support/until.ts';
import { childrenOf, cpuMs, newStore, scratch, timed } from './support/archives.ts';
import { median, printTable } from './support/report.ts';

sharp.concurrency(1);
sharp.cache(false);
const [width, height] = [2448, 2048];
const [warmUp, count] = [10, 20];

const lemons = (folder: string, most: number) =>
  readdirSync(dataPath('lines/lemons', folder))
    .slice(0, most)
    .map((name) => sharp(dataPath('lines/lemons', folder, name)).resize(width, height, { fit: 'fill' }));

/** An enlarged picture is smoother than any sensor's, which would make its PNG too small. */
async function withNoise(picture): Promise<Buffer> {
  const samples = new Uint8ClampedArray(await picture.raw().toBuffer());
  for (let at = 0, state = 1; at < samples.length; at++) {
    state = Math.imul(state, 48_271) + 11;
    samples[at] += (state >>> 30) - 1.5;
  }
  return sharp(samples, { raw: { width, height, channels: 3 } })
    .png({ compressionLevel: 3, adaptiveFiltering: true })
    .toBuffer();
}

const [examples, model, camera] = ['examples', 'model.json', 'camera'].map((name) => join(scratch, name));
for (const [kind, most] of Object.entries({ sound: 30, empty: 8 })) {
  mkdirSync(join(examples, kind), { recursive: true });
  for (const [index, picture] of lemons(`teach/${kind}`, most).entries()) {
    await picture.toFile(join(examples, kind, `${index}.jpg`));
  }
}
await timed(['teach', examples, '--model', model, '--bin', '4']);
const frames = await Promise.all([...lemons('check/sound', 3), ...lemons('check/faulty', 1)].map(withNoise));

mkdirSync(camera);
const hook = await startWebhook();
let arrivedAt = 0;
hook.answer = () => {
  arrivedAt = performance.now();
  return 200;
};
const feed = await startFeed(camera, newStore(), ['--model', model, '--webhook', hook.url, '--concurrency', '1']);
const feedCpuMs = () => [feed.child.pid, ...childrenOf(feed.child.pid)].reduce((sum, pid) => sum + cpuMs(pid), 0);

const times = { feed: [], sharp: [] };
const cpu = { feed: 0, sharp: 0 };
for (let index = -warmUp; index < count; index++) {
  const bytes = frames.at(index % frames.length);
  if (index === 0) cpu.feed = -feedCpuMs();
  writeFileSync(join(camera, '.draft'), bytes);
  const [before, renamedAt] = [hook.messages.length, performance.now()];
  renameSync(join(camera, '.draft'), join(camera, `frame${index}.png`));
  await until('its message', () => hook.messages.length > before);
  if (!hook.messages.at(-1).regionCount) throw new Error(`No result: ${JSON.stringify(hook.messages.at(-1))}`);
  if (index < 0) continue;
  times.feed.push(arrivedAt - renamedAt);

  const [started, used] = [performance.now(), process.cpuUsage()];
  await sharp(bytes).raw().toBuffer();
  times.sharp.push(performance.now() - started);
  const { user, system } = process.cpuUsage(used);
  cpu.sharp += (user + system) / 1000;
}
cpu.feed += feedCpuMs();
await feed.stop();

const row = (measure: string, ours: number, theirs: number) => ({
  measure,
  'rename to message, ms': ours,
  'decoding with sharp, ms': theirs,
  ratio: ours / theirs,
});
printTable(`${count} PNGs of ${width} × ${height}, with --bin 4 and a model. The target is a ratio of 1.5.`, [
  row('elapsed, the median', median(times.feed), median(times.sharp)),
  row('CPU, the mean', cpu.feed / count, cpu.sharp / count),
]);
