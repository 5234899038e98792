// Holds what a line left in its store against the promise. Each finding is a list of the frames that break it.

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pMapIterable } from 'p-map';
import { openStore } from '../../src/shared/storage/stores/open.ts';
import { jsonLines } from '../../test/support/cli.ts';
import { archiveOf, newStore, timed } from '../support/archives.ts';
import { indexOf, isPosted, runName } from './line.ts';

const pictures = ['labels.png', 'preview.jpg'];
const findingsIn = ({ S, regionCount, regions, curve }) => ({ S, regionCount, regions, curve });

/** What each of the images gives with no fault and no queue. */
export async function expectedOf(images: Buffer[]) {
  const { stdout } = await timed(['run', archiveOf(images, images.length), '--out', newStore(), '--json']);
  return jsonLines(stdout)
    .sort((a, b) => indexOf(a.input) - indexOf(b.input))
    .map(({ result }) => ({
      findings: findingsIn(JSON.parse(readFileSync(result, 'utf8'))),
      pictures: pictures.map((name) => readFileSync(join(dirname(result), name))),
    }));
}

export async function audit({ out, messages }, count: number, expected) {
  const store = await openStore(out);
  const keys = [];
  for await (const key of store.list(runName)) keys.push(key);

  const all = Array.from({ length: count }, (_, index) => index);
  const results = all.map(() => []);
  async function inspect(key: string) {
    const read = (name) => store.get(key.replace('result.json', name));
    const [bytes, ...stored] = await Promise.all(['result.json', ...pictures].map(read));
    const { id, input, tags, finishedAt, ...result } = JSON.parse(bytes);
    const found = { findings: findingsIn(result), pictures: stored };
    const isWhole = isDeepStrictEqual(found, expected[indexOf(input) % expected.length]);
    return { index: indexOf(input), id, tags, finishedAt, isWhole };
  }
  const resultKeys = keys.filter((key) => key.endsWith('/result.json'));
  for await (const result of pMapIterable(resultKeys, inspect, { concurrency: 16 })) results[result.index].push(result);

  const rows = all.map(() => []);
  const { stdout } = await timed(['export', runName, '--out', out, '--format', 'jsonl']);
  for (const row of jsonLines(stdout)) rows[indexOf(row.input)].push(row);

  const where = (isBroken) => all.filter((index) => isBroken(results[index][0], index));
  const differsFrom = (result) => (told) => told.id !== result?.id || told.finishedAt !== result?.finishedAt;
  return {
    'Lost: no result': where((result) => !result),
    'Doubled: two results, or two rows in the record': where((_, index) => results[index][1] ?? rows[index][1]),
    'Torn: labels, preview or regions differ from a calm run': where((result) => result && !result.isWhole),
    'Replaced: a message tells of another result': where((result, index) =>
      messages.get(index)?.some(differsFrom(result)),
    ),
    'Missing from the record, or pending there': where(
      (_, index) => !/accepted|discarded/.test(rows[index][0]?.status),
    ),
    'With no message': where((_, index) => !messages.has(index)),
    'Posted, and without its tags': where((result, index) => isPosted(index) && result?.tags.item !== `${index}`),
    'Failed on the way': keys.filter((key) => key.endsWith('/failure.json')),
    'Left in the inbox': keys.filter((key) => key.startsWith(`${runName}/inbox/`)),
  };
}
