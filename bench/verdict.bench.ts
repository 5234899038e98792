// From a JPEG's bytes to its verdict on one core, against PatchCore on the same lemons.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { inspect, judge, readImage, teach } from 'segline';
import sharp from 'sharp';
import { dataPath, hasData } from '../test/support/data.ts';
import { readLine } from '../test/support/lines.ts';
import { patchCoreOn } from './quality/patchcore.ts';
import { find } from './quality/real.ts';
import { scratch } from './support/archives.ts';
import { median, printTable } from './support/report.ts';

const timedFrames = 20;

/** The median of several rounds of CPU time, in milliseconds a frame. */
async function timeOn(paths, work, model) {
  const files = paths.map((path) => readFileSync(path));
  const rounds = [];
  for (let round = 0; round < 15; round++) {
    const started = process.cpuUsage();
    for (const bytes of files) await work(await readImage(bytes), model);
    const { user, system } = process.cpuUsage(started);
    rounds.push((user + system) / 1000 / files.length);
  }
  return median(rounds);
}

if (hasData) {
  sharp.concurrency(1);
  const checked = (kind) => find(`lines/lemons/check/${kind}/*`).slice(0, timedFrames);
  const line = join(scratch, 'lines/lemons');
  for (const kind of ['sound', 'faulty']) {
    mkdirSync(join(line, 'check', kind), { recursive: true });
    for (const path of checked(kind)) symlinkSync(path, join(line, 'check', kind, basename(path)));
  }
  symlinkSync(dataPath('lines/lemons/teach'), join(line, 'teach'));
  const [{ ms: peer }] = patchCoreOn(join(scratch, 'lines'));
  const model = await teach({
    sound: await readLine(readImage, 'lemons/teach/sound'),
    empty: await readLine(readImage, 'lemons/teach/empty'),
  });
  const rows = [];
  for (const kind of ['sound', 'faulty', 'empty']) {
    const [ours, whole] = [await timeOn(checked(kind), judge, model), await timeOn(checked(kind), inspect, model)];
    rows.push({
      Frames: kind,
      '`judge`, ms': ours,
      'PatchCore, ms': peer,
      'Times as fast': peer / ours,
      '`inspect`': peer / whole,
    });
  }
  printTable("From a 300 × 300 JPEG's bytes to its verdict", rows);
}
