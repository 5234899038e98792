// How each method's time and memory grow: with hard inputs, with pixels and with bands.
import { execFileSync } from 'node:child_process';
import { hardImages, paint, randomFrom } from '../test/support/scenes.ts';
import { peppers, sized, toys } from './support/images.ts';
import { printTable } from './support/report.ts';
import { methods, timeSegment } from './support/segmenting.ts';

const photograph = await peppers();

/** A row with each method's time on `image` over its time on `reference`. */
async function ratios(input, target, image, reference) {
  const row = { input, 'at most': target };
  for (const method of methods) {
    row[method] = (await timeSegment(image, { method })).ms / (await timeSegment(reference, { method })).ms;
  }
  return row;
}

const hard = [];
for (const [name, image] of Object.entries(hardImages(512, 3))) hard.push(await ratios(name, 3, image, photograph));
printTable('Time against a photograph, 512 × 512 × 3', hard);

printTable('Time against a smaller input', [
  await ratios('2048² against 512², RGB', 25, sized(photograph, 2048), photograph),
  await ratios('ten times the pixels, from 162²', 14, photograph, sized(photograph, 162)),
  await ratios('ten times the pixels, from 512²', 14, sized(photograph, 1619), photograph),
  await ratios('30 bands against 3', 10, await toys(30), await toys(3)),
  await ratios('220 bands against 22', 10, await toys(220), await toys(22)),
]);

const random = randomFrom(1);
const noise = (side) => paint(side, side, 3, () => 255 * random());
printTable('Noise at 16 times the pixels', [
  await ratios('1024² against 256², RGB', 30, noise(1024), noise(256)),
  await ratios('4096² against 1024², RGB', 30, noise(4096), noise(1024)),
]);

const memory = [];
for (const [image, side] of [
  ['peppers', 2048],
  ['a lemon on black', 2048],
  ['toys, 66 bands', 1024],
  ['Indian Pines', 640],
]) {
  for (const method of methods) {
    const words = ['--expose-gc', '--import', 'tsx', 'bench/support/peak-memory.ts', method, image, `${side}`];
    const { size, sampleBytes, peak, left } = JSON.parse(execFileSync(process.execPath, words).toString());
    const perPixel = (bytes) => Math.round(bytes / side ** 2);
    const limits = { 'twice the samples + 100': 2 * perPixel(sampleBytes) + 100 };
    memory.push({ image, size, method, peak: perPixel(peak), ...limits, 'left after': perPixel(left) });
  }
}
printTable('Resident bytes a pixel, the image included, of images mirrored to a size', memory);
