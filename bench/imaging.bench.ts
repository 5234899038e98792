// What reading a small frame and encoding its pictures cost, against one bare decode and one bare JPEG by sharp.
import { readdirSync } from 'node:fs';
import sharp from 'sharp';
import { decodeImage, largestHeader } from '../src/imaging/decode.ts';
import { viewOf } from '../src/imaging/image.ts';
import { encodeOutputs } from '../src/imaging/outputs.ts';
import { segment } from '../src/segmentation/index.ts';
import { dataPath } from '../test/support/data.ts';
import { printTable } from './support/report.ts';

sharp.concurrency(1);
sharp.cache(false);
const rounds = 200;

/** Of all threads, since sharp works on its own. The first half of the calls only warm up. */
async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  for (let round = 0; round < rounds; round++) await work();
  const started = process.cpuUsage();
  for (let round = 0; round < rounds; round++) await work();
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000 / rounds;
}

const lemons = dataPath('lines/lemons/check/faulty');
const rows = [];
for (const side of [128, 300]) {
  for (const format of ['png', 'jpeg']) {
    const bytes = await sharp(`${lemons}/${readdirSync(lemons)[0]}`)
      .resize(side, side)
      [format]()
      .toBuffer();
    const file = { name: `a.${format}`, bytes };
    const image = await decodeImage([file]);
    const segmentation = await segment(image);
    const read = await cpuMs(() => largestHeader([viewOf(file)]).then(() => decodeImage([file])));
    const write = await cpuMs(() => encodeOutputs(image, segmentation));
    const raw = { width: side, height: side, channels: 3 } as const;
    const peer = await cpuMs(async () =>
      sharp(await sharp(bytes).raw().toBuffer(), { raw })
        .jpeg()
        .toBuffer(),
    );
    const frame = `${side} × ${side} ${format}`;
    rows.push({
      frame,
      'header and pixels': read,
      'preview and labels': write,
      sharp: peer,
      ratio: (read + write) / peer,
    });
  }
}
printTable('CPU milliseconds a frame', rows);
