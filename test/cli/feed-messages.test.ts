// What a sorter is told, and is not told, through changes of settings, retries, refusals and losses in the store.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { connect } from 'mqtt';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { readJson, smallPng, writeFiles } from '../support/archive.ts';
import { segline, startSegline } from '../support/cli.ts';
import { createLine, mosquittoProgram, startMosquitto, startWebhook } from '../support/feed.ts';
import { createHold } from '../support/hold.ts';
import { until } from '../support/until.ts';

const png = await smallPng();
const toldBy = ({ messages }) => messages.map(({ input, kind }) => `${basename(input)} ${kind}`).sort();
const segmentedBy = ({ output }) => output.stderr.match(/"Segmented/g)?.length ?? 0;
const unnamed = { isUnnamed: true };

/** A sorter with the session that the manual asks for. */
async function subscribe({ url }, { onTestFinished }) {
  const session = { clientId: 'sorter', clean: false, properties: { sessionExpiryInterval: 3600 } };
  const [client, messages] = [connect(url, { protocolVersion: 5, ...session }), []];
  onTestFinished(() => void client.end(true));
  await client
    .on('message', (_topic, bytes) => messages.push(JSON.parse(bytes.toString())))
    .subscribeAsync('segline/#', { qos: 1 });
  return { client, messages };
}

describe.concurrent('a feed', () => {
  test('with a changed setting does the old files in silence, after a kill too', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const args = ['--webhook', hook.url, '--settle', '50ms'];
    const first = await line.start(args, unnamed);
    for (const name of ['a.png', 'b.png']) line.drop(name, png);
    await until('two messages', () => hook.messages.length === 2);
    await first.stop();

    const { env, hold, release } = createHold(line.top, 'tasks');
    const held = hold();
    const second = await line.start([...args, '--regions', '3'], { ...unnamed, env });
    await held;
    const killed = second.stop('SIGKILL');
    release();
    await killed;
    line.drop('meanwhile.png', png);
    const third = await line.start([...args, '--regions', '3'], unnamed);
    line.drop('new.png', png);
    await until('four results', () => segmentedBy(third) === 4);
    await third.stop();
    expect(toldBy(hook)).toEqual(['a.png live', 'b.png live', 'meanwhile.png archive', 'new.png live']);
  });

  test('sends the messages of a retry, as late', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const feed = await line.start(['--webhook', hook.url, '--deadline', '1ms', '--line', 'oranges']);
    for (let index = 0; index < 6; index++) line.drop(`${index}.png`, png);
    await line.ended(6);
    await until('six messages', () => hook.messages.length === 6);
    const expired = hook.messages.splice(0).filter(({ status }) => status === 'expired');
    expect(expired.length).toBeGreaterThan(0);
    expect((await segline(['runs', 'retry', 'line', '--out', line.out])).status).toBe(0);
    await until('the late messages', () => hook.messages.length === expired.length);
    for (const { id } of expired) {
      const message = hook.messages.find((late) => late.id === id);
      expect(message).toMatchObject({ kind: 'late', line: 'oranges', S: expect.any(Number) });
      expect((await feed.ask(`/frames/${String(id)}`)).body).toEqual(message);
    }
  });

  test('sends a new message at once, behind 5,000 that are refused and one that hangs', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    let isHanging = false;
    hook.answer = ({ input }) => {
      isHanging ||= input.endsWith('hangs.png');
      return input.endsWith('hangs.png') ? undefined : input.endsWith('new.png') ? 200 : 400;
    };
    const earlier = await line.start(['--webhook', hook.url]);
    line.drop('refused.png', png);
    const [key] = await until('a message in the inbox', async () => hook.requests.length > 0 && line.inbox());
    // A feed that looked while they are written would count only some until its next round.
    await earlier.stop();
    const owed = JSON.stringify({ version: 1, item: { input: 'refused.png' } });
    for (let index = 0; index < 5000; index++) writeFileSync(join(line.out, key, `../0-${index}.json`), owed);
    const feed = await line.start(['--webhook', hook.url]);
    await until('all to be counted', async () => (await feed.metric('segline_messages_owed')) === 5001);
    line.drop('hangs.png', png);
    await until('the message that hangs', () => isHanging);
    line.drop('new.png', png);
    await until('the new message', () => hook.messages.length === 1);
    expect(hook.requests.length).toBeLessThan(5000);
    const problem = /Keeping the messages for the webhook.*Owed: 500\d/;
    await until('/healthz to say so', async () => problem.test((await feed.ask('/healthz')).body.problems));
    const report = () => globSync('line/producers/feed-*.json', { cwd: line.out, absolute: true }).map(readJson)[0];
    await until("the page's report to say so", () => problem.test(report()?.feed.undelivered));
  });

  test.skipIf(!mosquittoProgram())('keeps the messages of a topic that the broker denies', async (context) => {
    const line = createLine(context);
    const acl = join(line.top, 'acl');
    writeFileSync(acl, 'topic readwrite elsewhere/#\n');
    const broker = await startMosquitto(acl);
    context.onTestFinished(() => broker.stop());
    const feed = await line.start(['--mqtt', broker.url]);
    line.drop('a.png', png);
    const problem = /refused the topic segline\/default\/frames.*Not authorized/;
    await feed.says(problem);
    expect(await line.inbox()).toHaveLength(1);
    writeFileSync(acl, 'topic readwrite segline/#\n');
    await broker.stop();
    await broker.start();
    await subscribe(broker, context);
    await until('an empty inbox', async () => (await line.inbox()).length === 0);
  });

  test.skipIf(!mosquittoProgram())('keeps the messages that no sorter would get', async (context) => {
    const [line, broker] = [createLine(context), await startMosquitto()];
    context.onTestFinished(() => broker.stop());
    const feed = await line.start(['--mqtt', broker.url]);
    line.drop('a.png', png);
    const problem = /nobody subscribes to the topic segline\/default\/frames\. Owed: 1/;
    await until('/healthz to say so', async () => problem.test((await feed.ask('/healthz')).body.problems));
    expect(await feed.metric('segline_messages_owed')).toBe(1);
    const sorter = await subscribe(broker, context);
    await until('the message', async () => sorter.messages.length > 0 && (await line.inbox()).length === 0);

    // The broker keeps a message for a session that outlives its sorter.
    await sorter.client.endAsync();
    line.drop('b.png', png);
    await line.ended(2);
    await until('an empty inbox', async () => (await line.inbox()).length === 0);
    const restarted = await subscribe(broker, context);
    await until('the kept message', () => toldBy(restarted).includes('b.png live'));
    expect((await feed.ask('/healthz')).code).toBe(200);
  });

  test('with --stay-paused, waits through a restart until its run is resumed', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const runs = (verb) => segline(['runs', verb, 'line', '--out', line.out]);
    const args = ['--stay-paused', '--webhook', hook.url, '--settle', '50ms', '--concurrency', '1'];
    const first = await line.start(args);
    await runs('pause');
    expect((await first.ended).status).toBe(0);
    line.drop('a.png', png);
    const second = startSegline(['feed', line.folder, '--out', line.out, '--run', 'line', '--port', '0', ...args]);
    context.onTestFinished(() => second.stop('SIGKILL'));
    await second.says(/is paused, so the feed waits/);
    expect([readJson(join(line.out, 'line/run.json')).state, hook.messages]).toEqual(['paused', []]);
    await runs('resume');
    await until('its message', () => hook.messages.length > 0);
  });

  test('gives each line an unnamed run of its own, and goes on in one that exists', async (context) => {
    const line = createLine(context);
    writeFiles(line.folder, { 'a.png': png });
    await segline(['run', line.folder, '--out', line.out]);
    const [archive] = readdirSync(line.out);
    const runOf = async (name) => {
      const feed = await line.start(['--line', name], unnamed);
      await feed.stop();
      return feed.run;
    };
    const [left, right] = await Promise.all([runOf('left'), runOf('right')]);
    expect(new Set([archive, left, right]).size).toBe(3);
    // As an earlier version named it, and left it.
    renameSync(join(line.out, left), join(line.out, 'inspection-0123abcd'));
    rmSync(join(line.out, 'inspection-0123abcd/lines'), { recursive: true });
    expect(await runOf('left')).toBe('inspection-0123abcd');
    expect(await runOf('right')).toBe(right);
  });

  test('rebuilds a record that lost a chunk or all, and redoes no frame that was pruned', async (context) => {
    const [line, hook] = [createLine(context), await startWebhook()];
    const args = ['--webhook', hook.url, '--settle', '50ms'];
    const first = await line.start(args);
    for (let count = 1; count <= 4; count++) {
      line.drop(`${count}.png`, png);
      await until('its message', () => hook.messages.length === count);
    }
    await first.stop();
    rmSync(join(line.folder, '1.png'));
    const record = join(line.out, 'line/record');
    const chunks = globSync('**/*.jsonl', { cwd: record, absolute: true }).sort();
    for (const lost of [chunks[0], record]) {
      rmSync(lost, { recursive: true });
      const feed = await line.start(args);
      await feed.caughtUp();
      await feed.stop();
      expect((await line.entries()).map(({ outcome }) => outcome?.width)).toEqual([32, 32, 32, 32]);
    }

    await segline(['runs', 'prune', 'line', '--out', line.out, '--older-than', '0', '--whole-frames']);
    const last = await line.start(args);
    await last.caughtUp();
    const { id, S } = hook.messages[1];
    expect(await last.post({ path: '2.png', wait: true })).toMatchObject({ code: 200, body: { id, S } });
    await last.stop();
    expect([hook.messages.length, globSync('**/result.json', { cwd: line.out })]).toEqual([4, []]);
  });
});
