import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { jsonFolder } from '../../../src/producer/feed/files.ts';
import { messageFor } from '../../../src/producer/feed/message.ts';
import { Outbox } from '../../../src/producer/feed/outbox.ts';
import { mqttReceiver, webhookReceiver } from '../../../src/producer/feed/receivers.ts';
import { frameKey } from '../../../src/shared/contracts/frame.ts';
import { summariseResult } from '../../../src/shared/contracts/result-files.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith } from '../../support/archive.ts';
import { startWebhook } from '../../support/feed.ts';
import { until } from '../../support/until.ts';

const newRun = async () => ({ store: await openStore(folderWith()), name: 'line' });

test('a refused message is a problem until it is delivered, and one with no kind goes as late', async (context) => {
  const [hook, files] = [await startWebhook(), jsonFolder(await newRun(), 'owed')];
  await files.put('old', { id: 'old' });
  hook.answer = () => 400;
  const outbox = new Outbox(await webhookReceiver(hook.url), files, { info() {}, warn() {} });
  context.onTestFinished(() => outbox.close());
  expect(await until('a problem', () => outbox.problem)).toMatch(/it answered 400\. Owed: 1\./);
  hook.answer = () => 200;
  await until('no problem', () => !outbox.problem);
  expect([hook.messages, outbox.owed, await files.ids()]).toEqual([[{ id: 'old', kind: 'late' }], 0, []]);
});

test('what others add to the outbox or give up is counted while a long round goes on', async (context) => {
  const [hook, files] = [await startWebhook(), jsonFolder(await newRun(), 'owed')];
  const keys = Array.from({ length: 400 }, (_, at) => `old-${at}`);
  await Promise.all(keys.map((id) => files.put(id, { id })));
  // Each of the rest hangs until its time is up, so this round would take minutes.
  hook.answer = ({ id }) => (id === 'old-0' ? 400 : undefined);
  const outbox = new Outbox(await webhookReceiver(hook.url), files, { info() {}, warn() {} });
  context.onTestFinished(() => outbox.close());
  expect(await until('a problem', () => outbox.problem)).toMatch(/Owed: 400\./);
  await files.put('retried', { id: 'retried' });
  await until('one more', () => outbox.problem.endsWith('Owed: 401.'));
  await Promise.all([...keys, 'retried'].map(files.delete));
  await until('none', () => outbox.owed === 0);
  expect(outbox.problem).toBeUndefined();
});

test("a webhook's password may hold a bare per cent sign", async () => {
  const hook = await startWebhook();
  await (await webhookReceiver(hook.url.replace('//', '//sorter:100%p%40ss@'))).send({ id: 'a' });
  expect(hook.requests[0].headers.authorization).toBe(`Basic ${btoa('sorter:100%p@ss')}`);
});

test('a webhook may have a port that browsers refuse', async () => {
  const hook = await startWebhook(10_080).catch(() => startWebhook(6566));
  await (await webhookReceiver(hook.url)).send({ id: 'a' });
  expect(hook.messages).toEqual([{ id: 'a' }]);
});

test('a broker that refuses MQTT 5 is asked for 3.1.1', async (context) => {
  const levels = [];
  const broker = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (connect) => {
        const level = connect[connect.indexOf('MQTT') + 4];
        levels.push(level);
        socket.write(Buffer.of(0x20, 2, 0, level === 4 ? 0 : 1));
      }),
  );
  await once(broker.listen(0, '127.0.0.1').unref(), 'listening');
  const receiver = await mqttReceiver(`mqtt://127.0.0.1:${broker.address().port}`, 'frames');
  context.onTestFinished(() => receiver.close());
  await until('a second attempt', () => levels.length > 1);
  expect(levels).toEqual([5, 4]);
});

test("a message carries a model's verdict and each object", async () => {
  const [run, frame] = [await newRun(), { id: 'f1', name: 'a.png' }];
  const object = {
    number: 1,
    verdict: 'reject',
    score: 2.5,
    grade: 'reject',
    box: { x: 1, y: 2, width: 3, height: 4 },
  };
  const judgement = { verdict: 'reject', score: 2.5, classShares: { mould: 0.1 } };
  const result = {
    status: 'accepted',
    salientCount: 0,
    regions: [],
    ...judgement,
    objects: [{ ...object, mean: [1] }],
  };
  await run.store.put(frameKey(run.name, frame, 'result.json'), JSON.stringify(result));
  const message = await messageFor({ run, line: 'a' }, { frame, kind: 'live', outcome: summariseResult(result) });
  expect(message).toMatchObject(judgement);
  expect(message.objects).toEqual([object]);
});
