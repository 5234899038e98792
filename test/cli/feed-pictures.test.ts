// POST /images, and what --keep rejects leaves.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { readJson, smallPng } from '../support/archive.ts';
import { jsonLines, segline, startWorker } from '../support/cli.ts';
import { createLine, pythonProgram, startWebhook } from '../support/feed.ts';
import { useOranges } from '../support/oranges.ts';
import { redisProgram, startRedis } from '../support/servers.ts';
import { until } from '../support/until.ts';

const oranges = useOranges();
const png = await smallPng();
const python = pythonProgram();
const noFolder = { hasNoFolder: true };
const filesIn = (cwd, pattern = '**') => globSync(pattern, { cwd, absolute: true, dot: true });

async function withRedis({ onTestFinished }, hasWorker = true) {
  const redis = await startRedis();
  const worker = hasWorker && (await startWorker(redis.url));
  onTestFinished(() => Promise.all([worker && worker.stop('SIGKILL'), redis.stop()]));
  return ['--redis', redis.url];
}

describe.concurrent('POST /images', () => {
  test.for(['the local pool', 'Redis'])(
    'answers with the verdict of its result and message, on %s',
    async (way, context) => {
      if (way === 'Redis' && !redisProgram()) context.skip();
      const [line, hook] = [createLine(context), await startWebhook()];
      const queue = way === 'Redis' ? await withRedis(context) : [];
      const feed = await line.start(['--model', oranges.model(), '--webhook', hook.url, ...queue], noFolder);
      const pictures = [...oranges.pictures('sound').slice(0, 3), ...oranges.pictures('faulty').slice(0, 3)];
      const answers = [];
      for (const picture of pictures) answers.push(await feed.postImage(picture, 'name=shot.png&lane=3'));
      expect(answers.map(({ code }) => code)).toEqual(pictures.map(() => 200));
      expect(new Set(answers.map(({ body }) => body.verdict))).toEqual(new Set(['pass', 'reject']));
      expect(answers.some(({ body }) => !body.finishedAt)).toBe(true);
      const briefs = [];
      for (const picture of pictures) briefs.push((await feed.postImage(picture, 'brief')).body);
      expect(briefs).toMatchObject(
        answers.map(({ body: { model, verdict, score, camera } }) => ({ model, verdict, score, camera })),
      );

      await until('the messages', () => hook.messages.length === 2 * pictures.length);
      for (const [index, { body }] of answers.entries()) {
        const message = hook.messages.find(({ id }) => id === body.id);
        expect({ ...body, finishedAt: message.finishedAt }).toEqual(message);
        expect(body).toMatchObject({ tags: { lane: '3' }, model: expect.stringMatching(/^first\.json@[0-9a-f]{8}$/) });
        expect(readJson(message.result)).toMatchObject({ verdict: body.verdict, model: body.model });
        expect(readFileSync(message.input)).toEqual(pictures[index]);
        expect((await feed.ask(`/frames/${body.id}`)).body).toEqual(message);
      }
      expect((await fetch(`${feed.url}/api/runs/line/frames/${answers[0].body.id}/picture`)).status).toBe(200);
    },
  );

  test('takes raw pixels, and a name stays text and inside the run', async (context) => {
    const line = createLine(context);
    const feed = await line.start();
    const pnm = Buffer.concat([Buffer.from('P6 32 32 255\n'), await sharp(png).removeAlpha().raw().toBuffer()]);
    const names = ['../../../../x.png', '/etc/x', '..', 'a\\..\\..\\b', 'é\0\n<b>', '漢'.repeat(255), ''];
    for (const name of names) {
      const { code, body } = await feed.postImage(pnm, `name=${encodeURIComponent(name)}&token=secret`);
      expect([code, body.tags, body.regionCount > 0], name).toEqual([200, {}, true]);
    }
    expect((await line.ended(names.length)).map(({ frame }) => frame.name)).toEqual(names.with(-1, 'picture'));
    expect(filesIn(line.top).filter((path) => !path.startsWith(join(line.out, 'line/')))).toEqual([]);
    expect(filesIn(line.out, 'line/images/*/*')).toHaveLength(names.length);
  });

  test('refuses what is no picture, and stores nothing of it', async (context) => {
    const line = createLine(context);
    const feed = await line.start([], noFolder);
    const bodies = ['', '{"path": "a.png"}', 'P6 32 32 255\nshort', png.subarray(0, 20), 'P5 90000 90000 255\n'];
    const answers = await Promise.all(bodies.map((body) => feed.postImage(body)));
    expect(answers.map(({ code, body }) => `${code} ${body.error.code}`)).toEqual([
      '400 truncated',
      '400 unsupported',
      '400 truncated',
      '400 truncated',
      '413 too-large',
    ]);
    expect(await feed.post({ path: 'a.png' })).toMatchObject({ code: 400, body: { error: { code: 'no-folder' } } });
    expect(filesIn(line.out, 'line/{images,frames}/**')).toEqual([]);
    const cut = await feed.postImage(png.subarray(0, -40));
    expect(cut).toMatchObject({ code: 422, body: { status: 'failed', error: { code: 'truncated' } } });
  });

  test('refuses a body that is too large, whether or not its length is declared, and then has room again', async (context) => {
    const feed = await createLine(context).start([], noFolder);
    async function postEndlessly(headers) {
      const post = request(`${feed.url}/images`, { method: 'POST', headers }).on('error', () => {});
      const write = () => post.write(Buffer.alloc(2 ** 20));
      post.on('drain', write);
      write();
      const [answer] = await once(post, 'response');
      const { error } = await json(answer);
      post.destroy();
      return [answer.statusCode, error.code];
    }
    for (const headers of [{ 'Content-Length': 2 ** 40 }, {}, {}])
      expect(await postEndlessly(headers)).toEqual([413, 'too-large']);
    expect((await feed.postImage(png)).code).toBe(200);
  });

  test('takes each post as a frame, unless it repeats a key and its bytes, even after a kill', async (context) => {
    const line = createLine(context);
    const first = await line.start();
    const key = { 'Idempotency-Key': '1' };
    const posts = [[png], [png], [png, '', key], [png, '', key], [oranges.pictures('sound')[0], '', key]];
    const ids = await Promise.all(posts.map(async (post) => (await first.postImage(...post)).body.id));
    expect([new Set(ids).size, ids[2]]).toEqual([4, ids[3]]);
    await first.stop('SIGKILL');
    expect((await (await line.start()).postImage(png, '', key)).body.id).toBe(ids[2]);
    expect(await line.ended(4)).toHaveLength(4);
  });

  test.skipIf(!redisProgram())(
    'answers by the deadline with no worker, refuses when full, and loses none to a kill',
    async (context) => {
      const [line, hook] = [createLine(context), await startWebhook()];
      const stalled = await line.start(
        [...(await withRedis(context, false)), '--deadline', '2s', '--backlog', '2'],
        noFolder,
      );
      const answers = [await stalled.postImage(png), await stalled.postImage(png, 'wait=0&lot=7')];
      for (const answer of answers) expect(answer).toMatchObject({ code: 202, body: { status: 'pending' } });
      expect(await stalled.postImage(png)).toMatchObject({ code: 503, body: { error: { code: 'full' } } });
      await stalled.stop('SIGKILL');

      await line.start(['--webhook', hook.url], noFolder);
      await until('both messages', () => hook.messages.length >= 2);
      expect(hook.messages.map(({ id }) => id).sort()).toEqual(answers.map(({ body }) => body.id).sort());
      expect(hook.messages.find(({ id }) => id === answers[1].body.id)).toMatchObject({
        tags: { lot: '7' },
        S: expect.any(Number),
      });
    },
  );

  test('gives no verdict for a picture that the store cannot keep', async (context) => {
    const line = createLine(context);
    const feed = await line.start(['--model', oranges.model()], noFolder);
    const [picture] = oranges.pictures('sound');
    await feed.caughtUp();
    renameSync(line.out, `${line.out}-away`);
    expect(await feed.postImage(picture)).toMatchObject({ code: 503, body: { error: { code: 'outage' } } });
    renameSync(`${line.out}-away`, line.out);
    expect((await feed.postImage(picture)).code).toBe(200);
    expect(await line.ended(1)).toHaveLength(1);
  });

  test.skipIf(!python)('serves the Python client of the examples', async (context) => {
    const line = createLine(context);
    const feed = await line.start(['--model', oranges.model(), '--token', 'secret'], noFolder);
    for (const [index, picture] of oranges.pictures('faulty').slice(0, 3).entries()) line.drop(`${index}.png`, picture);
    const words = ['examples/post_frames.py', join(line.folder, '%d.png'), feed.url];
    const { stdout } = await promisify(execFile)(python, words, { env: { ...process.env, SEGLINE_TOKEN: 'secret' } });
    const entries = await line.ended(3);
    expect(stdout).toBe(entries.map(({ frame, outcome }) => `${frame.name} ${outcome.verdict}\n`).join(''));
    expect(entries[0].frame.tags).toEqual({ lane: '1' });
  });
});

