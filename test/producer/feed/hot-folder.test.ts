import { appendFileSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { familyOf, findCaptures } from '../../../src/imaging/naming.ts';
import { Framing, markOf } from '../../../src/producer/feed/framing.ts';
import { HotFolder } from '../../../src/producer/feed/hot-folder.ts';
import { Wholeness } from '../../../src/producer/feed/wholeness.ts';
import { fileSource, versionFrom } from '../../../src/shared/storage/sources/files.ts';
import { smallPng, writeFiles } from '../../support/archive.ts';
import {
  enviPair as pair,
  fruitBmp,
  fruitPixels,
  noisyPicture,
  pagedTiff,
  presize,
  writeAt,
} from '../../support/camera.ts';
import { createLine } from '../../support/feed.ts';
import { until } from '../../support/until.ts';

const png = await smallPng();
const [bmp, tiff] = [fruitBmp(), pagedTiff([fruitPixels()])];
const never = 3_600_000;
const quiet = { debug() {}, info() {}, warn() {}, error() {} };
const namesOf = (files) => files?.map(({ address }) => basename(address));
const sizesOf = (frames) => frames.map(({ files }) => Number.parseInt(files.at(-1).version, 10));

async function follow(context, { ignoreReferences, ...options }, filesAtStart = {}) {
  const line = createLine(context);
  writeFiles(line.folder, filesAtStart);
  const frames = [];
  const settings = { folder: line.folder, settleMs: never, patienceMs: never, pollMs: 20, log: quiet, ...options };
  const hot = new HotFolder({
    excluded: new Set([join(line.folder, 'results')]),
    hasRoom: () => true,
    wholeness: new Wholeness(settings, { ignoreReferences, attachments: {} }),
    framing: new Framing({ ...settings, storeFirst() {} }),
    take: (frame, kind) => frames.push({ ...frame, kind, fault: frame.fault?.message }),
    ...settings,
  });
  context.onTestFinished(() => hot.stop());
  await hot.start();
  let markers = 0;
  return {
    ...line,
    hot,
    frames,
    path: (name) => join(line.folder, name),
    write: (files) => writeFiles(line.folder, files),
    taken: (count) => until(`${count} frames`, () => frames.length >= count && frames, 20_000),
    /** Returns once all that was written before has been seen: a later file has been taken, and is then forgotten. */
    seen: async () => {
      line.drop(`marker-${markers++}/1.bmp`, bmp);
      await until('a marker', () => frames.some((frame) => frame.name.startsWith('marker')), 20_000);
      frames.splice(0, frames.length, ...frames.filter((frame) => !frame.name.startsWith('marker')));
    },
  };
}

describe.concurrent.each([false, true])('a hot folder, with pollOnly %s', (pollOnly) => {
  test('takes a whole PNG at once, in folders that are made later, and nothing else', async (context) => {
    const { write, taken, seen, path } = await follow(context, { pollOnly });
    write({ '.a.png': png, 'a.png.part': png, 'notes.txt': 'x', 'results/labels.png': png, '.cache/b.png': png });
    symlinkSync(path('.'), path('circle'));
    write({ 'day/lane 1/ü.png': png });
    const frames = await taken(1);
    await seen();
    expect(frames).toMatchObject([{ name: 'day/lane 1/ü.png', input: path('day/lane 1/ü.png'), kind: 'live' }]);
  });

  test('takes a file of any format at once when it, or its folder, is renamed into place', async (context) => {
    const { write, taken, path } = await follow(context, { pollOnly });
    write({ '.a': tiff, '.lot/b.tif': tiff });
    await sleep(30);
    renameSync(path('.a'), path('a.tif'));
    renameSync(path('.lot'), path('lot'));
    expect((await taken(2)).map(({ name }) => name).sort()).toEqual(['a.tif', 'lot/b.tif']);
  });

  test('waits for a slow writer, however long it pauses', async (context) => {
    const { taken, seen, path } = await follow(context, { pollOnly });
    for (const part of [png.subarray(0, 0), png.subarray(0, 100), png.subarray(100, -4), png.subarray(-4)]) {
      appendFileSync(path('a.png'), part);
      await seen();
    }
    expect(sizesOf(await taken(1))).toEqual([png.length]);
  });

  test('takes a file that cannot show its end once it is still', async (context) => {
    const { write, taken } = await follow(context, { pollOnly, settleMs: 300 });
    const start = performance.now();
    write({ 'a.tif': tiff });
    await taken(1);
    expect(performance.now() - start).toBeGreaterThanOrEqual(299);
  });

  test.for([
    ['with holes', (path) => presize(path, bmp.length)],
    ['filled with zeros', (path) => writeFileSync(path, Buffer.alloc(bmp.length))],
  ])('waits past the settle time for a file that has its size first, %s', async ([, make], context) => {
    const { seen, frames, path } = await follow(context, { pollOnly, settleMs: 1000 });
    make(path('a.bmp'));
    await seen();
    writeAt(path('a.bmp'), bmp.subarray(0, 4000));
    await sleep(1200);
    await seen();
    expect(frames.filter(({ files }) => files[0].version === version())).toEqual([]);
    writeAt(path('a.bmp'), bmp);
    await until('the whole file', () => frames.some(({ files, fault }) => files[0].version === version() && !fault));

    function version() {
      return versionFrom(statSync(path('a.bmp')));
    }
  });

  test('takes a black belt that got its size first, once it has no holes', async (context) => {
    const { taken, seen, path } = await follow(context, { pollOnly, settleMs: 50 });
    presize(path('a.bmp'), bmp.length);
    await seen();
    writeAt(path('a.bmp'), fruitBmp({ belt: 0 }));
    expect(await taken(1)).toMatchObject([{ fault: undefined }]);
  });

  test('takes a file that is overwritten without being emptied only when its end is new', async (context) => {
    const { write, taken, seen, frames, path } = await follow(context, { pollOnly });
    write({ 'a.bmp': bmp });
    await taken(1);
    const next = fruitBmp({ belt: 60 });
    writeAt(path('a.bmp'), next.subarray(0, 4000));
    await sleep(200);
    await seen();
    expect(frames).toHaveLength(1);
    writeAt(path('a.bmp'), next);
    expect((await taken(2))[1].files[0].version).toBe(await fileSource.versionOf(path('a.bmp')));
  });

  test.for(['bmp', 'tif', 'png', 'jpg'])(
    'gives no result for a noisy %s that is half overwritten, however long the pause',
    async (format, context) => {
      const { drop, taken, path } = await follow(context, { pollOnly, settleMs: 200, patienceMs: 600 });
      const name = `a.${format}`;
      // Where sizes differ, each shorter file leaves the end of the one before.
      const [first, second, third] = await Promise.all([60, 40, 20].map((noise) => noisyPicture(format, noise)));
      drop(name, first);
      await taken(1);
      for (const [round, next] of [second, third].entries()) {
        writeAt(path(name), next.subarray(0, 0.7 * next.length));
        expect((await taken(2 * round + 2)).at(-1).fault).toMatch(/still ends as the picture before/);
        writeAt(path(name), next);
        expect((await taken(2 * round + 3)).at(-1).fault).toBeUndefined();
      }
    },
  );

  test('knows the end of a file that an earlier feed took', async (context) => {
    const [first, next] = await Promise.all([60, 40].map((noise) => noisyPicture('bmp', noise)));
    const { hot, taken, path } = await follow(context, { pollOnly, settleMs: 20, patienceMs: 200 }, { 'a.bmp': first });
    const address = path('a.bmp');
    await hot.takeOld(new Map([[markOf({ address, version: await fileSource.versionOf(address) }), 'taken']]));
    await until('its end to be read', () => hot.folderOf(address).files.get('a.bmp').ending);
    writeAt(address, next.subarray(0, 4000));
    expect((await taken(1))[0].fault).toMatch(/still ends as the picture before/);
  });

  test.for([
    [{}, undefined],
    [{ pages: 1 }, expect.stringMatching(/has 3 pages, but --pages says 1/)],
  ])('lets no stray TIFF or reference bear on later captures, with %j', async ([stated, fault], context) => {
    const { drop, taken } = await follow(context, { pollOnly, settleMs: 20, ...stated });
    for (const name of ['WHITEREF_stray.tif', 'DARKREF_stray.tif']) drop(`lot/${name}`, tiff);
    drop('lot/stray.tif', pagedTiff(Array(3).fill(fruitPixels())));
    await taken(1);
    drop('lot/next.tif', tiff);
    expect((await taken(2)).map((frame) => frame.fault)).toEqual([fault, undefined]);
  });

  test('names a file that is never still as a problem', async (context) => {
    const { hot, write, path } = await follow(context, { pollOnly, patienceMs: 100 });
    write({ 'a.tif': tiff });
    const problem = await until('a problem', () => {
      writeAt(path('a.tif'), tiff);
      return hot.problems()[0];
    });
    expect(problem).toMatch(/a\.tif is written again before it has been still/);
  });

  test.for([
    ['a.hdr', 'a.raw'],
    ['a.raw', 'a.hdr'],
    ['a.bil.hdr', 'a.bil'],
    ['a', 'a.hdr'],
  ])('makes one frame of %s and then %s', async (names, context) => {
    const { write, taken, seen, path } = await follow(context, { pollOnly, ignoreReferences: true });
    write(Object.fromEntries(names.map((name) => [`.${name}`, pair('a')[name.endsWith('.hdr') ? 'a.hdr' : 'a.raw']])));
    for (const name of names) {
      await seen();
      renameSync(path(`.${name}`), path(name));
    }
    expect((await taken(1)).map(({ files }) => namesOf(files).sort())).toEqual([names.toSorted()]);
  });

  test("waits for a Specim capture's references, and for the second where a capture has one", async (context) => {
    const { write, taken, seen } = await follow(context, { pollOnly, settleMs: 20 });
    for (const [index, folder] of ['s/capture', 'elsewhere'].entries()) {
      for (const stem of index === 0 ? ['a', 'DARKREF_a', 'WHITEREF_a'] : ['DARKREF_a', 'a', 'WHITEREF_a']) {
        write(pair(`${folder}/${stem}`));
        await seen();
      }
      await taken(index + 1);
    }
    const references = [
      ['WHITEREF_a.hdr', 'WHITEREF_a.raw'],
      ['DARKREF_a.hdr', 'DARKREF_a.raw'],
    ];
    expect((await taken(2)).map(({ white, dark }) => [namesOf(white), namesOf(dark)])).toEqual([
      references,
      references,
    ]);
  });

  test.for(['WHITEREF_a', 'whiteReference'])(
    'fails a capture whose stated %s is late, and does it once that comes',
    async (reference, context) => {
      const { write, taken, path } = await follow(context, {
        pollOnly,
        settleMs: 20,
        patienceMs: 100,
        references: 'white',
      });
      const place = (folder, files) => {
        write(Object.fromEntries(Object.entries(files).map(([name, contents]) => [`.draft/${name}`, contents])));
        renameSync(path('.draft'), path(folder));
      };
      for (const count of [1, 2]) {
        place(`${count}`, { ...pair('a'), ...(count < 2 && pair(reference)) });
        await taken(count);
      }
      write(pair(`2/${reference}`));
      const [late, whole] = (await taken(3)).slice(1);
      expect(late).toMatchObject({ name: '2/a.hdr', fault: expect.stringMatching(/has no white reference/) });
      expect([whole.name, whole.fault, whole.white.length, whole.kind]).toEqual(['2/a.hdr', undefined, 2, 'late']);
    },
  );

  test("passes over a Specim camera's preview, though it comes before its cube", async (context) => {
    const { write, taken, seen, frames } = await follow(context, { pollOnly, settleMs: 1000, ignoreReferences: true });
    write({ '7/7.png': png, ...pair('7/capture/7') });
    await taken(1);
    await seen();
    expect(frames.map(({ name }) => name)).toEqual(['7/capture/7.hdr']);
  });

  test('neither waits for references that are not used, nor does a frame again for them', async (context) => {
    const { write, taken, seen, frames } = await follow(context, { pollOnly, settleMs: 20, ignoreReferences: true });
    write(pair('capture/a'));
    await taken(1);
    write({ ...pair('capture/WHITEREF_a'), ...pair('capture/DARKREF_a') });
    await seen();
    await seen();
    expect(frames).toHaveLength(1);
  });

  test("does no frame again for a folder's new reference, or for a sidecar or a clean-up", async (context) => {
    const { write, drop, taken, seen, path } = await follow(context, { pollOnly }, { 'whiteReference.png': png });
    drop('a.png', png);
    await taken(1);
    drop('whiteReference.png', await smallPng(2));
    write({ 'a.xml': 'x' });
    await seen();
    rmSync(path('a.png'));
    drop('b.png', png);
    const [a, b, ...more] = await taken(2);
    expect([a.name, b.name, more]).toEqual(['a.png', 'b.png', []]);
    expect(b.white[0].version).not.toBe(a.white[0].version);
  });

  test('makes a new frame of a name that is written again', async (context) => {
    const { write, drop, taken } = await follow(context, { pollOnly });
    const versions = await Promise.all([1, 2, 3].map((seed) => smallPng(seed)));
    for (const [index, bytes] of versions.entries()) {
      if (index === 2) drop('live.png', bytes);
      else write({ 'live.png': bytes });
      await taken(index + 1);
    }
    expect(sizesOf(await taken(3))).toEqual(versions.map(({ length }) => length));
  });

  test('reports what was deleted or overwritten before it settled, but not what was renamed', async (context) => {
    const { write, seen, hot, frames, path } = await follow(context, { pollOnly });
    write({ 'deleted.tif': tiff, 'overwritten.tif': tiff, 'draft.png': png.subarray(0, 50) });
    await seen();
    rmSync(path('deleted.tif'));
    write({ 'overwritten.tif': tiff.subarray(0, 100) });
    appendFileSync(path('draft.png'), png.subarray(50));
    renameSync(path('draft.png'), path('final.png'));
    await seen();
    await seen();
    hot.stop();
    expect(frames.map(({ name }) => name).sort()).toEqual(['deleted.tif', 'final.png', 'overwritten.tif']);
  });

  test('takes a stack when it has all its bands, and again when all are new', async (context) => {
    const { write, taken, frames } = await follow(context, { pollOnly, stackSize: 3 });
    for (const round of [1, 2]) {
      for (const band of [10, 2, 1]) {
        await sleep(120);
        expect(frames).toHaveLength(round - 1);
        write({ [`fruit/band${band}.png`]: await smallPng(round) });
      }
      await taken(round);
    }
    expect(frames.map(({ name, files }) => [name, ...namesOf(files)])).toEqual(
      Array(2).fill(['fruit', 'band1.png', 'band2.png', 'band10.png']),
    );
  });

  test('takes the old files that are not known, behind the new ones', async (context) => {
    const { hot, drop, taken, path } = await follow(
      context,
      { pollOnly, settleMs: 20 },
      { 'done.png': png, 'lot/old.png': png },
    );
    drop('new.png', png);
    await taken(1);
    const address = path('done.png');
    await hot.takeOld(new Map([[markOf({ address, version: await fileSource.versionOf(address) }), 'taken']]));
    expect((await taken(2)).map(({ name, kind }) => [name, kind])).toEqual([
      ['new.png', 'live'],
      ['lot/old.png', 'archive'],
    ]);
    expect(hot.marks('taken')).toHaveLength(3);
  });

  test('leaves frames in the folder while the backlog is full', async (context) => {
    let room = 0;
    const { hot, drop, taken, frames } = await follow(context, { pollOnly, hasRoom: () => frames.length < room });
    for (const name of ['a.png', 'b.png', 'c.png']) drop(name, png);
    await until('three frames to wait', () => hot.heldBack.size === 3);
    room = 2;
    expect([(await taken(2)).length, hot.heldBack.size]).toEqual([2, 1]);
    room = 3;
    await taken(3);
  });

  test('takes nothing again, however often its folder goes and comes back', async (context) => {
    const { folder, drop, taken, seen, frames } = await follow(context, { pollOnly, pollMs: 1 });
    for (let index = 0; index < 30; index++) drop(`${index}.png`, png);
    await taken(30);
    for (let round = 0; round < 20; round++) {
      renameSync(folder, `${folder}-away`);
      await sleep(round % 5);
      renameSync(`${folder}-away`, folder);
      await seen();
    }
    expect(frames).toHaveLength(30);
  });

  test('goes on when its folder is taken away and made again', async (context) => {
    const { hot, folder, drop, taken } = await follow(context, { pollOnly });
    rmSync(folder, { recursive: true });
    expect(await until('a problem', () => hot.problems()[0])).toMatch(/cannot be listed/);
    mkdirSync(folder);
    drop('a.png', png);
    await taken(1);
    expect(hot.problems()).toEqual([]);
  });
});

test('a write that comes while a file is judged, before any news of it, starts its wait again', async (context) => {
  let onJudged = () => {};
  const judge = async () => (onJudged(), { ms: 500 });
  const wholeness = { judge, ownFilesOf: ({ files }) => files };
  const { hot, taken, path } = await follow(context, { pollOnly: true, pollMs: never, wholeness }, { 'a.bmp': 'BM' });
  await hot.takeOld(new Map());
  // The first judging only starts the wait.
  onJudged = () => {
    appendFileSync(path('a.bmp'), bmp.subarray(2));
    onJudged = () => {};
  };
  expect(sizesOf(await taken(1))).toEqual([bmp.length]);
});

test('the files of a capture are found among their family alone', () => {
  const part = (...choices) => fc.constantFrom(...choices);
  const name = fc
    .tuple(
      part('', '', 'WHITEREF_', 'DARKREF_'),
      part('a', 'b', 'a.1'),
      part('', '', '_darkref'),
      part('', '.hdr', '.raw', '.bil', '.bil.hdr', '.png', '.PNG', '.png.hdr', '.xml'),
    )
    .filter(([before, , after]) => !(before && after))
    .map((parts) => parts.join(''));
  const shared = part('whiteReference', 'whiteReference.hdr', 'dark_ref.png');
  fc.assert(
    fc.property(fc.uniqueArray(fc.oneof(name, name, shared), { maxLength: 30, size: 'max' }), (names) => {
      for (const capture of findCaptures(names).captures) {
        const relatives = names.filter((other) => [familyOf(capture.files[0]), ''].includes(familyOf(other)));
        expect(findCaptures(relatives).captures).toContainEqual(capture);
      }
    }),
    { numRuns: 500 },
  );
});
