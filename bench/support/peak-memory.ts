// Segments one image in a process of its own, and prints what that added to the resident memory.
import { setTimeout } from 'node:timers/promises';
import { segment } from 'segline';
import { images, sized, sizeOf } from './images.ts';

const [method, name, side] = process.argv.slice(2);
const image = sized(await images[name](), Number(side));

async function residentAtRest() {
  // Memory goes back to the system in the background, after a collection.
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setTimeout(100);
  }
  return process.memoryUsage.rss();
}

const before = await residentAtRest();
await segment(image, { method });
const sampleBytes = image.data.byteLength;
const peak = 1024 * process.resourceUsage().maxRSS - before + sampleBytes;
console.log(
  JSON.stringify({ size: sizeOf(image), sampleBytes, peak, left: Math.max((await residentAtRest()) - before, 0) }),
);
