// Each method on all cores, against a Python script with OpenCV on the same frames.
import { rmSync } from 'node:fs';
import sharp from 'sharp';
import { npyOf } from '../../test/imaging/writers.ts';
import { archiveOf, newStore } from '../support/archives.ts';
import { images, sizeOf } from '../support/images.ts';
import { pythonSeconds } from '../support/peers.ts';
import { printTable } from '../support/report.ts';
import { floorMs, methods } from '../support/segmenting.ts';
import { cores, interfaces, stagesIn } from './through.ts';

/** Each takes a few seconds. */
const frameCounts = {
  'beans, cropped': 400,
  'an apple *': 200,
  'another tile, mirrored *': 100,
  'peppers, mirrored': 8,
  'salami, day 20': 60,
  'toys, cropped, 66 bands': 60,
  'Salinas, mirrored': 30,
};

async function archiveFrom(image, count: number) {
  const { width, height, bands, data } = image;
  if (bands > 3) return archiveOf([npyOf(image)], count, 'npy');
  const picture = sharp(data, { raw: { width, height, channels: bands } }).toColourspace(bands === 1 ? 'b-w' : 'srgb');
  return archiveOf([await picture.png().toBuffer()], count);
}

const [rates, stages] = [[], []];
for (const [name, count] of Object.entries(frameCounts)) {
  const image = await images[name]();
  const archive = await archiveFrom(image, count);
  const peerSeconds = pythonSeconds(archive, newStore());
  for (const method of methods) {
    const heading = { image: name, size: sizeOf(image), method };
    const row = { ...heading, frames: count, 'Python, frames/s': count / peerSeconds };
    for (const [through, secondsOf] of Object.entries(interfaces)) {
      const out = newStore();
      row[through] = peerSeconds / (await secondsOf(archive, out, ['--method', method]));
      if (through === 'run') stages.push({ ...heading, ...stagesIn(out), floor: floorMs(image) });
    }
    rates.push(row);
  }
  rmSync(archive, { recursive: true });
}
printTable(`Times Python's frames a second, on ${cores} cores`, rates);
printTable("A frame's stages in `run`: the median, in ms", stages);
