import { existsSync, rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlockLinks } from '../../../src/runs/record/block-links.ts';
import { readChunks, startOfLatest } from '../../../src/runs/record/chunks.ts';
import { packRecord } from '../../../src/runs/record/pack.ts';
import { RunIndex } from '../../../src/runs/record/run-index.ts';
import { statuses } from '../../../src/shared/contracts/result.ts';
import { publishFailure } from '../../../src/shared/contracts/result-files.ts';
import { FolderStore } from '../../../src/shared/storage/stores/folder.ts';
import { folderWith } from '../../support/archive.ts';
import { chunkWriter, frameAt, iso, scanned } from '../../support/records.ts';

const start = Date.parse('2026-03-01T08:00Z');
const minutes = (count) => start + 60_000 * count;
const newRun = () => ({ name: 'run', inputs: {}, store: new FolderStore(folderWith()) });
const ended = ({ id }, status = 'accepted') => ({ outcome: { id, status, finishedAt: iso(start) } });
const namesOf = (entries) => entries.map(({ frame, outcome }) => `${frame.name} ${outcome?.status ?? 'pending'}`);

async function keysOf(run, onFirst = async () => {}) {
  const keys = [];
  for await (const { key } of readChunks(run)) if (keys.push(key) === 1) await onFirst();
  return keys;
}

test('a scan in small blocks gives what the whole index gives, packed or not', async () => {
  const ofArchive = fc.constantFrom(
    ...['a', 'b', 'c'].flatMap((name) => ['1', '2', '3'].map((version) => frameAt(start, name, {}, version))),
  );
  const ofFeed = fc.constantFrom(...['1', '2', '3'].map((version) => frameAt(start, 'live', {}, version)));
  const any = fc.oneof(ofArchive, ofFeed);
  const line = fc.oneof(
    fc.record({ listed: ofArchive, listing: fc.constantFrom('x', 'y', undefined) }),
    fc.record({ listed: any, isLive: fc.boolean() }),
    any.map(({ id }) => ({ reopened: id })),
    fc.tuple(any, fc.constantFrom(...statuses)).map(([frame, status]) => ended(frame, status)),
  );
  const standing = (entries) =>
    Object.fromEntries(entries.map(({ frame, outcome, isReplaced }) => [frame.id, [outcome?.status, !isReplaced]]));
  const chunks = fc.array(fc.array(line, { maxLength: 4 }), { maxLength: 25, size: 'max' });
  const holds = async (chunks, linesPerBlock, isPacked) => {
    const run = newRun();
    const write = chunkWriter(run);
    for (const [at, lines] of chunks.entries()) write(minutes(50 + at / 2), lines);
    const index = await RunIndex.read(run);
    if (isPacked) await packRecord(run);
    const entries = await scanned(run, { linesPerBlock, allVersions: true, recordOnly: true });
    const firstListed = new Set(chunks.flat().flatMap(({ listed }) => listed?.id ?? []));
    expect(entries.map(({ frame }) => frame.id)).toEqual([...firstListed]);
    expect(standing(entries)).toEqual(standing([...index.entries.values(), ...index.older.values()]));
    expect(index.counts.listed).toBe(entries.filter(({ isReplaced }) => !isReplaced).length);
  };
  await fc.assert(fc.asyncProperty(chunks, fc.integer({ min: 1, max: 6 }), fc.boolean(), holds), {
    numRuns: 25,
    endOnFailure: true,
  });
});

test('links are found among more keys than memory holds', () => {
  const links = new BlockLinks();
  function* keys(block) {
    for (let key = 0; key < 750_000; key++) yield `${block}/${key}`;
  }
  links.add(0, ['early']);
  for (const block of [1, 2, 3]) links.add(block, keys(block));
  links.add(4, ['early']);
  links.add(5, ['2/7']);
  const found = [];
  links.findLinks((first, second) => found.push(`${first}-${second}`));
  links.close();
  expect(found).toEqual(expect.arrayContaining(['0-4', '2-5']));
  expect(found.length).toBeLessThan(20);
});

test('a period reads only its part of the record, and misses nothing that was written late', async () => {
  const run = newRun();
  const write = chunkWriter(run);
  const [before, retried, slow, delayed, after, last] = [0, 61, 100, 119, 130, 200].map((at) =>
    frameAt(minutes(at), `${at}`),
  );
  const listed = (frame) => ({ listed: frame, isLive: true });
  const outside = [write(minutes(0), [listed(before), ended(before)])];
  write(minutes(61), [listed(retried), ended(retried, 'expired')]);
  write(minutes(100), [listed(slow)]);
  write(minutes(140), [listed(delayed), ended(delayed), listed(after), ended(after)]);
  write(minutes(150), [ended(slow)]);
  outside.push(write(minutes(200), [listed(last), { reopened: retried.id }, ended(retried, 'failed')]));
  await publishFailure(run.store, run.name, retried, { code: 'corrupt', message: '' });
  for (const key of outside) writeFileSync(run.store.addressOf(key), 'never read');

  const entries = await scanned(run, { since: minutes(60), until: minutes(120) });
  expect(namesOf(entries)).toEqual(['61 failed', '100 accepted', '119 accepted']);
});

test('each chunk is read once and in order, whenever a prune packs it or dies', async () => {
  const run = newRun();
  const write = chunkWriter(run);
  const keys = Array.from({ length: 40 }, (_, at) => write(minutes(at), [{ listed: frameAt(start, `${at}`) }]));
  const leftOver = await run.store.get(keys[30]);
  expect(await keysOf(run, () => packRecord(run))).toEqual(keys);
  expect(keys.filter((key) => existsSync(run.store.addressOf(key)))).toEqual([]);

  await run.store.put(keys[30], leftOver);
  const all = [...keys, chunkWriter(run, 'ffffffff')(minutes(12.5), [])].sort();
  expect(await keysOf(run)).toEqual(all);
  await packRecord(run);
  expect(await keysOf(run)).toEqual(all);
});

test("other programs' files in a record are passed over", async () => {
  const run = newRun();
  const key = chunkWriter(run)(start, [{ listed: frameAt(start, 'a') }]);
  const strays = [key.replace(/[^/]+$/, '._$&'), 'run/record/._x.jsonl', 'run/record/2026-03-01T08/.DS_Store'];
  for (const stray of strays) writeFileSync(run.store.addressOf(stray), '\0\x05\x16\x07');
  expect(namesOf(await scanned(run))).toEqual(['a pending']);
  rmSync(run.store.addressOf(key));
  expect(await scanned(run)).toEqual([]);
});

test('the start of the latest frames is found without reading the rest', async () => {
  const run = newRun();
  const write = chunkWriter(run);
  for (let at = 0; at < 200; at++) write(minutes(at), [{ padding: 'x'.repeat(7000) }]);
  expect(await startOfLatest(run, 1000)).toSatisfy((time) => time > minutes(95) && time < minutes(105));
  expect(await startOfLatest(run, 3000)).toBeUndefined();
});
