import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import sharp from 'sharp';
import { afterEach, describe, expect, it } from 'vitest';
import { findExamples } from '../../src/examples/find.ts';
import { encodeMark } from '../../src/examples/marks/paint.ts';
import { encodePng } from '../../src/imaging/encode.ts';
import { simulateFrame } from '../../src/simulator/frame.ts';
import { folderWith } from '../support/archive.ts';
import { killCommands, segline } from '../support/cli.ts';
import { filesUnder } from '../support/labelling.ts';
import { enviFiles } from '../support/monitor.ts';
import { until } from '../support/until.ts';
import { contentsOf, simulatedFiles, size, startLabelling } from './support.ts';

afterEach(killCommands);

const smallPng = (seed: number) => encodePng(simulateFrame({ width: 32, height: 32, seed }).image);
const pixels = size.width * size.height;
const markOf = (className: string, count = 50, all = pixels) => ({
  className,
  runs: count > 0 ? [10, count, all - 10 - count] : [all],
  gesture: `${Math.random()}`,
});
/** As `teach` reads them, without the ids in their names. */
const examplesIn = async (cwd: string, options = {}) =>
  (await findExamples(join(cwd, 'examples'), options)).examples
    .map(({ name, marks }) => [name.replace(/-[0-9a-f]{12}/, ''), ...marks.map(({ className }) => className)].join(' '))
    .sort();

