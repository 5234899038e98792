// The feed, killed or cut off, with real servers.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { describe, expect, test } from 'vitest';
import { readJson, smallPng } from '../support/archive.ts';
import { startWorker } from '../support/cli.ts';
import { createLine, mosquittoProgram, startMosquitto, startWebhook } from '../support/feed.ts';
import { createHold } from '../support/hold.ts';
import { redisProgram, s3Program, startRedis, startS3 } from '../support/servers.ts';
import { until } from '../support/until.ts';

const png = await smallPng();
const idsOf = (messages) => [...new Set(messages.map(({ id }) => id))].sort();
const frameIds = (entries) => idsOf(entries.map(({ frame }) => frame));
const endingsOf = (entries) =>
  entries.map(({ frame, outcome }) => `${frame.name} ${outcome.error?.code ?? 'result'}`).sort();

describe.concurrent('a feed', () => {
  test.skipIf(!redisProgram())('loses nothing to SIGKILL, nor to a Redis that comes back empty', async (context) => {
    const [line, redis, hook] = [createLine(context), await startRedis(), await startWebhook()];
    context.onTestFinished(() => redis.stop());
    const args = ['--redis', redis.url, '--webhook', hook.url, '--settle', '100ms', '--backlog', '4'];
    const first = await line.start(args);
    for (const name of ['kept.png', 'deleted.png', 'overwritten.png']) line.drop(name, png);
    await until('the frames in the record', async () => (await line.entries()).length === 3);
    // A hidden name is nothing to the hot folder, so only the inbox knows of it.
    line.drop('.posted.png', png);
    const posted = await first.post({ path: '.posted.png', tags: { item: '7' } });
    expect(await first.metric('segline_backlog_frames')).toBe(4);
    expect(await first.post({ path: '.posted.png' })).toMatchObject({ code: 503, body: { error: { code: 'full' } } });
    await Promise.all([first.stop('SIGKILL'), redis.stop()]);
    rmSync(join(line.folder, 'deleted.png'));
    line.drop('overwritten.png', await smallPng(2));

    const second = await line.start(args.slice(0, -2));
    expect((await second.ask(`/frames/${posted.body.id}`)).body.status).toBe('pending');
    await until('/healthz to say so', async () => /Redis/.test((await second.ask('/healthz')).body.problems));
    line.drop('.while-away.png', png);
    expect((await second.post({ path: '.while-away.png' })).code).toBe(202);
    await redis.start();
    await second.says(/No worker/);
    await redis.stop();
    await redis.start();
    const worker = await startWorker(redis.url);
    context.onTestFinished(() => void worker.stop('SIGKILL'));

    const entries = await line.ended(6);
    expect(endingsOf(entries)).toEqual([
      '.posted.png result',
      '.while-away.png result',
      'deleted.png gone',
      'kept.png result',
      'overwritten.png result',
      'overwritten.png superseded',
    ]);
    await until('every message', () => idsOf(hook.messages).length === 6);
    expect(readJson(hook.messages.find(({ id }) => id === posted.body.id).result).tags).toEqual({ item: '7' });
    await until('an empty inbox', async () => (await line.inbox()).length === 0);
  });

  test.skipIf(!redisProgram())(
    'tells at once of what ended while it was dead, and keeps the rest live',
    async (context) => {
      const [line, redis, hook] = [createLine(context), await startRedis(), await startWebhook()];
      context.onTestFinished(() => redis.stop());
      const first = await line.start(['--redis', redis.url, '--window', '1']);
      for (const name of ['a.png', 'b.png']) line.drop(name, png);
      await first.says(/No worker/);
      await until('the frames in the record', async () => (await line.entries()).length === 2);
      await first.stop('SIGKILL');
      const worker = await startWorker(redis.url);
      await worker.says(/Segmented/).finally(() => worker.stop());

      const second = await line.start(['--redis', redis.url, '--webhook', hook.url]);
      await until('a message, with no worker', () => hook.messages.length === 1);
      await second.stop();
      const third = await line.start();
      await third.says(/Segmented/);
      const live = 'segline_frame_latency_seconds_count{line="default",kind="live"}';
      expect(await third.metric(live)).toBe(1);
    },
  );

  test.skipIf(!s3Program())('answers 503 while the store is down, and its frames wait', async (context) => {
    const s3 = await startS3();
    context.onTestFinished(() => s3.close());
    const [line, hook] = [createLine(context, `${s3.url}/out`), await startWebhook()];
    const feed = await line.start(['--webhook', hook.url], { env: s3.env });
    await feed.caughtUp();
    await s3.stop();
    line.drop('a.png', png);
    line.drop('.posted.png', png);
    expect(await feed.post({ path: '.posted.png' })).toMatchObject({ code: 503, body: { error: { code: 'outage' } } });
    await until('/healthz to say so', async () => (await feed.ask('/healthz')).code === 503);
    expect(await feed.metric('segline_backlog_frames')).toBe(1);

    await s3.start();
    await until('the post to be taken', async () => (await feed.post({ path: '.posted.png' })).code === 202);
    await until('both messages', () => idsOf(hook.messages).length === 2);
    expect(endingsOf(await line.ended(2))).toEqual(['.posted.png result', 'a.png result']);
    expect(hook.messages[0].result).toMatch(/^s3:\/\/segline\/out\/line\/frames\/.+\/result\.json$/);
  });

  test.for(['SIGTERM', 'SIGKILL'] as const)('alone, ends each frame once through %s', async (signal, context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const first = await line.start(['--webhook', hook.url]);
    for (let index = 0; index < 40; index++) line.drop(`${index}.png`, png);
    await first.says(/Segmented/);
    expect((await first.stop(signal)).status).toBe(signal === 'SIGTERM' ? 0 : null);
    await line.start(['--webhook', hook.url]);
    const entries = await line.ended(40);
    expect(entries.filter(({ outcome }) => outcome.regionCount > 0)).toHaveLength(40);
    await until('every message', () => idsOf(hook.messages).length === 40);
    expect(idsOf(hook.messages)).toEqual(frameIds(entries));
    if (signal === 'SIGTERM') expect(hook.messages).toHaveLength(40);
  });

  test('goes on while its webhook hangs or refuses, and still owes the messages after a kill', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const args = ['--settle', '0', '--webhook', `${hook.url.replace('//', '//sorter:p%40ssword@')}?key=hush`];
    hook.answer = () => undefined;
    const first = await line.start(args);
    for (const name of ['refused.png', 'a.png']) line.drop(name, png);
    line.drop('bad.png', 'no image');
    await line.ended(3);
    await until('the messages in the inbox', async () => (await line.inbox()).length === 3);
    await first.stop('SIGKILL');

    hook.answer = () => 302;
    const second = await line.start(args);
    await second.says(/Keeping the messages for the webhook.*302/);
    expect(await second.metric('segline_messages_owed')).toBe(3);
    hook.answer = ({ input }) => (input.endsWith('refused.png') ? 400 : 200);
    await until('the other two', async () => (await line.inbox()).length === 1);
    expect(hook.messages.find(({ status }) => status === 'failed').error.code).toBe('unsupported');
    const message = hook.messages.find(({ result }) => result);
    const { S, regions } = readJson(message.result);
    expect([message.S, message.salientRegions.length]).toEqual([S, regions.filter(({ salient }) => salient).length]);
    expect(hook.requests[0].headers.authorization).toBe(`Basic ${btoa('sorter:p@ssword')}`);
    expect(first.output.stderr + second.output.stderr).not.toMatch(/ssword|hush/);
  });

  test.skipIf(!mosquittoProgram())('publishes to Mosquitto, also what ended while that was down', async (context) => {
    const [line, broker] = [createLine(context), await startMosquitto()];
    context.onTestFinished(() => broker.stop());
    const messages = [];
    const subscribe = async () => {
      const client = await connectAsync(broker.url, { reconnectPeriod: 0 });
      context.onTestFinished(() => void client.end(true));
      client.on('error', () => {});
      client.on('message', (topic, bytes, { qos }) => messages.push({ topic, qos, ...JSON.parse(String(bytes)) }));
      await client.subscribeAsync('segline/#', { qos: 1 });
    };
    await subscribe();
    const { env, hold, release } = createHold(line.top, 'command');
    const feed = await line.start(['--mqtt', broker.url, '--line', 'oranges'], { env });
    line.drop('a.png', png);
    await until('a message', async () => messages.length > 0 && (await line.inbox()).length === 0);
    expect(messages).toMatchObject([
      { topic: 'segline/oranges/frames', qos: 1, line: 'oranges', S: expect.any(Number) },
    ]);

    await broker.stop();
    for (const name of ['b.png', 'c.png']) line.drop(name, png);
    const entries = await line.ended(3);
    await feed.says(/Keeping the messages for the MQTT broker/);
    // Held still, so that the subscriber is back first.
    await hold();
    await broker.start();
    await subscribe();
    release();
    await until('every message', () => idsOf(messages).length === 3);
    expect(idsOf(messages)).toEqual(frameIds(entries));
  });
});
