// The real lines, each laid out as examples: teach/ to learn from, and check/ to measure on.
import { existsSync, readdirSync } from 'node:fs';
import { parse } from 'node:path';
import { dataPath } from './data.ts';

export async function mapInTurn(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** Every `step`-th picture of a folder such as `lemons/teach/sound`, with its mark of defects. */
export function readLine(readImage, folder, step = 1) {
  const [line, part, kind] = folder.split('/');
  const names = existsSync(dataPath('lines', folder)) ? readdirSync(dataPath('lines', folder)).sort() : [];
  return mapInTurn(
    names.filter((_, index) => index % step === 0),
    async (name) => {
      const mark = dataPath('lines', line, part, 'marks/defect', `${parse(name).name}.png`);
      const marks = existsSync(mark) ? { defect: await readImage(mark) } : {};
      return { name, kind, image: await readImage(dataPath('lines', folder, name)), marks };
    },
  );
}
