import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listRuns, openRun } from '../../../src/runs/record/run-file.ts';
import { openStore } from '../../../src/shared/storage/stores/open.ts';
import { folderWith } from '../../support/archive.ts';
import { recipe } from '../../support/monitor.ts';

/** No folder is closed to root. */
async function unprivileged(step) {
  if (process.geteuid() !== 0) return step();
  process.seteuid(65_534);
  return step().finally(() => process.seteuid(0));
}

test.skipIf(!process.geteuid)("a disk's own closed folder is no run, but a closed run is reported", async () => {
  const top = folderWith();
  chmodSync(top, 0o755);
  const store = await openStore(top);
  await openRun(store, 'night', recipe);
  const names = () => unprivileged(async () => (await listRuns(store)).map(({ name }) => name));
  mkdirSync(join(top, 'lost+found'), { mode: 0o400 });
  expect(await names()).toEqual(['night']);
  mkdirSync(join(top, 'closed'), { mode: 0o400 });
  await expect(names()).rejects.toThrow(/EACCES.*closed/);
});
