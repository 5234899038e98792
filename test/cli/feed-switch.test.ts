// Changing a line's model while it runs, and its run while it is stopped.
import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { readJson, smallPng } from '../support/archive.ts';
import { jsonLines, segline, startWorker } from '../support/cli.ts';
import { createLine, startWebhook } from '../support/feed.ts';
import { useOranges } from '../support/oranges.ts';
import { redisProgram, startRedis } from '../support/servers.ts';
import { until } from '../support/until.ts';

const oranges = useOranges({ first: [], second: ['--min-area', '9'], red: ['--bands', '1'] });
const png = await smallPng();
const unnamed = { isUnnamed: true };
const fileOf = ({ model }) => model?.replace(/\.json@.*/, '');
const switchOf = (line, ...words) => segline(['switch', 'line', '--out', line.out, ...words]);
const answerOf = async (feed, kind = 'sound') => (await feed.postImage(oranges.pictures(kind)[0])).body;

describe.concurrent('segline switch', () => {
  test('changes the model, the limit and the grades from the next frame on, and goes back step by step', async (context) => {
    const line = createLine(context);
    const feed = await line.start();
    const grades = join(line.top, 'grades.json');
    writeFileSync(grades, '[{"grade": "any"}]');
    const after = async (...words) => {
      expect((await switchOf(line, ...words)).stdout).toMatch(/^Switched line to .*\n.* from its next frame on/);
      const answer = await answerOf(feed, 'faulty');
      return [fileOf(answer), answer.verdict, answer.objects?.[0].grade];
    };
    expect(await after('--model', oranges.model())).toEqual(['first', 'reject', undefined]);
    expect(await after('--score-limit', '1000', '--grades', grades)).toEqual(['first', 'pass', 'any']);
    expect(await after('--model', oranges.model('second'))).toEqual(['second', 'pass', 'any']);
    expect(fileOf((await feed.ask('/healthz')).body)).toBe('second');
    expect((await switchOf(line, '--model', oranges.model('second'))).stdout).toMatch(/already/);
    expect(await after('--back')).toEqual(['first', 'pass', 'any']);
    expect(await after('--without-grades')).toEqual(['first', 'pass', undefined]);
    expect(await after('--back')).toEqual(['first', 'pass', 'any']);
    expect(await after('--back')).toEqual(['first', 'reject', undefined]);
    expect(await after('--back')).toEqual([undefined, undefined, undefined]);
    expect(await switchOf(line, '--back')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/nothing to go back to/),
    });
    expect(readdirSync(line.out)).toEqual(['line']);
  }, 120_000);

  test('refuses a model that does not load or fit, as do SIGHUP and a restart, and the old one goes on', async (context) => {
    const line = createLine(context);
    const model = join(line.top, 'line.json');
    copyFileSync(oranges.model('red'), model);
    const feed = await line.start(['--model', model]);
    const grey = await sharp(oranges.pictures('sound')[0]).extractChannel(0).png().toBuffer();
    const before = (await feed.postImage(grey)).body.model;
    await line.ended(1);
    const misfit = /does not fit the latest frames.*1 band.*3 bands/;
    expect(await switchOf(line, '--model', oranges.model())).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(misfit),
    });
    writeFileSync(model, readFileSync(oranges.model()).subarray(0, 500));
    expect(await switchOf(line, '--model', model)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/damaged/),
    });
    feed.child.kill('SIGHUP');
    await feed.says(/was not switched.*damaged/);
    expect((await feed.postImage(grey)).body.model).toBe(before);
    await feed.stop();

    copyFileSync(oranges.model(), model);
    const again = await line.start(['--model', model]);
    expect(await again.ask('/healthz')).toMatchObject({
      code: 503,
      body: { problems: [expect.stringMatching(misfit)] },
    });
    expect((await again.postImage(grey)).body.model).toBe(before);
    expect((await switchOf(line, '--model', oranges.model(), '--force')).status).toBe(0);
    expect([fileOf(await answerOf(again)), (await again.ask('/healthz')).code]).toEqual(['first', 200]);
  }, 120_000);

  test('is also made by SIGHUP and by a restart with other values, but not undone by one with the same', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const model = join(line.top, 'line.json');
    const start = () => line.start(['--model', model, '--webhook', hook.url], unnamed);
    copyFileSync(oranges.model(), model);
    const first = await start();
    line.drop('a.png', oranges.pictures('sound')[0]);
    await until('its message', () => hook.messages.length === 1);
    await first.stop();

    line.drop('gap.png', oranges.pictures('sound')[1]);
    copyFileSync(oranges.model('second'), model);
    const second = await start();
    await until("the gap's message", () => hook.messages.length === 2);
    expect(hook.messages[1].model).not.toBe(hook.messages[0].model);
    await segline(['switch', first.run, '--out', line.out, '--model', oranges.model()]);
    await second.stop('SIGKILL');

    const third = await start();
    expect(fileOf(await answerOf(third))).toBe('first');
    copyFileSync(oranges.model('red'), model);
    third.child.kill('SIGHUP');
    await third.says(/Switched to the model line\.json/);
    expect(fileOf(await answerOf(third))).toBe('line');
    await third.stop();
    expect(readdirSync(line.out)).toEqual([first.run]);
    const rows = jsonLines((await segline(['export', first.run, '--out', line.out, '--format', 'jsonl'])).stdout);
    expect(rows.map(({ id }) => id).sort()).toEqual([...new Set(hook.messages.map(({ id }) => id))].sort());
    expect(rows).toHaveLength(4);
  }, 120_000);

  test('is refused while the lens is covered, which /healthz tells, as it does a drift', async (context) => {
    const line = createLine(context);
    const feed = await line.start(['--model', oranges.model()]);
    const [picture] = oranges.pictures('sound');
    async function healthAfter(count, gain) {
      const dimmed = await sharp(picture).linear(gain, 0).png().toBuffer();
      const answers = await Promise.all(Array.from({ length: count }, () => feed.postImage(dimmed)));
      for (const { body } of answers) await feed.ask(`/frames/${body.id}?wait`);
      return feed.ask('/healthz');
    }
    expect(await healthAfter(1, 1)).toMatchObject({ code: 200, body: { camera: { fit: true, drifts: [] } } });
    expect(await healthAfter(20, 0.65)).toMatchObject({
      code: 200,
      body: { camera: { drifts: [expect.stringMatching(/lamps/)] } },
    });
    expect((await healthAfter(2, 0)).code).toBe(200);
    expect(await healthAfter(1, 0)).toMatchObject({
      code: 503,
      body: { problems: [expect.stringMatching(/cannot be judged.*Check/)] },
    });
    await line.ended(24);
    expect((await switchOf(line, '--model', oranges.model('second'))).stderr).toMatch(/does not fit.*Check.*--force/);
    expect((await healthAfter(1, 1)).code).toBe(200);
  }, 120_000);

  test('judges no frame before the record has it, so that a kill leaves no result of another model', async (context) => {
    const line = createLine(context);
    const [record, kept] = [join(line.out, 'line', 'record'), join(line.top, 'record')];
    const feed = await line.start(['--model', oranges.model()]);
    line.drop('0.png', oranges.pictures('sound')[0]);
    await line.ended(1);
    renameSync(record, kept);
    writeFileSync(record, '');
    line.drop('1.png', oranges.pictures('sound')[1]);
    await feed.says(/"level":"warn".*record/);
    await sleep(1500);
    await feed.stop('SIGKILL');
    rmSync(record);
    renameSync(kept, record);
    await switchOf(line, '--model', oranges.model('second'));
    await line.start(['--model', oranges.model('second')]);
    const entries = await line.ended(2);
    expect(entries.map(({ frame, outcome }) => [frame.switch ?? 0, fileOf(outcome)])).toEqual([
      [0, 'first'],
      [1, 'second'],
    ]);
  });

  test('leaves an archive to its one model', async (context) => {
    const line = createLine(context);
    const run = (model) =>
      segline(['run', oranges.folderOf('empty'), '--out', line.out, '--run', 'line', '--model', model]);
    await run(oranges.model());
    expect((await switchOf(line, '--model', oranges.model('second'))).stderr).toMatch(/has no feed/);
    expect((await run(oranges.model('second'))).stderr).toMatch(/another recipe/);
  });

  test.for(['the local pool', 'Redis'])(
    'gives each frame one verdict by one model, through switches and kills on %s',
    { timeout: 180_000 },
    async (way, context) => {
      if (way === 'Redis' && !redisProgram()) context.skip();
      const [line, hook] = [createLine(context), await startWebhook()];
      const redis = way === 'Redis' && (await startRedis());
      const worker = redis && (await startWorker(redis.url));
      context.onTestFinished(() => Promise.all([worker && worker.stop('SIGKILL'), redis && redis.stop()]));
      const start = () =>
        line.start(['--model', oranges.model(), '--webhook', hook.url, ...(redis ? ['--redis', redis.url] : [])]);
      const pictures = [...oranges.pictures('sound'), ...oranges.pictures('faulty')];
      const answers = [];
      let [feed, isOver] = [await start(), false];
      async function camera() {
        for (let shot = 0; !isOver; shot++) {
          const picture = pictures[shot % pictures.length];
          line.drop(`${shot}.png`, picture);
          const post = () => feed.postImage(picture, '', { 'Idempotency-Key': String(shot) }).catch(() => undefined);
          answers.push(
            await until('an answer', async () => post().then((answer) => answer?.code === 200 && answer.body)),
          );
          await sleep(100);
        }
      }
      const shooting = camera();
      for (const round of [0, 1]) {
        expect(
          (await switchOf(line, '--model', oranges.model('second'), '--score-limit', String(round + 2))).status,
        ).toBe(0);
        await until('a frame of the new model', () => fileOf(answers.at(-1) ?? {}) === 'second');
        const switched = switchOf(line, '--back');
        await sleep(200 * round);
        await feed.stop('SIGKILL');
        feed = await start();
        await switched;
        await until('a frame of the old model', () => fileOf(answers.at(-1)) === 'first');
      }
      isOver = true;
      await shooting;

      const entries = await line.ended(2 * answers.length);
      expect(entries).toHaveLength(2 * answers.length);
      await until('every message', () => new Set(hook.messages.map(({ id }) => id)).size === entries.length);
      for (const { frame, outcome } of entries) {
        const { id, model, verdict, score } = outcome;
        expect(fileOf(outcome)).toBe(frame.switch % 2 ? 'second' : 'first');
        const told = [...hook.messages, ...answers].filter((message) => message.id === id);
        expect(told).toMatchObject(told.map(() => ({ model, verdict, score })));
      }
    },
  );
});

