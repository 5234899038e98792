// From a JPEG's bytes to its verdict on one core, against PatchCore on the same lemons.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import sharp from 'sharp';
import { judgeScene } from '../src/grading/verdict/judge.ts';
import { readImage, teach } from '../src/index.ts';
import { dataPath, hasData } from '../test/support/data.ts';
import { readLine } from '../test/support/lines.ts';
import { patchCoreOn } from './quality/patchcore.ts';
import { find } from './quality/real.ts';
import { scratch } from './support/archives.ts';
import { median, printTable } from './support/report.ts';

const timedFrames = 20;

/** The median of several rounds of CPU time, in milliseconds a frame. */
async function timeOn(paths, { verdict }) {
  const files = paths.map((path) => readFileSync(path));
  const rounds = [];
  for (let round = 0; round < 15; round++) {
    const started = process.cpuUsage();
    for (const bytes of files) judgeScene(await readImage(bytes), verdict);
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
    const ours = await timeOn(checked(kind), model);
    rows.push({ Frames: kind, 'segline, ms': ours, 'PatchCore, ms': peer, 'Times as fast': peer / ours });
  }
  printTable("From a 300 × 300 JPEG's bytes to its verdict", rows);
}
