// The contract that every store keeps.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, utimesSync, watch } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { inBatches } from '../../../src/producer/in-batches.ts';
import { pruneRun } from '../../../src/runs/record/prune.ts';
import { openRun } from '../../../src/runs/record/run-file.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith } from '../../support/archive.ts';
import { recipe } from '../../support/monitor.ts';
import { s3Program, startS3 } from '../../support/servers.ts';

async function startFolder() {
  const url = mkdtempSync(join(tmpdir(), 'segline-'));
  return { url, close: () => rmSync(url, { recursive: true }) };
}

for (const [kind, start, isAvailable] of [
  ['a folder', startFolder, true],
  ['S3', startS3, s3Program()],
]) {
  describe.skipIf(!isAvailable)(kind, () => {
    let place;
    let store;
    beforeAll(async () => {
      place = await start();
      store = await openStore(`${place.url}/store/`);
    });
    afterAll(() => place?.close());

    async function list(folder, after?) {
      const keys = [];
      for await (const key of store.list(folder, after)) keys.push(key);
      return keys.sort();
    }

    test('is empty before anything is written', async () => {
      expect([await store.get('a/b'), await list('a'), await store.folders('')]).toEqual([undefined, [], []]);
      expect(store.addressOf('a/b')).toBe(`${place.url}/store/a/b`);
    });

    test('gives back what was put last, until it is deleted', async () => {
      await store.put('put/a', 'first');
      await store.put('put/a', Uint8Array.of(0, 255));
      expect(await store.get('put/a')).toEqual(Buffer.of(0, 255));
      await store.delete('put/a');
      await store.delete('put/a');
      expect(await store.get('put/a')).toBeUndefined();
    });

    test('never replaces what was created', async () => {
      expect([await store.create('create/a', 'first'), await store.create('create/a', 'second')]).toEqual([
        true,
        false,
      ]);
      expect(String(await store.get('create/a'))).toBe('first');
      expect(await list('create')).toEqual(['create/a']);
    });

    test("writes a frame's files and then its last one, which it never replaces, whatever the folder held", async () => {
      const publish = (folder, bytes) =>
        store.createLast(folder, [{ name: 'picture', bytes: 'same' }], () => ({ name: 'last', bytes }));
      await store.put('last/failed/failure', '');
      for (const folder of ['last/failed', 'last/new/deep']) {
        expect([await publish(folder, 'first'), await publish(folder, 'second')]).toEqual([true, false]);
        expect(String(await store.get(`${folder}/last`))).toBe('first');
      }
      const keys = ['failed/failure', 'failed/last', 'failed/picture', 'new/deep/last', 'new/deep/picture'];
      expect(await list('last')).toEqual(keys.map((key) => `last/${key}`));
      if (kind === 'a folder') expect(readdirSync(store.addressOf('last'))).toEqual(['failed', 'new']);
    });

    // Some S3 servers check and write in two steps. Two workers then write results that differ in their times alone.
    if (kind === 'a folder')
      test('lets one of several creators win', async () => {
        const wins = await Promise.all(['0', '1', '2', '3'].map((body) => store.create('race/a', body)));
        expect(wins.filter(Boolean)).toHaveLength(1);
        expect(String(await store.get('race/a'))).toBe(String(wins.indexOf(true)));
      });

    if (kind === 'a folder')
      test('lets one of several publishers of a folder win', async () => {
        const publish = (bytes) => store.createLast('race/b', [{ name: 'a', bytes: '' }], () => ({ name: 'b', bytes }));
        const wins = await Promise.all(['0', '1', '2', '3'].map(publish));
        expect(wins.filter(Boolean)).toHaveLength(1);
        expect(String(await store.get('race/b/b'))).toBe(String(wins.indexOf(true)));
      });

    test('shows a file whole or not at all', async () => {
      let isWritten = false;
      const written = store.put('whole/a', Buffer.alloc(4e6)).then(() => (isWritten = true));
      while (!isWritten) expect([undefined, 4e6]).toContain((await store.get('whole/a'))?.length);
      await written;
    });

    test('as a source, gives pieces of one version of a file', async () => {
      const { sourceOf } = await import('../../../src/shared/storage/sources/open.ts');
      await store.put('view/a', 'abcdef');
      const address = store.addressOf('view/a');
      const source = await sourceOf(address);
      const file = { address, version: await source.versionOf(address) };
      const { size, read } = await source.view(file);
      expect([size, String(await read(2, 3))]).toEqual([6, 'cde']);
      await store.put('view/a', 'longer than it was');
      await expect(source.view(file)).rejects.toMatchObject({ code: 'superseded' });
      await store.delete('view/a');
      await expect(source.view(file)).rejects.toMatchObject({ code: 'gone' });
    });

    test('lists nothing that a file manager left', async () => {
      for (const name of ['._a.json', '.DS_Store', 'Thumbs.db', '._b.png-1/a.json'])
        await store.put(`left/${name}`, '');
      expect(await list('left')).toEqual(['left/._b.png-1/a.json']);
    });

    if (kind === 'a folder')
      test("removes empty folders upwards, but no full one, nor the run's own", async () => {
        for (const key of ['a/b/c/.DS_Store', 'a/kept']) await store.put(`empty/${key}`, '');
        await store.removeEmptyFolder('empty/a/b/c');
        expect(readdirSync(store.addressOf('empty/a'))).toEqual(['kept']);
        await store.delete('empty/a/kept');
        await store.removeEmptyFolder('empty/a/b/c');
        expect(readdirSync(store.addressOf('empty'))).toEqual([]);
      });

    test('takes odd characters in keys', async () => {
      const keys = ['a b+c', '100%25', 'é 語 🍊', "#&=;'", '.hidden/x'].map((name) => `odd/${name}`);
      for (const key of keys) await store.put(key, key);
      expect(await list('odd')).toEqual(keys.sort());
      for (const key of keys) expect(String(await store.get(key))).toBe(key);
    });

    if (kind === 'S3')
      test('is empty before its bucket is made', async () => {
        const unmade = await openStore('s3://unmade');
        const first = await unmade.list('a').next();
        expect([await unmade.get('a/b'), first.done, await unmade.folders('')]).toEqual([undefined, true, []]);
      });

    if (kind === 'S3')
      test('lists each key once, past the first page', async () => {
        const keys = Array.from({ length: 1010 }, (_, index) => `pages/deep/${index % 7}/${index}`);
        for (const batch of inBatches(keys, 50)) await Promise.all(batch.map((key) => store.put(key, key)));
        expect(await list('pages')).toEqual(keys.sort());
      });

    test('lists one folder, at any depth, and from a key on', async () => {
      const keys = ['list/09/58/a.json', 'list/09/59/a.json', 'list/09/59/b.json', 'list/10/00/a.json'];
      for (const key of [...keys, 'list-2/a.json']) await store.put(key, '{}');
      expect(await list('list')).toEqual(keys);
      expect(await list('list', keys[1])).toEqual(keys.slice(2));
      expect(await list('list', 'list/09/59/0')).toEqual(keys.slice(1));
      expect(await list('list', 'list/09/57/0')).toEqual(keys);
      expect(await list('list', 'list/08/59/z')).toEqual(keys);
      expect(await list('list', 'list/10/')).toEqual(keys.slice(3));
      expect((await store.folders('list')).sort()).toEqual(['09', '10']);
      const has = await store.presence('list');
      expect([await has(keys[3]), await has('list/10/00/b.json')]).toEqual([true, false]);
    });
  });
}

