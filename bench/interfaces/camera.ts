// A 5-megapixel camera on a line: from the rename of a PNG to its message, against sharp decoding that file.
import { mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { startFeed, startWebhook } from '../../test/support/feed.ts';
import { newStore, scratch, timed } from '../support/archives.ts';
import { median, printTable } from '../support/report.ts';
import { stagesIn } from './through.ts';

const [width, height, bin] = [2448, 2048, 4];
const [warmUps, count] = [5, 20];
const [examples, frames, camera] = [1, 2, 3].map(() => mkdtempSync(join(scratch, 'camera-')));
const sized = (shrink = 1) => ['--width', `${width / shrink}`, '--height', `${height / shrink}`];

// Simulating full frames is slow, so the examples are drawn small, with the noise that binning leaves, and enlarged.
await timed(['simulate', examples, '--examples', '--count', '20', '--noise', `${0.01 / bin}`, ...sized(bin)]);
for (const path of globSync('**/*.png', { cwd: examples, absolute: true })) {
  const enlarged = sharp(readFileSync(path)).resize(width, height, { kernel: 'nearest' });
  await enlarged.png({ compressionLevel: 1 }).toFile(path);
}
const model = join(scratch, 'camera.json');
await timed(['teach', examples, '--bin', `${bin}`, '--model', model]);
await timed(['simulate', frames, '--count', '3', '--seed', '2', ...sized()]);
const files = globSync('*.png', { cwd: frames, absolute: true }).map((path) => readFileSync(path));

sharp.cache(false);
sharp.concurrency(1);
const [hook, out] = [await startWebhook(), newStore()];
const feed = await startFeed(camera, out, ['--model', model, '--webhook', hook.url]);
const [latencies, decodings] = [[], []];
for (let index = 0; index < warmUps + count; index++) {
  const file = files[index % files.length];
  writeFileSync(join(camera, '.draft'), file);
  const told = new Promise((resolve) => (hook.answer = (message) => (resolve(message), 200)));
  let started = performance.now();
  renameSync(join(camera, '.draft'), join(camera, `${index}.png`));
  const message = await told;
  latencies.push(performance.now() - started);
  if (!message.verdict) throw new Error(`A frame got no verdict: ${JSON.stringify(message)}`);

  started = performance.now();
  await sharp(file).raw().toBuffer();
  decodings.push(performance.now() - started);
}
await feed.stop();

const [latency, decoding] = [latencies, decodings].map((times) => median(times.slice(warmUps)));
printTable(`A PNG of ${width} × ${height} with --bin ${bin} and a model: the median of ${count}, in ms`, [
  { 'rename to message': latency, 'sharp decodes it': decoding, ratio: latency / decoding, target: 'at most 1.5' },
]);
printTable('Its stages', [stagesIn(out)]);
