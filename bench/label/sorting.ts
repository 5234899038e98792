// From a mixed and renamed folder to a model, in clicks and keys.
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { inspect, readImage } from '../../src/index.ts';
import { segline } from '../../test/support/cli.ts';
import { dataPath, hasData } from '../../test/support/data.ts';
import { filesUnder, mixInto } from '../../test/support/labelling.ts';
import { printTable } from '../support/report.ts';
import { labelling } from './session.ts';
import { type Kind, Sorter } from './sorter.ts';

const kindIn = (path: string) => /\b(sound|faulty|empty)[/\\][^/\\]+$/.exec(path)?.[1] as Kind | undefined;
const pathsUnder = (folder: string) => filesUnder(folder).map((path) => join(folder, path));

/** `measure` is given the scratch folder, and the names and old paths of the frames that have no label. */
function sort(paths: string[], truthOf: typeof kindIn, measure: (cwd: string, left: string[][]) => Promise<object>) {
  return labelling(
    (source) => mixInto(source, paths),
    async ({ page, cwd, filled: mixed }) => {
      const sorter = new Sorter(page, (name) => truthOf(mixed.get(name)));
      await sorter.sort();
      const filed = filesUnder(join(cwd, 'examples')).map((path) => basename(path));
      const left = [...mixed].filter(([name]) => !filed.some((copy) => copy.startsWith(name.split('.')[0])));
      const { actions, labelled } = sorter;
      return { frames: paths.length, 'clicks and keys': actions, ...labelled, ...(await measure(cwd, left)) };
    },
  );
}

async function errorsOnTheRest(cwd: string, left: string[][]) {
  for (const [name, path] of left) {
    mkdirSync(join(cwd, 'left', kindIn(path)), { recursive: true });
    copyFileSync(path, join(cwd, 'left', kindIn(path), name));
  }
  const words = 'evaluate left --model examples/model.json --out results --json';
  const { auroc, caught, falseRejects } = JSON.parse((await segline(words.split(' '), { cwd })).stdout);
  const shown = ({ count, of }) => `${count} of ${of}`;
  return { 'AUROC on the rest': auroc, caught: shown(caught), 'false rejects': shown(falseRejects) };
}

const eggs = dataPath('conveyor', 'eggs');
const crossingsOfEggs = () =>
  parse(readFileSync(join(eggs, 'crossings.csv')), { columns: true, cast: true }) as { frame: number; y: number }[];

/** The clip has no labels, but an egg is in view for some frames around its crossing, and for none long before it. */
function kindOfEggFrame(path: string): Kind | undefined {
  const gap = Math.min(...crossingsOfEggs().map(({ frame }) => Math.abs(frame - Number.parseInt(basename(path)))));
  if (gap > 20) return 'empty';
  return gap <= 6 ? 'sound' : undefined;
}

/** An egg is its own object if exactly one has its centre within a third of an egg of the crossing. */
async function ownObjects(cwd: string) {
  const model = JSON.parse(readFileSync(join(cwd, 'examples', 'model.json'), 'utf8'));
  let own = 0;
  for (const { frame, y } of crossingsOfEggs()) {
    const image = await readImage(join(eggs, 'frames', `${Math.round(frame)}.jpg`.padStart(7, '0')));
    const { objects } = await inspect(image, model);
    const near = objects.filter(({ centroid }) => Math.hypot(centroid.x - image.width / 2, centroid.y - y) < 35);
    if (near.length === 1 && near[0].length < 150) own++;
  }
  return { 'eggs that are their own object': `${own} of ${crossingsOfEggs().length}` };
}

if (hasData) {
  const asked = (name: string) => process.env.LABEL_LINES?.includes(name) ?? true;
  for (const line of ['lemons', 'bottles'].filter(asked)) {
    const row = await sort(pathsUnder(dataPath('lines', line)).filter(kindIn), kindIn, errorsOnTheRest);
    printTable(`From unsorted ${line} to a model`, [row]);
  }
  if (asked('eggs'))
    printTable('From the egg clip to a model', [
      await sort(pathsUnder(join(eggs, 'frames')), kindOfEggFrame, ownObjects),
    ]);
}
