// From a mixed and renamed folder to a model, in clicks and keys.
import { copyFileSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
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

if (hasData) {
  const rows = [];
  for (const line of process.env.LABEL_LINES?.split(',') ?? ['lemons', 'bottles']) {
    rows.push({ line, ...(await sort(pathsUnder(dataPath('lines', line)).filter(kindIn), kindIn, errorsOnTheRest)) });
  }
  printTable('From an unsorted folder to a model', rows);
}
