// 200 real lemons, cut out and laid on a belt of their own concrete, in frames and in strips.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { teach } from 'segline';
import { encodePng } from '../../src/imaging/encode.ts';
import { readItems } from '../../src/runs/items/read-items.ts';
import { requireRun } from '../../src/runs/record/run-file.ts';
import { readRun } from '../../src/runs/record/run-index.ts';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { randomFrom } from '../../test/support/scenes.ts';
import { cutOut, picturesIn } from '../quality/touching.ts';
import { newStore, scratch, timed } from '../support/archives.ts';
import { sized } from '../support/images.ts';
import { printTable } from '../support/report.ts';
import { inspectAll, itemsIn, percent } from './follow.ts';

const count = Number(process.env.LEMONS ?? 200);
const [height, pitch, view] = [340, 340, 720];
const random = randomFrom(1);
const pictures = (folder: string, every = 1) => picturesIn(`lines/lemons/${folder}`, every);
const [concrete] = await pictures('check/empty', 100);

const fits = ({ points }) => points.every(({ x, y }) => Math.max(Math.abs(x), Math.abs(y)) < 145);
const lemonsIn = async (folder: string) => (await cutOut(await pictures(folder))).filter(fits);

/** One picture of the whole belt, with each lemon's place on it. */
function beltOf(lemons) {
  const places = lemons.map((_, at) => view + pitch * (at + 0.5) + Math.round(30 * (random() - 0.5)));
  const image = sized(concrete, 2 * view + pitch * (lemons.length + 1), height);
  for (const [at, { data, points }] of lemons.entries()) {
    const top = height / 2 + Math.round(30 * (random() - 0.5));
    for (const { x, y, at: from } of points)
      image.data.set(data.subarray(from, from + 3), 3 * ((top + y) * image.width + places[at] + x));
  }
  const cut = (left: number, width: number) => {
    const data = new Uint8Array(3 * width * height);
    for (let row = 0; row < height; row++)
      data.set(
        image.data.subarray(3 * (row * image.width + left), 3 * (row * image.width + left + width)),
        3 * row * width,
      );
    return { width, height, bands: 3, data };
  };
  return { length: image.width, places, cut, alone: places.map((place) => cut(place - pitch / 2 + 10, pitch - 20)) };
}

// The examples are cut out too, so that a cut's edge is no fault.
const taught = beltOf(await lemonsIn('teach/sound'));
const model = await teach({ sound: taught.alone, empty: await pictures('teach/empty') });
const modelFile = join(scratch, 'lemons.json');
writeFileSync(modelFile, JSON.stringify(model));

const [sound, faulty] = [await lemonsIn('check/sound'), await lemonsIn('check/faulty')];
const isFaulty = (lemon: number) => lemon % 2 === 1;
const kindOf = (lemon: number) => (isFaulty(lemon) ? faulty : sound);
const belt = beltOf(Array.from({ length: count }, (_, at) => kindOf(at)[(at >> 1) % kindOf(at).length]));
const lemonAt = (way: number) => Math.floor((way - view) / pitch);

function rowOf(name: string, verdicts: { lemon: number; verdict: string }[]) {
  const wrong = (hasFault: boolean) =>
    verdicts.filter(({ lemon, verdict }) => isFaulty(lemon) === hasFault && (verdict === 'reject') !== hasFault).length;
  const found = new Set(verdicts.map(({ lemon }) => lemon)).size;
  const errors = {
    'Sound rejected': percent(wrong(false), count / 2),
    'Faulty passed': percent(wrong(true), count / 2),
  };
  return { 'Seen as': name, Items: verdicts.length, 'Lemons among them': found, ...errors };
}

const singles = await inspectAll(belt.alone, model);
const rows = [
  rowOf(
    'Single frames',
    singles.flatMap(({ objects }, lemon) =>
      objects.filter(({ touchesEdge }) => !touchesEdge).map(({ verdict }) => ({ lemon, verdict })),
    ),
  ),
];

const step = 32;
const frames = await inspectAll(
  (function* () {
    for (let left = 0; left + view <= belt.length; left += step) yield belt.cut(left, view);
  })(),
  model,
);
for (const every of [10, 4, 1]) {
  const items = await itemsIn(
    frames.filter((_, at) => at % every === 0),
    model,
  );
  const views = items.reduce((sum, item) => sum + item.views, 0) / items.length;
  const lemonOf = ({ frame, centroid }) => lemonAt(Number(frame) * every * step + centroid.x);
  rows.push(
    rowOf(
      `${views.toFixed(0)} views`,
      items.map(({ position, verdict }) => ({ lemon: lemonOf(position), verdict })),
    ),
  );
}

for (const width of [16, 100]) {
  const [folder, out] = [mkdtempSync(join(scratch, 'strips-')), newStore()];
  for (let left = 0; left + width <= belt.length; left += width)
    writeFileSync(join(folder, `${left}.png`), encodePng(belt.cut(left, width)));
  await timed([
    'run',
    folder,
    '--model',
    modelFile,
    '--strips',
    'right',
    '--keep',
    'rejects',
    '--out',
    out,
    '--run',
    'strips',
  ]);
  const run = await requireRun(await openStore(out), 'strips');
  const { entries } = await readRun(run);
  const verdicts = [];
  for await (const items of readItems(run)) {
    for (const { position, verdict } of items) {
      const { name, earlierStrips } = entries.get(position.frame).frame;
      verdicts.push({
        lemon: lemonAt(Number.parseInt(name) - width * earlierStrips.length + position.centroid.x),
        verdict,
      });
    }
  }
  rows.push(rowOf(`Strips of ${width}`, verdicts));
}
printTable(`${count} lemons, half of them faulty`, rows);