describe.concurrent('--keep rejects', () => {
  const rowsOf = async (out, run, ...words) => {
    const { stdout } = await segline(['export', run, '--out', out, '--format', 'jsonl', ...words]);
    const unalike = new Set(['run', 'receivedAt', 'finishedAt', 'result', 'labels', 'preview']);
    const alike = (row) => JSON.stringify(row, (name, value) => (unalike.has(name) ? undefined : value));
    return jsonLines(stdout).map(alike).sort();
  };

  test('leaves an archive the same rows, and the files of its rejects, and does nothing twice', async (context) => {
    const { out } = createLine(context);
    const folders = ['sound', 'faulty', 'empty'].map(oranges.folderOf);
    const run = (keep) =>
      segline(['run', ...folders, '--out', out, '--run', keep, '--keep', keep, '--model', oranges.model()]);
    await run('all');
    await run('rejects');
    const results = (name) => filesIn(out, `${name}/frames/**/result.json`).map(readJson);
    const isKept = ({ verdict, id }) => verdict === 'reject' || Number.parseInt(id.slice(-8), 16) % 100 === 0;
    const ids = (some) => some.map(({ id }) => id).sort();
    expect(ids(results('rejects'))).toEqual(ids(results('all').filter(isKept)));
    expect(results('rejects').length).toBeLessThan(results('all').length);
    for (const rows of ['frames', 'objects']) {
      const expected = await rowsOf(out, 'all', '--rows', rows);
      expect(expected.length).toBeGreaterThan(10);
      expect(await rowsOf(out, 'rejects', '--rows', rows)).toEqual(expected);
    }
    const before = filesIn(out, 'rejects/record/**');
    await run('rejects');
    expect(filesIn(out, 'rejects/record/**')).toEqual(before);
  });

  test('leaves a feed no file of a sound frame, which is still known after a restart', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const args = ['--model', oranges.model(), '--keep', 'rejects', '--score-limit', '100', '--webhook', hook.url];
    const first = await line.start(args);
    const pictures = oranges.pictures('sound');
    line.drop('file.png', pictures[0]);
    for (const picture of pictures) await first.postImage(picture, '', { 'Idempotency-Key': 'k' });
    await until('the messages', () => hook.messages.length === pictures.length + 1);
    await first.stop();
    const fileless = hook.messages.filter(({ result }) => !result);
    expect(fileless.length).toBeGreaterThan(pictures.length - 3);
    expect(fileless[0]).toMatchObject({ verdict: 'pass', objects: [{ number: 1 }], S: expect.any(Number) });
    expect(filesIn(line.out).filter((path) => fileless.some(({ id }) => path.includes(id)))).toEqual([]);

    const second = await line.start(args);
    for (const message of fileless) expect((await second.ask(`/frames/${message.id}`)).body).toEqual(message);
    await second.postImage(pictures[1], '', { 'Idempotency-Key': 'k' });
    await second.post({ path: 'file.png', wait: true });
    await second.caughtUp();
    await second.stop();
    expect([hook.messages.length, (await line.entries()).length]).toEqual([pictures.length + 1, pictures.length + 1]);
  });
});
