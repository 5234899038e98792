// What grades, classes and polygons add to a model's time, through each interface.
import { cpSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { oranges } from '../live/goods.ts';
import { archiveOf, newStore, scratch, timed } from '../support/archives.ts';
import { printTable } from '../support/report.ts';
import { interfaces } from './through.ts';

/** Each frame's side in pixels, and how many frames take a few seconds. */
const sizes = [
  [256, 400],
  [1024, 60],
];

/** The same goods with two classes: their defects, and the middle of a sound picture. */
async function modelWithClasses(examples: string, side: number): Promise<string> {
  const folder = mkdtempSync(join(scratch, 'classes-'));
  cpSync(examples, folder, { recursive: true });
  cpSync(join(folder, 'marks', 'defect'), join(folder, 'marks', 'spot'), { recursive: true });
  mkdirSync(join(folder, 'marks', 'peel'));
  const margin = (7 * side) / 16;
  await sharp({ create: { width: side / 8, height: side / 8, channels: 3, background: 'white' } })
    .extend({ top: margin, right: margin, bottom: margin, left: margin, background: 'black' })
    .toFile(join(folder, 'marks', 'peel', 'frame-000001.png'));
  const model = `${folder}.json`;
  await timed(['teach', folder, '--model', model]);
  return model;
}

const rows = [];
for (const [side, count] of sizes) {
  const { examples, model, sound, faulty } = await oranges(side, side);
  const archive = archiveOf([...sound, ...faulty], count, 'jpg');
  const features = {
    grades: ['--model', model, '--grades', 'examples/citrus-grades.json', '--mm-per-pixel', `${120 / side}`],
    classes: ['--model', await modelWithClasses(examples, side)],
    polygons: ['--model', model, '--outputs', 'polygons'],
  };
  for (const [through, secondsOf] of Object.entries(interfaces)) {
    const plainSeconds = await secondsOf(archive, newStore(), ['--model', model]);
    const row = { size: `${side} × ${side}`, through, 'the model alone, frames/s': count / plainSeconds };
    for (const [name, args] of Object.entries(features))
      row[name] = (await secondsOf(archive, newStore(), args)) / plainSeconds;
    rows.push(row);
  }
}
printTable("Times the model's own time, on simulated oranges", rows);
