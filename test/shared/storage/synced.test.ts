import * as fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FolderStore } from '../../../src/shared/storage/stores/folder.ts';
import { folderWith } from '../../support/archive.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return { ...real, fsync: vi.fn(real.fsync) };
});

test.for(['win32', 'darwin'])('on %s, where O_SYNC will not do, each file is synced', async (value) => {
  const store = new FolderStore(folderWith());
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  vi.mocked(fs.fsync).mockClear();
  await store.put('run/a', 'a');
  await store.createLast('run/frame', [{ name: 'b', bytes: 'b' }], () => ({ name: 'c', bytes: 'c' }));
  expect(fs.fsync).toHaveBeenCalledTimes(3);
  expect(String(await store.get('run/frame/c'))).toBe('c');
});