describe('the folder of examples', () => {
  it('gives segline teach the same model, holds all labels after a kill, and leaves the source alone', async () => {
    const cwd = folderWith(simulatedFiles('source', { sound: 24, faulty: 3, empty: 4 }));
    const source = contentsOf(join(cwd, 'source'));
    const server = await startLabelling(cwd, 'source --examples examples --model page.json --false-rejects 10%');
    for (const kind of ['sound', 'faulty', 'empty']) await server.label(kind, kind);
    await server.post('teach');
    const { pictures, refusal } = await server.idle();
    expect(refusal).toBeUndefined();
    expect(pictures.filter(({ judged }) => judged.verdict === 'empty')).toHaveLength(4);
    await server.stop('SIGKILL');

    const taught = await segline('teach examples --model command.json --false-rejects 10%'.split(' '), { cwd });
    expect(taught.stderr).not.toContain('warning');
    expect(readFileSync(join(cwd, 'page.json')).equals(readFileSync(join(cwd, 'command.json')))).toBe(true);
    const again = await (await startLabelling(cwd)).idle();
    expect(again.pictures).toHaveLength(31);
    for (const { name, kind } of again.pictures) expect(name).toContain(kind);
    expect(contentsOf(join(cwd, 'source'))).toEqual(source);
  }, 180_000);

  it('can be taught after any changes, and is as it was when they are undone', async () => {
    const files = simulatedFiles('source', { sound: 3 });
    const cwd = folderWith({
      ...files,
      'examples/Good/by-hand.png': files['source/sound-0.png'],
      'examples/faulty/only-here.png': encodePng(simulateFrame(size).image),
      'examples/marks/defect/only-here.png': encodeMark(new Uint8Array(pixels).fill(1, 0, 99), size),
    });
    const server = await startLabelling(cwd);
    const ids = server.idsOf('');
    const before = contentsOf(join(cwd, 'examples'));
    const change = fc.oneof(
      fc.record({ ids: fc.subarray(ids, { minLength: 1 }), kind: fc.constantFrom('sound', 'faulty', 'empty', null) }),
      fc.record({
        id: fc.constantFrom(...ids),
        name: fc.constantFrom('defect', 'stalk'),
        count: fc.constantFrom(0, 40),
      }),
    );
    const property = fc.asyncProperty(fc.array(change, { minLength: 4, maxLength: 6 }), async (changes) => {
      let state;
      for (const each of changes) {
        state = await ('id' in each
          ? server.post(`pictures/${each.id}/marks`, markOf(each.name, each.count))
          : server.post('labels', each));
        expect(state.error).toBeUndefined();
        for (const { id, kind, marks } of state.pictures) {
          if ('ids' in each && each.ids.includes(id)) expect(kind ?? null).toBe(each.kind);
          if ('id' in each && each.id === id) expect(marks.includes(each.name)).toBe(each.count > 0);
          if (marks.includes('defect')) expect(kind).toBe('faulty');
        }
        expect(await examplesIn(cwd)).toHaveLength(state.pictures.filter(({ kind }) => kind).length);
        // The picture that the source lacks is never lost.
        expect(Object.values(contentsOf(join(cwd, 'examples')))).toContain(before[join('faulty', 'only-here.png')]);
      }
      const after = contentsOf(join(cwd, 'examples'));
      while (state.undo) state = await server.post('undo');
      expect(contentsOf(join(cwd, 'examples'))).toEqual(before);
      if (state.redo === undefined || isDeepStrictEqual(before, after)) return;
      while (state.redo) state = await server.post('redo');
      expect(contentsOf(join(cwd, 'examples'))).toEqual(after);
      while (state.undo) state = await server.post('undo');
    });
    await fc.assert(property, { numRuns: 8 });
    await server.stop();
    expect(readdirSync(join(cwd, 'examples')).filter((name) => name.startsWith('.'))).toEqual([]);
  }, 180_000);

  it('holds only whole pictures when the server is killed in the middle of a change', async () => {
    const cwd = folderWith(
      Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`source/${at}.png`, smallPng(at)])),
    );
    const server = await startLabelling(cwd);
    server.label('', 'sound').catch(() => {});
    await until('the first copy', () => existsSync(join(cwd, 'examples', 'sound')));
    await server.stop('SIGKILL');
    const originals = Object.values(contentsOf(join(cwd, 'source')));
    for (const digest of Object.values(contentsOf(join(cwd, 'examples')))) expect(originals).toContain(digest);
    expect((await findExamples(join(cwd, 'examples'))).warnings).toEqual([]);
  });

  it('keeps pictures of one name apart, and takes copies of one picture for one', async () => {
    const cwd = folderWith({
      'source/monday/1.png': smallPng(1),
      'source/tuesday/1.png': smallPng(2),
      'source/wednesday/1.png': smallPng(2),
      'source/a_mask $(x).v2.png': smallPng(3),
      'source/cut.png': smallPng(4).subarray(0, 60),
    });
    const server = await startLabelling(cwd);
    const { unreadable } = await server.label('', 'sound');
    expect(unreadable).toEqual({ count: 1, reasons: [expect.stringContaining('cut.png')] });
    expect(await examplesIn(cwd)).toEqual(['sound/1.png', 'sound/1.png', 'sound/a_mask_x_v2.png']);
  });

  it('takes a cube with its references, and a stack with its bands', async () => {
    const cube = (level?: number) => {
      const data = Uint8Array.from({ length: 32 * 32 * 9 }, (_, at) => level ?? (at * 7) % 200);
      return { width: 32, height: 32, bands: 9, data };
    };
    const cwd = folderWith({ ...enviFiles('source/date', cube()), ...enviFiles('source/WHITEREF_date', cube(250)) });
    const server = await startLabelling(cwd);
    const [id] = server.idsOf('date');
    const thumbnail = await (await fetch(`${server.url}/api/pictures/${id}/thumbnail`)).arrayBuffer();
    expect(await sharp(thumbnail).metadata()).toMatchObject({ width: 32, channels: 3 });
    await server.post(`pictures/${id}/marks`, markOf('skin', 50, 1024));
    await server.label('date', 'sound');
    expect(await examplesIn(cwd)).toEqual(['sound/date/date.hdr skin']);
    expect((await findExamples(join(cwd, 'examples'))).examples[0].frame.white).toHaveLength(2);

    const band = (level) => encodePng({ ...cube(), bands: 1, data: cube(level).data.subarray(0, 1024) });
    const stacks = folderWith({ 'source/toy.1/b1.png': band(), 'source/toy.1/b2.png': band(9) });
    const ofStacks = await startLabelling(stacks, 'source --examples examples --stack');
    await ofStacks.post(`pictures/${ofStacks.idsOf('toy')[0]}/marks`, markOf('fur', 50, 1024));
    await ofStacks.label('toy', 'sound');
    expect(await examplesIn(stacks, { stack: true })).toEqual(['sound/toy fur']);
  });

  it('saves a mark on the whole, upright picture, whatever is cropped, binned or turned', async () => {
    const raw = { width: 60, height: 40, channels: 3 } as const;
    const { data } = simulateFrame(raw).image;
    const cwd = folderWith({
      'source/a.jpg': await sharp(data, { raw }).withMetadata({ orientation: 6 }).jpeg().toBuffer(),
    });
    const server = await startLabelling(cwd, 'source --examples examples --crop 0,0,32,32 --bin 2');
    const path = `pictures/${server.idsOf('a')[0]}/marks`;
    const mark = markOf('belt', 2000, 2400);
    await server.post(path, mark);
    expect(await server.api(path)).toEqual({ belt: mark.runs });
    const [file] = filesUnder(join(cwd, 'examples', 'marks'));
    expect(await sharp(join(cwd, 'examples', 'marks', file)).metadata()).toMatchObject({ width: 40, height: 60 });
  });

  it("mends another tool's mark without touching its file, and does not move that picture", async () => {
    const shapes = [
      {
        label: 'defect',
        shape_type: 'rectangle',
        points: [
          [4, 4],
          [12, 12],
        ],
      },
    ];
    const labelMe = JSON.stringify({ imagePath: 'a.png', imageWidth: 32, imageHeight: 32, shapes });
    const cwd = folderWith({ 'examples/faulty/a.png': smallPng(1), 'examples/faulty/a.json': labelMe });
    const before = contentsOf(join(cwd, 'examples'));
    const server = await startLabelling(cwd, '--examples examples');
    const path = `pictures/${server.idsOf('a')[0]}/marks`;
    expect((await server.api(path)).defect.length).toBeGreaterThan(10);
    expect((await server.label('a', 'sound')).error.message).toContain('a.json');
    await server.post(path, markOf('defect', 5, 1024));
    expect(await server.api(path)).toEqual({ defect: [10, 5, 1009] });
    expect((await server.label('a', 'sound')).status).toBe(409);
    await server.post(path, markOf('defect', 0, 1024));
    expect(await server.api(path)).toEqual({ defect: [1024] });
    expect(contentsOf(join(cwd, 'examples'))).toMatchObject(before);
  });

  it('takes a change back whole when one of its pictures has gone', async () => {
    const cwd = folderWith({ 'source/a.png': smallPng(1), 'source/b.png': smallPng(2) });
    const server = await startLabelling(cwd);
    rmSync(join(cwd, 'source', 'b.png'));
    const { error } = await server.post('labels', { ids: [...server.idsOf('a'), ...server.idsOf('b')], kind: 'sound' });
    expect(error.message).toMatch(/b\.png.*deleted/);
    expect(await examplesIn(cwd)).toEqual([]);
  });
});