describe("a run's folder", () => {
  test.for(['share', 'share/out'])('is away, not empty, while its mount is gone (--out %s)', async (out) => {
    const top = folderWith();
    const { store } = await openRun(await openStore(join(top, out)), 'night', recipe);
    await store.put('night/a/b', 'kept');
    renameSync(join(top, 'share'), join(top, 'away'));
    mkdirSync(join(top, 'share'));
    const steps = [
      () => store.put('night/a/c', ''),
      () => store.create('night/a/b', ''),
      () => store.createLast('night/d', [], () => ({ name: 'e', bytes: '' })),
      () => store.get('night/a/b'),
      () => store.delete('night/a/b'),
      () => store.list('night/a')[Symbol.asyncIterator]().next(),
      () => store.folders('night'),
      () => store.folders(''),
      async () => (await store.presence('night'))('night/a/b'),
    ];
    for (const step of steps) await expect(step()).rejects.toMatchObject({ code: 'outage' });
    expect(readdirSync(join(top, 'share'))).toEqual([]);
    renameSync(join(top, 'away'), join(top, 'share'));
    expect([String(await store.get('night/a/b')), await store.get('night/a/c')]).toEqual(['kept', undefined]);
  });

  test.for([
    ['taken up', (run) => openRun(run.store, run.name, recipe)],
    ['pruned', (run) => pruneRun(run, 0)],
  ])('loses its old drafts when the run is %s', async ([, act]) => {
    const top = folderWith({ 'night/.old.draft/labels.png': '', 'night/.in-hand.draft': '', 'night/notes.txt': '' });
    const run = await openRun(await openStore(top), 'night', recipe);
    for (const name of ['.old.draft', 'notes.txt']) utimesSync(join(top, 'night', name), 1, 1);
    await act(run);
    expect(readdirSync(join(top, 'night'))).toEqual(['.in-hand.draft', 'notes.txt', 'run.json']);
  });

  test('holds the drafts of all the files beneath it', async () => {
    const top = folderWith();
    const { store } = await openRun(await openStore(top), 'night', recipe);
    const seen = once(watch(join(top, 'night'), { persistent: false }), 'change');
    await store.put('night/frames/a/labels.png', '');
    expect((await seen)[1]).toMatch(/^\..+\.draft$/);
  });
});
