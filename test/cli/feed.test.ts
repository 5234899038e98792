import { appendFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readJson, smallPng, writeFiles } from '../support/archive.ts';
import { segline } from '../support/cli.ts';
import { createLine } from '../support/feed.ts';
import { until } from '../support/until.ts';

const png = await smallPng();
const segmented = expect.stringMatching(/^(accepted|discarded)$/);
const summaryOf = (entries) =>
  entries.map(({ frame, outcome }) => [frame.name, outcome.error?.code ?? 'result']).sort();
const filesNamed = (folder, name) => readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(name));

describe.concurrent('segline feed', () => {
  test('is the whole line, and after a stop takes only what has no outcome', async (context) => {
    const line = createLine(context);
    writeFiles(line.folder, { 'by-run.png': png });
    await segline(['run', line.folder, '--out', line.out, '--run', 'line']);
    writeFiles(line.folder, { 'old.png': png });
    const first = await line.start(['--settle', '100ms']);
    line.drop('lane/new.png', png);
    line.drop('bad.png', 'no image');
    await line.ended(4);
    expect(await (await fetch(first.url)).text()).toMatch(/<!doctype html>/);
    await until('an empty backlog', async () => (await first.metric('segline_backlog_frames')) === 0);
    expect(await first.metric('segline_pixels_total')).toBe(2 * 32 * 32);
    expect(await first.metric('segline_pool_processes')).toBe(1);
    expect((await first.stop()).status).toBe(0);

    writeFiles(line.folder, { 'meanwhile.png': png });
    const second = await line.start();
    await second.caughtUp();
    const entries = await line.ended(5);
    expect(summaryOf(entries)).toEqual([
      ['bad.png', 'unsupported'],
      ['by-run.png', 'result'],
      ['lane/new.png', 'result'],
      ['meanwhile.png', 'result'],
      ['old.png', 'result'],
    ]);
    const { id } = entries.find(({ frame }) => frame.name === 'lane/new.png').frame;
    expect(await second.ask(`/frames/${id}`)).toMatchObject({ code: 200, body: { id, status: segmented } });

    await segline(['runs', 'pause', 'line', '--out', line.out]);
    const { status, stderr } = await second.ended;
    expect([status, stderr.match(/"frame":/g).length]).toEqual([0, 1]);
  });

  test('is known to have stopped as soon as it has', async (context) => {
    const line = createLine(context);
    const feed = await line.start();
    line.drop('a.png', png);
    await line.ended(1);
    await feed.stop();
    const { stdout } = await segline(['runs', 'status', 'line', '--out', line.out]);
    expect(stdout).toMatch(/No frames arriving\..*Its feed has stopped[^]*Start its feed/);
  });

  test('gives one result and no failure for a file that was renamed into place too early', async (context) => {
    const line = createLine(context);
    const feed = await line.start(['--settle', '1m']);
    line.drop('a.png', png.subarray(0, 100));
    line.drop('b.png', png);
    await feed.says(/b\.png.*Segmented/);
    appendFileSync(join(line.folder, 'a.png'), png.subarray(100));
    expect(summaryOf(await line.ended(2))).toEqual([
      ['a.png', 'result'],
      ['b.png', 'result'],
    ]);
  });

  test('fails a stack with too few or too many bands, and does it once it is complete', async (context) => {
    const line = createLine(context);
    writeFiles(line.folder, { 'few/1.png': png, 'many/1.png': png, 'many/2.png': png, 'many/3.png': png });
    const feed = await line.start(['--stack-size', '2', '--settle', '100ms']);
    await line.ended(2);
    line.drop('few/2.png', png);
    expect(summaryOf(await line.ended(3))).toEqual([
      ['few', 'result'],
      ['few', 'truncated'],
      ['many', 'mismatch'],
    ]);
    expect(await feed.post({ path: 'few', wait: true })).toMatchObject({ code: 200, body: { status: segmented } });
    expect((await feed.post({ path: 'few/1.png' })).code).toBe(400);
  });

  test('leaves it to a retry to do a stack that was mended, and only that', async (context) => {
    const line = createLine(context);
    const names = ['few/1', 'filled/1', 'many/1', 'many/2', 'many/3', 'thinned/1', 'thinned/2', 'thinned/3'];
    writeFiles(line.folder, Object.fromEntries(names.map((name) => [`${name}.png`, png])));
    const feed = await line.start(['--stack-size', '2', '--settle', '100ms']);
    await line.ended(4);
    await feed.stop();
    line.drop('filled/2.png', png);
    rmSync(join(line.folder, 'thinned/3.png'));
    expect((await segline(['runs', 'retry', 'line', '--out', line.out])).status).toBe(1);
    const entries = await line.ended(6);
    expect(summaryOf(entries)).toEqual([
      ['few', 'truncated'],
      ['filled', 'result'],
      ['filled', 'superseded'],
      ['many', 'mismatch'],
      ['thinned', 'result'],
      ['thinned', 'superseded'],
    ]);
    expect(entries.flatMap(({ outcome }) => outcome.bands ?? [])).toEqual([6, 6]);
  });

  test('gives one result, a calibrated one, for a capture whose reference is late', async (context) => {
    const line = createLine(context);
    const dark = await smallPng(2);
    writeFiles(line.folder, { 'DARKREF_1.png': dark });
    await (await line.start(['--settle', '50ms', '--patience', '100ms', '--references', 'dark'])).caughtUp();
    for (const count of [1, 2]) {
      line.drop(`${count}.png`, png);
      await line.ended(count);
    }
    line.drop('DARKREF_2.png', dark);
    expect(summaryOf(await line.ended(3)).slice(1)).toEqual([
      ['2.png', 'result'],
      ['2.png', 'truncated'],
    ]);
    const results = filesNamed(line.out, 'result.json').map((path) => readJson(join(line.out, path)));
    expect(results.filter(({ references }) => references.dark)).toHaveLength(2);
  });

  test('finds the same capture for a post as for the folder', async (context) => {
    const line = createLine(context);
    writeFiles(line.folder, { 'given/darkReference.png': png });
    const dark = join(line.folder, 'given/darkReference.png');
    const feed = await line.start(['--poll-only', '--poll', '1h', '--dark', dark]);
    writeFiles(line.folder, { 'given/a.png': png, 'new/a.png': png, 'new/darkReference.png': png });
    for (const path of ['given/a.png', 'new/a.png']) await feed.post({ path });
    expect((await line.ended(2)).map(({ frame }) => frame.dark?.length)).toEqual([undefined, 1]);
  });

  test('takes posts, and refuses what is outside its folder or malformed', async (context) => {
    const line = createLine(context);
    writeFiles(line.top, { 'camera/a.png': png, 'camera/b.png': png, 'camera/c.hdr': 'ENVI', 'camera-2/x.png': png });
    const links = {
      'link.png': '../camera-2/x.png',
      'c.raw': '../camera-2/x.png',
      away: '../camera-2',
      'same.png': 'a.png',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(line.folder, name));
    const feed = await line.start(['--posted-only']);

    const { code, body } = await feed.post({ path: 'a.png', tags: { lane: 3, lot: '<A7>' }, wait: true });
    const tags = { lane: '3', lot: '<A7>' };
    expect([code, body]).toMatchObject([200, { status: segmented, tags, input: join(line.folder, 'a.png') }]);
    expect(readJson(body.result)).toMatchObject({ id: body.id, tags, S: body.S });
    expect((await feed.post({ path: 'same.png', wait: 30 })).body).toEqual(body);

    const unwaited = await feed.post({ path: join(line.folder, 'b.png') });
    expect(unwaited).toMatchObject({ code: 202, body: { status: 'pending' } });
    expect((await feed.ask(`/frames/${unwaited.body.id}?wait`)).body.status).toEqual(segmented);

    const outside = ['../camera-2/x.png', join(line.top, 'camera-2/x.png'), '../none.png', 'link.png', 'away/x.png'];
    for (const path of [...outside, 'away/none.png', 'c.hdr']) {
      expect([path, await feed.post({ path })]).toMatchObject([
        path,
        { code: 403, body: { error: { code: 'outside' } } },
      ]);
    }
    expect((await feed.post({ path: 'none/none.png' })).code).toBe(404);
    const wrong = [{}, [], { path: '' }, { path: '.' }, { path: 'a\0' }, { path: 'a.png', tag: {} }];
    for (const post of [...wrong, { path: 'a.png', tags: { a: {} } }, { path: 'a.png', wait: -1 }]) {
      expect([post, (await feed.post(post)).code]).toEqual([post, 400]);
    }
    expect((await feed.ask('/frames', { method: 'POST', body: 'path=a.png' })).code).toBe(400);
    const { body: wrongWait } = await feed.ask(`/frames/f${'0'.repeat(16)}?wait=5s`);
    expect(wrongWait.error.message).toBe('wait: expected true, or up to 300 seconds. Write ?wait or ?wait=5.');
    expect((await feed.post({ path: 'a.png' }, { Origin: 'https://shop.example' })).code).toBe(403);
    for (const id of ['f0123456789abcdef', '..%2Frun']) expect((await feed.ask(`/frames/${id}`)).code).toBe(404);
    expect((await feed.post({ path: 'a.png', tags: { long: 'x'.repeat(20_000) } })).code).toBe(413);

    expect(await line.ended(2)).toHaveLength(2);
    await until('an empty inbox', async () => (await line.inbox()).length === 0);
  });

  test('gives the tags of a late post to the frame that the folder gave', async (context) => {
    const line = createLine(context);
    const feed = await line.start();
    line.drop('a.png', png);
    const [{ frame }] = await line.ended(1);
    const tags = { lot: 'A7' };
    expect((await feed.post({ path: 'a.png', tags, wait: true })).body).toMatchObject({ id: frame.id, tags });
    await until('the tags in the record', async () => (await line.entries())[0].frame.tags.lot);
    expect((await feed.ask(`/frames/${frame.id}`)).body).toMatchObject({ tags, status: segmented });
    expect(filesNamed(line.out, 'result.json')).toHaveLength(1);
  });

  test('records frames past their deadline as expired, for a retry', async (context) => {
    const line = createLine(context);
    const feed = await line.start(['--deadline', '1ms']);
    for (let index = 0; index < 8; index++) line.drop(`${index}.png`, png);
    expect((await line.ended(8)).map(({ outcome }) => outcome.status)).toContain('expired');
    await feed.stop();
    expect((await segline(['runs', 'retry', 'line', '--out', line.out])).status).toBe(0);
    expect(filesNamed(line.out, 'result.json')).toHaveLength(8);
  });

  test('never takes its own pictures, even where a link leads the store into its folder', async (context) => {
    const line = createLine(context);
    writeFiles(line.folder, { 'results/.keep': '' });
    symlinkSync(join(line.folder, 'results'), line.out);
    await line.start(['--settle', '0']);
    for (const count of [1, 2, 3]) {
      line.drop(`${count}.png`, png);
      expect(await line.ended(count)).toHaveLength(count);
    }
  });

  test('refuses wrong settings before any work', async (context) => {
    const line = createLine(context);
    const feed = (...args) => segline(['feed', line.folder, '--out', line.out, '--port', '0', ...args]);
    expect(await feed('--host', '0.0.0.0')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/needs a token/),
    });
    rmSync(line.folder, { recursive: true });
    expect(await feed()).toMatchObject({ status: 2, stderr: expect.stringMatching(/is no folder/) });
    expect(readdirSync(line.top)).toEqual([]);
  });
});