describe('the guards', () => {
  it('refuse other sites, other host names, and bodies that are wrong', async () => {
    const cwd = folderWith({ 'source/a.png': smallPng(1) });
    const server = await startLabelling(cwd);
    const ids = server.idsOf('a');
    const statusOf = async (path, body, headers?) => (await server.post(path, body, headers)).status;
    expect(await statusOf('labels', { ids, kind: 'sound' }, { Origin: 'http://other.example' })).toBe(403);
    expect(await statusOf('labels', { ids, kind: '../source' })).toBe(400);
    expect(await statusOf('labels', { ids: ['nothing'], kind: 'sound' })).toBe(404);
    for (const name of ['../../source', '.hidden', 'Unknown', 'a/b', ''])
      expect(await statusOf(`pictures/${ids[0]}/marks`, markOf(name, 5, 1024))).toBe(400);
    expect(await statusOf(`pictures/${ids[0]}/marks`, markOf('defect', 5, 2 ** 40))).toBe(409);
    const misnamed = await new Promise((done) =>
      request(`${server.url}/api/state`, { headers: { Host: 'other.example' } }, ({ statusCode }) =>
        done(statusCode),
      ).end(),
    );
    expect(misnamed).toBe(403);
    expect(filesUnder(cwd).filter((path) => !path.includes('.label-'))).toEqual([join('source', 'a.png')]);
  });

  it.each([
    ['source --examples examples --host 0.0.0.0', 'needs a token'],
    ['source --examples source/examples', 'the source is never changed'],
    ['source --examples link/examples', 'the source is never changed'],
    ['source/*.png --examples .', 'the source is never changed'],
    ['source --examples examples --model source/a.png', 'the source is never changed'],
    ['source --examples s3://bucket/examples', 'no folder of this machine'],
    ['lane-1 --examples examples', 'For a run, give --out too'],
    ['lane-1 --examples examples --out results', 'no such run'],
    ['--examples examples', 'nothing to label'],
  ])('refuse "label %s" before anything is written', async (words, message) => {
    const cwd = folderWith({ 'source/a.png': smallPng(1) });
    symlinkSync(join(cwd, 'source'), join(cwd, 'link'));
    const { status, stderr } = await segline(['label', ...words.split(' '), '--port', '0'], { cwd });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
    expect([readdirSync(cwd), readdirSync(join(cwd, 'source'))]).toEqual([['link', 'source'], ['a.png']]);
  });
});
