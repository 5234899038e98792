// Cameras and shares as a factory has them, through real commands.
import { mkdirSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { numberedPngs, readJson, smallPng, writeFiles } from '../support/archive.ts';
import { fruitBmp, fruitPixels, pagedTiff, presize, writeAt } from '../support/camera.ts';
import { jsonLines, segline, startSegline } from '../support/cli.ts';
import { createLine, startWebhook } from '../support/feed.ts';
import { createHold } from '../support/hold.ts';
import { until } from '../support/until.ts';

const png = await smallPng();
const endingsOf = (entries) => entries.map(({ frame, outcome }) => `${frame.name} ${outcome.error?.code ?? 'result'}`);
const resultsOf = async (line) => (await line.entries()).filter(({ outcome }) => outcome?.labels);
const problemsOf = async (feed) => `${(await feed.ask('/healthz')).body.problems}`;

describe.concurrent('a feed', () => {
  test.for([1_700_000_000, 1_700_000_000.25])(
    'tells two fruit of one name, size and time: %d',
    async (time, context) => {
      const [line, hook] = [createLine(context), await startWebhook()];
      const place = (spot) => {
        const draft = join(line.top, 'draft');
        writeFileSync(draft, fruitBmp({ spot }));
        utimesSync(draft, time, time);
        renameSync(draft, join(line.folder, 'a.bmp'));
      };
      const first = await line.start(['--webhook', hook.url]);
      await first.caughtUp();
      const post = async () => (await first.post({ path: 'a.bmp', wait: true })).body;
      place(0);
      const clean = await post();
      place(1);
      const spotted = await post();
      expect([clean.salientCount, spotted.salientCount, (await post()).id]).toEqual([0, 1, spotted.id]);
      await first.stop();
      place(5);
      await line.start(['--webhook', hook.url, '--settle', '50ms']);
      await until('three messages', () => hook.messages.length === 3);
      expect(new Set(hook.messages.map(({ id }) => id)).size).toBe(3);
    },
  );

  test.for([
    [0, 50],
    [90, 8],
  ])('gives a result for each BMP that is written in place, belt %d, %d names', async ([belt, names], context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    // No frame is still for this long before its name comes round, and none needs to be.
    await line.start(['--webhook', hook.url, '--settle', '1s']);
    for (let index = 0; index < names + 8; index++) {
      // Unlike a camera it waits for a slow machine, which would otherwise lose frames by overwriting.
      const name = `${index % names}.bmp`;
      const told = () => hook.messages.filter(({ input }) => basename(input) === name).length;
      await until('the last frame of this name', () => told() >= Math.floor(index / names));
      writeFileSync(join(line.folder, name), fruitBmp({ belt, spot: index + 1 }));
      await sleep(40);
    }
    const entries = await line.ended(names + 8);
    expect(entries.map(({ outcome }) => outcome.error?.code ?? outcome.regionCount > 1)).toEqual(
      Array(names + 8).fill(true),
    );
  });

  test('does its backlog with the reference that each frame was taken with', async (context) => {
    const line = createLine(context);
    const { env, hold, release } = createHold(line.top, 'tasks');
    line.drop('whiteReference.bmp', fruitBmp({ belt: 200 }));
    const first = await line.start(['--settle', '50ms'], { env });
    const held = hold();
    for (let index = 0; index < 10; index++) line.drop(`${index}.bmp`, fruitBmp());
    await held;
    await until('the frames in the record', async () => (await line.entries()).length === 10);
    const killed = first.stop('SIGKILL');
    release();
    await killed;
    line.drop('whiteReference.bmp', fruitBmp({ size: 32 }));
    await (await line.start()).caughtUp();
    const entries = await line.ended(10);
    expect(entries.map(({ outcome }) => outcome.regionCount)).toEqual(Array(10).fill(2));
  });

  test.for(['missing', 'an empty mount point'])("waits while the camera's folder is %s", async (how, context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const { env, hold, release } = createHold(line.top, 'tasks');
    const feed = await line.start(['--webhook', hook.url], { env });
    const held = hold();
    for (let index = 0; index < 10; index++) line.drop(`lot/${index}.png`, png);
    await held;
    await until('the frames in the record', async () => (await line.entries()).length === 10);
    renameSync(line.folder, `${line.folder}-away`);
    if (how !== 'missing') mkdirSync(line.folder);
    release();
    await until('/healthz to say so', async () => /cannot see .*mounted/.test(await problemsOf(feed)));
    renameSync(`${line.folder}-away`, line.folder);
    await until('every message', () => hook.messages.length === 10);
    expect(hook.messages.filter(({ result }) => result)).toHaveLength(10);
    await until('/healthz to be well', async () => (await feed.ask('/healthz')).code === 200);
  });

  test('gives one result for a TIFF that gains pages more slowly than it settles', async (context) => {
    const line = createLine(context);
    const pages = [fruitPixels(), fruitPixels(), fruitPixels({ spot: 1 })];
    const args = ['--settle', '1s', '--patience', '1m', '--pages', '3'];
    for (const name of ['first.tif', 'after-a-restart.tif']) {
      const feed = await line.start(args);
      const before = (await resultsOf(line)).length;
      for (const count of [1, 2, 3]) {
        writeFileSync(join(line.folder, name), pagedTiff(pages.slice(0, count)));
        if (count < 3) await sleep(1250);
      }
      await until('a result', async () => (await resultsOf(line)).length > before);
      await feed.stop('SIGKILL');
    }
    expect((await resultsOf(line)).map(({ outcome }) => outcome.bands)).toEqual([3, 3]);
  });

  test('gives no result for what a dead writer left, nor does a retry', async (context) => {
    const [line, bmp] = [createLine(context), fruitBmp()];
    const die = (name) => {
      presize(join(line.folder, name), bmp.length);
      writeAt(join(line.folder, name), bmp.subarray(0, bmp.length / 3));
    };
    die('old.bmp');
    const feed = await line.start(['--settle', '50ms', '--patience', '200ms']);
    die('new.bmp');
    await line.ended(2);
    await feed.stop();
    expect((await segline(['runs', 'retry', 'line', '--out', line.out])).status).toBe(1);
    const entries = await line.ended(2);
    expect(endingsOf(entries).sort()).toEqual(['new.bmp truncated', 'old.bmp truncated']);
    expect(entries[0].outcome.error.message).toMatch(/got its size before its data/);
  });

  test('fails each capture once the references stop, until it is told to accept them', async (context) => {
    const line = createLine(context);
    const args = ['--settle', '50ms', '--patience', '100ms', '--references', 'dark'];
    line.drop('DARKREF_0.png', await smallPng(2));
    const first = await line.start(args);
    line.drop('0.png', png);
    await line.ended(1);
    await first.stop('SIGKILL');
    const second = await line.start(args);
    for (let index = 1; index <= 12; index++) line.drop(`${index}.png`, png);
    const failures = (await line.ended(13)).slice(1).map(({ outcome }) => outcome.error?.message);
    expect(failures).toEqual(Array(12).fill(expect.stringMatching(/has no dark reference.*--accept-partial/)));
    line.drop('.posted.png', png);
    expect((await second.post({ path: '.posted.png', wait: true })).body.status).toBe('failed');
    await second.stop();
    await line.start([...args, '--accept-partial']);
    line.drop('13.png', png);
    expect(endingsOf(await line.ended(15)).at(-1)).toBe('13.png result');
  });

  test("passes over another run's store, and says once what else it passes over", async (context) => {
    const line = createLine(context);
    writeFiles(line.top, { 'one/a.png': png });
    const runInto = (name) => segline(['run', join(line.top, 'one'), '--out', join(line.folder, name)]);
    await runInto('before');
    const feed = await line.start(['--settle', '0']);
    await runInto('meanwhile');
    for (const name of ['a.gif', 'b.gif', 'z.png']) line.drop(name, png);
    await feed.caughtUp();
    await line.ended(1);
    const { stderr } = await feed.stop();
    expect(endingsOf(await line.ended(1))).toEqual(['z.png result']);
    expect(stderr.match(/"warn".*Passing over images of unsupported formats, such as .*\.gif/g)).toHaveLength(1);
    expect((await segline(['feed', '--help'])).stdout).toMatch(/--stack-size <files>[^]*?image\s+files/);
  });

  test.skipIf(process.platform !== 'linux')('takes names that are not UTF-8, as run does', async (context) => {
    const line = createLine(context);
    const inLatin1 = (path) => Buffer.concat([Buffer.from(`${line.folder}/`), Buffer.from(path, 'latin1')]);
    mkdirSync(inLatin1('März'));
    writeFileSync(inLatin1('März/è.png'), png);
    await line.start(['--settle', '50ms']);
    writeFileSync(inLatin1('März/é.png'), png);
    expect((await line.ended(2)).map(({ outcome }) => outcome.width)).toEqual([32, 32]);
    const { status, stdout } = await segline(['run', line.folder, '--out', join(line.top, 'other'), '--json']);
    expect([status, jsonLines(stdout).map(({ result }) => readJson(result).width)]).toEqual([0, [32, 32]]);
  });
});

test("a run waits while its inputs' folder is away, and fails only a file that was deleted", async (context) => {
  const { top, out } = createLine(context);
  const folder = join(top, 'in');
  writeFiles(top, await numberedPngs(12));
  const { env, hold, release } = createHold(top, 'tasks');
  const held = hold();
  const run = startSegline(['run', folder, '--out', out, '--concurrency', '1', '--json'], { env });
  await held;
  renameSync(folder, `${folder}-away`);
  const deleted = readdirSync(`${folder}-away`).at(-1);
  rmSync(join(`${folder}-away`, deleted));
  release();
  await run.says(/cannot see .*mounted/);
  renameSync(`${folder}-away`, folder);
  const rows = jsonLines((await run.ended).stdout);
  const failed = rows.filter(({ error }) => error).map(({ input, error }) => [basename(input), error.code]);
  expect([rows.length, failed]).toEqual([12, [[deleted, 'gone']]]);
});