describe.concurrent("a line's next run", () => {
  test('sends what the last one owed, left unfinished or never saw, and nothing twice', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const start = (...words) => line.start(['--webhook', hook.url, ...words], unnamed);
    const names = () => hook.messages.map(({ input, kind }) => [input.replace(/.*[/-]/, ''), kind].join(' ')).sort();
    line.drop('before.png', png);
    const first = await start();
    line.drop('told.png', png);
    await until('a message', () => hook.messages.length === 1);
    hook.answer = () => 500;
    line.drop('owed.png', png);
    await until('a refusal', () => hook.requests.length > 1);
    await first.stop();
    // No Redis answers there, so its frames stay unfinished.
    const stalled = await start('--redis', hook.url.replace(/^http(.*)\/frames/, 'redis$1'));
    line.drop('unfinished.png', png);
    await stalled.post({ path: 'unfinished.png', tags: { lot: 7 } });
    await stalled.postImage(png, 'name=posted.png&wait=0');
    await stalled.stop('SIGKILL');
    line.drop('gap.png', png);

    hook.answer = () => 200;
    const second = await start('--regions', '3');
    expect(second.run).not.toBe(first.run);
    const expected = ['gap.png archive', 'owed.png live', 'posted.png live', 'told.png live', 'unfinished.png live'];
    await until('the messages', () => hook.messages.length >= expected.length);
    line.drop('second.png', png);
    await until("the new run's own", () => hook.messages.length > expected.length);
    await second.stop();
    const unfinished = hook.messages.find(({ input }) => input.endsWith('unfinished.png'));
    expect(readJson(unfinished.result)).toMatchObject({ tags: { lot: '7' }, regionCount: 3 });

    const third = await start();
    await third.caughtUp();
    await until('an empty backlog', async () => (await third.metric('segline_backlog_frames')) === 0);
    await third.stop();
    expect([third.run, names()]).toEqual([first.run, [...expected, 'second.png live'].sort()]);
  }, 120_000);

  test('is refused while a feed still runs, unless that is of another line', async (context) => {
    const line = createLine(context);
    const first = await line.start();
    const again = await segline(['feed', line.folder, '--out', line.out, '--port', '0', '--regions', '3']);
    expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining(`process ${first.child.pid} on`) });
    expect((await line.start(['--line', 'trial'], unnamed)).run).toMatch(/^trial-/);
    expect(readdirSync(line.out)).toHaveLength(2);
  });
});
