// Holds what a line told its receiver, and left in its store, against what its camera truly wrote.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { jsonLines } from '../../test/support/cli.ts';
import { newStore, scratch, timed } from '../support/archives.ts';
import { pictures, reference } from './camera.ts';
import { isOld, runName } from './line.ts';

const outputs = ['labels.png', 'preview.jpg'];
const findingsIn = ({ S, regionCount, regions, curve }) => ({ S, regionCount, regions, curve });
const measuresIn = ({ S, peakS, regionCount, salientArea }) => ({ S, peakS, regionCount, salientArea });

/** What each of the camera's pictures gives with no fault and no queue, by its name. */
export async function calmResults() {
  const folder = mkdtempSync(join(scratch, 'calm-'));
  writeFileSync(join(folder, reference.name), reference.bytes);
  for (const [format, some] of Object.entries(pictures)) {
    some.forEach((bytes, number) => writeFileSync(join(folder, `${number}.${format}`), bytes));
  }
  const { stdout } = await timed(['run', folder, '--out', newStore(), '--json']);
  const entryOf = ({ input, result }) => {
    const json = JSON.parse(readFileSync(result, 'utf8'));
    const files = outputs.map((name) => readFileSync(join(dirname(result), name)));
    return [basename(input), { measures: measuresIn(json), stored: { findings: findingsIn(json), files } }] as const;
  };
  return new Map(jsonLines(stdout).map(entryOf));
}

/** Each finding is a list of the captures, messages or keys that break the promise. */
export async function audit({ out, captures, messages, strays }, calm) {
  const store = await openStore(out);
  const keys = [];
  for await (const key of store.list(runName)) keys.push(key);

  async function readResult(key: string) {
    const read = (name) => store.get(key.replace('result.json', name));
    const [bytes, ...files] = await Promise.all(['result.json', ...outputs].map(read));
    const json = JSON.parse(bytes);
    return [json.id, { ...json, stored: { findings: findingsIn(json), files } }] as const;
  }
  const resultKeys = keys.filter((key) => key.endsWith('/result.json'));
  const results = new Map(await pMap(resultKeys, readResult, { concurrency: 16 }));
  const { stdout } = await timed(['export', runName, '--out', out, '--format', 'jsonl']);
  const rows = new Map(jsonLines(stdout).map((row) => [row.id, row]));

  const told = captures.map((capture) => {
    const all = messages.get(capture.index) ?? [];
    return { ...capture, all, result: results.get(all[0]?.id), truth: calm.get(capture.picture) };
  });
  const where = (isBroken, isPart = false) =>
    told.filter((capture) => capture.isPart === isPart && isBroken(capture)).map(({ path }) => path);
  const toldIds = new Set([...messages.values()].flat().map(({ id }) => id));
  return {
    'Missing: no message': [false, true].flatMap((isPart) => where(({ all }) => all.length === 0, isPart)),
    "Wrong: a message is not that of the frame's true content": where(({ all, truth }) =>
      all.some((message) => !isDeepStrictEqual(measuresIn(message), truth.measures)),
    ),
    'Wrong: a result for what a dead writer left': where(({ all }) => all.some(({ result }) => result), true),
    'Old fruit as new: a second id, or a message for a file from before the run': [
      ...where(({ all }) => all.some(({ id }) => id !== all[0].id)),
      ...strays.map(({ input }) => input),
    ],
    'Lost: no result': where(({ result }) => !result),
    'Doubled: a result that no message told of': [...results.values()]
      .filter(({ id, input }) => !toldIds.has(id) && !isOld(input))
      .map(({ input }) => input),
    'Torn: labels, preview or regions differ from a calm run': where(
      ({ result, truth }) => result && !isDeepStrictEqual(result.stored, truth.stored),
    ),
    'Replaced: a message tells of another result': where(({ all, result }) =>
      all.some(({ finishedAt }) => finishedAt !== result?.finishedAt),
    ),
    'Missing from the record, or pending there': where(
      ({ result }) => !/accepted|discarded/.test(rows.get(result?.id)?.status),
    ),
    'Posted, and without its tags': where(
      ({ isPosted, index, result }) => isPosted && result?.tags.item !== `${index}`,
    ),
    'Left in the inbox': keys.filter((key) => key.startsWith(`${runName}/inbox/`)),
  };
}
