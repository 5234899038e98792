import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { packRecord } from '../../../src/runs/record/pack.ts';
import { mendRecord, rebuildRecord } from '../../../src/runs/record/rebuild.ts';
import { endedKey } from '../../../src/runs/record/record.ts';
import { RecordScan } from '../../../src/runs/record/record-scan.ts';
import { FolderStore } from '../../../src/shared/storage/stores/folder.ts';
import { folderWith, numberedPngs } from '../../support/archive.ts';
import { segline } from '../../support/cli.ts';
import { chunkWriter, frameAt, publishMade, scanned } from '../../support/records.ts';

const start = Date.parse('2026-03-01T08:00Z');

/** Six frames ten minutes apart, as a feed leaves them, each with its two lines in one chunk. */
async function fedRun() {
  const run = { name: 'line', inputs: {}, feeds: ['/mnt/camera'], store: new FolderStore(folderWith()) };
  const write = chunkWriter(run);
  const chunks = [];
  for (let at = 0; at < 6; at++) {
    const frame = frameAt(start + 600_000 * at, `${at}.png`, { lot: '7' });
    const outcome = await publishMade(run, frame, at === 2 ? undefined : {});
    await run.store.put(endedKey(run.name, frame.id), JSON.stringify({ version: 1, item: frame }));
    chunks.push(run.store.addressOf(write(start + 600_000 * at, [{ listed: frame, isLive: false }, { outcome }])));
  }
  return { run, chunks, whole: await scanned(run) };
}

const hasLostChunks = async (run) => (await RecordScan.open(run)).hasLostChunks();

test.each([
  ['a chunk is deleted', ({ chunks }) => rmSync(chunks[2]), 1],
  ['the last chunk is deleted', ({ chunks }) => rmSync(chunks[5]), 1],
  ['a chunk is cut short', ({ chunks }) => writeFileSync(chunks[3], readFileSync(chunks[3]).subarray(0, -20)), 1],
  ['a chunk is zeros', ({ chunks }) => writeFileSync(chunks[0], Buffer.alloc(500)), 1],
  ['all is lost', ({ run }) => rmSync(run.store.addressOf('line/record'), { recursive: true }), 6],
  [
    'a pack is damaged',
    async ({ run }) => {
      await packRecord(run);
      writeFileSync(globSync('**/*.gz', { cwd: run.store.address, absolute: true })[0], 'no gzip');
    },
    6,
  ],
])("a feed's record is whole again after %s", async (_, spoil, count) => {
  const made = await fedRun();
  const { run, whole } = made;
  await Promise.resolve(spoil(made));
  expect(await mendRecord(run)).toBe(count);
  expect(await scanned(run)).toEqual(whole);
  expect(await scanned(run, { since: start + 1_200_000, until: start + 2_400_000 })).toEqual(whole.slice(2, 4));
  expect([await hasLostChunks(run), await mendRecord(run)]).toEqual([false, 0]);
});

test('a frame whose message a killed feed still owes is left to the feed', async () => {
  const { run, chunks, whole } = await fedRun();
  rmSync(chunks[4]);
  await run.store.delete(endedKey(run.name, whole[4].frame.id));
  expect([await hasLostChunks(run), await mendRecord(run)]).toEqual([true, 0]);
  expect(await rebuildRecord(run)).toMatchObject({ frames: 1 });
  expect(await scanned(run)).toEqual(whole);
});

test("the command that a damaged record advises gives back an archive's table, with its inputs gone", async () => {
  const cwd = folderWith({ ...(await numberedPngs(2)), 'in/bad.png': 'no image' });
  const command = (words) => segline([...words.split(' '), '--out', 'out'], { cwd });
  const table = async () => (await command('export a')).stdout.split('\n').sort();
  await command('run in --run a --concurrency 1');
  const whole = await table();
  rmSync(join(cwd, 'in'), { recursive: true });
  for (const chunk of globSync('out/a/record/**', { cwd, absolute: true })) writeFileSync(chunk, '{"vers');

  expect(await command('export a')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('runs rebuild a'),
  });
  expect((await command('runs rebuild a')).stdout).toContain('Wrote 3 frames');
  expect(await table()).toEqual(whole);
});
