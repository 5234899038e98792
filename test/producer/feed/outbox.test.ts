import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { Shelf } from '../../../src/producer/feed/files.ts';
import { Outbox } from '../../../src/producer/feed/outbox.ts';
import { webhookReceiver } from '../../../src/producer/feed/receivers.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith } from '../../support/archive.ts';
import { startWebhook } from '../../support/feed.ts';

// A rest between attempts ends only if it is cut short.
vi.mock('node:timers/promises', () => ({
  setTimeout: async (_ms, _value, { signal }) => signal.aborted || once(signal, 'abort'),
}));

const messageOf = (id) => ({ id, receivedAt: '2027-01-02T00:00:00Z' });

test('a new message does not wait for the next attempt at a refused one', async () => {
  const hook = await startWebhook();
  hook.answer = ({ id }) => (id === 'refused' ? 400 : 200);
  const log = { info() {}, warn: vi.fn() };
  const outbox = new Outbox(webhookReceiver(hook.url), new Shelf(await openStore(folderWith()), 'owed'), log);
  await outbox.owe(messageOf('refused'));
  await vi.waitUntil(() => log.warn.mock.calls.length > 0, 20_000);
  await outbox.owe(messageOf('new'));
  await vi.waitUntil(() => outbox.owed === 1, 20_000);
  expect(hook.messages).toEqual([messageOf('new')]);
});

test("a webhook's password may hold a bare per cent sign", async () => {
  const hook = await startWebhook();
  await webhookReceiver(hook.url.replace('//', '//sorter:100%p%40ss@')).send(messageOf('a'));
  expect(hook.requests[0].headers.authorization).toBe(`Basic ${btoa('sorter:100%p@ss')}`);
});
