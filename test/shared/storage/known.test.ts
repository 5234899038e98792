import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openRun } from '../../../src/runs/record/run-file.ts';
import { rememberStore, requireMounted } from '../../../src/shared/storage/stores/known.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith, smallPng } from '../../support/archive.ts';
import { startSegline } from '../../support/cli.ts';
import { renameInto, startFeed, startWebhook } from '../../support/feed.ts';
import { recipe } from '../../support/monitor.ts';
import { until } from '../../support/until.ts';

async function usedStore(address) {
  const store = await openStore(address);
  await requireMounted(store);
  await openRun(store, 'line', recipe);
  await rememberStore(store);
  return store;
}

function unmount(top) {
  renameSync(join(top, 'share'), join(top, 'away'));
  mkdirSync(join(top, 'share'));
}

test.for(['share', 'share/deep/out'])('the store %s is away while its mount point is empty', async (out) => {
  const top = folderWith();
  const store = await usedStore(join(top, out));
  await requireMounted(store);
  unmount(top);
  const error = await requireMounted(store).catch((thrown) => thrown);
  expect(error.code).toBe('outage');
  rmSync(/delete (.+)$/.exec(error.message)[1]);
  await requireMounted(store);
});

test('a store that was deleted from among other files starts afresh', async () => {
  const store = await usedStore(join(folderWith({ 'notes.txt': '' }), 'out'));
  rmSync(store.address, { recursive: true });
  await expect(requireMounted(store)).resolves.toBeUndefined();
});

test.skipIf(!existsSync('/dev/shm'))('a mount point that holds stray files is known by its mount', async () => {
  const [top, mounted] = [folderWith(), mkdtempSync('/dev/shm/segline-')];
  onTestFinished(() => rmSync(mounted, { recursive: true }));
  symlinkSync(mounted, join(top, 'share'));
  const store = await usedStore(join(top, 'share'));
  unmount(top);
  renameInto(join(top, 'share'), 'NOT-MOUNTED', '');
  await expect(requireMounted(store)).rejects.toMatchObject({ code: 'outage' });
});

test('a feed that starts again on an empty mount point waits, and then sends what it owed', async () => {
  const top = folderWith({ 'camera/.keep': '' });
  const [camera, out, hook] = [join(top, 'camera'), join(top, 'share'), await startWebhook()];
  const flags = ['--webhook', hook.url, '--concurrency', '1'];
  hook.answer = () => 503;
  const first = await startFeed(camera, out, flags);
  renameInto(camera, 'a.png', await smallPng());
  await until('a refused message', () => hook.requests.length > 0);
  await first.stop();

  unmount(top);
  hook.answer = () => 200;
  const second = startSegline(['feed', camera, '--out', out, '--run', 'line', '--port', '0', ...flags]);
  await second.says(/Waiting for .*share.*mounted/);
  expect(readdirSync(out)).toEqual([]);
  renameSync(join(top, 'away'), out);
  await until('the owed message', () => hook.messages.length > 0);
  expect(hook.messages).toMatchObject([{ kind: 'live', input: join(camera, 'a.png') }]);
});
