import { rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WatchedRun } from '../../src/monitor/server/watched-run.ts';
import { folderWith, smallPng, writeFiles } from '../support/archive.ts';
import { jsonLines, segline } from '../support/cli.ts';
import { frameAt } from '../support/records.ts';

test('each input has one current row after it is mended, touched or repointed, and also pointed back', async () => {
  const png = await smallPng();
  const cwd = folderWith({
    'in/cut.png': png.subarray(0, 60),
    'in/touched.png': png,
    'one.png': png,
    'two.png': await smallPng(2, 48),
  });
  const command = async (words) => (await segline([...words.split(' '), '--out', 'out'], { cwd })).stdout;
  const rows = async (flags = '') => jsonLines(await command(`export a --format jsonl${flags}`));
  async function runWithLinkTo(target) {
    rmSync(join(cwd, 'in/link.png'), { force: true });
    symlinkSync(join(cwd, target), join(cwd, 'in/link.png'));
    await command('run in --run a --concurrency 1');
    return Object.fromEntries((await rows()).map((row) => [row.name, row]));
  }
  const first = await runWithLinkTo('one.png');
  expect(first['cut.png'].status).toBe('failed');

  writeFiles(cwd, { 'in/cut.png': png });
  utimesSync(join(cwd, 'in/touched.png'), 1, 1);
  expect(await runWithLinkTo('two.png')).toMatchObject({ 'cut.png': { width: 32 }, 'link.png': { width: 48 } });
  expect((await runWithLinkTo('one.png'))['link.png']).toMatchObject({
    id: first['link.png'].id,
    finishedAt: first['link.png'].finishedAt,
  });

  const [current, all, status] = await Promise.all([rows(), rows(' --all-versions'), command('runs status a --json')]);
  expect(JSON.parse(status)).toMatchObject({ listed: 3, failed: 0, pending: 0 });
  expect([current.length, all.length]).toEqual([3, 6]);
  expect(all.filter((row) => row.current).map(({ id }) => id)).toEqual(current.map(({ id }) => id));
});

test("the page holds one row for an archive's input, and one for each version that a feed took", () => {
  const [first, second] = ['1', '2'].map((version) => frameAt(0, 'a.png', {}, version));
  function rowsAfter(frames, origin) {
    const index = new WatchedRun({ name: 'a', feeds: [], recipe: {} });
    for (const listed of frames) index.apply({ listed, ...origin });
    return [...index.entries.keys()];
  }
  expect(rowsAfter([first, second], { listing: 'x' })).toEqual([second.id]);
  expect(rowsAfter([first, second, first], { listing: 'x' })).toEqual([first.id]);
  expect(rowsAfter([first, second], { isLive: true })).toEqual([first.id, second.id]);
});
