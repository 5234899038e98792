import { globSync } from 'tinyglobby';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RecordWriter } from '../../src/runs/record/record-writer.ts';
import { openRun } from '../../src/runs/record/run-file.ts';
import { RunIndex } from '../../src/runs/record/run-index.ts';
import { Outages } from '../../src/shared/service/outage.ts';
import { FolderStore } from '../../src/shared/storage/stores/folder.ts';
import { folderWith } from '../support/archive.ts';
import { recipe } from '../support/monitor.ts';
import { frameAt, iso, scanned } from '../support/records.ts';

test('lines that come while a slow store writes share the next chunk, and an earlier line does not wait for it', async () => {
  const [chunks, finishes] = [[], []];
  const put = (_key, chunk) => new Promise((finish) => chunks.push(`${chunk}`) && finishes.push(finish));
  const writer = new RecordWriter({ name: 'run', store: { put } }, new Outages(console));
  const first = writer.append({ reopened: 'first' }, 60_000);
  const flushes = [writer.flush()];
  for (let index = 0; index < 50; index++) {
    writer.append({ reopened: `${index}` }, 60_000);
    flushes.push(writer.flush());
  }
  finishes[0]();
  await writer.flush(first);
  await expect.poll(() => finishes.length).toBe(2);
  finishes[1]();
  await Promise.all(flushes);
  expect(chunks.map((chunk) => chunk.trimEnd().split('\n').length - 1)).toEqual([1, 50]);
});

test('two writers of fileless frames pack as they go, and a reader beside them sees each line once', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'performance'], now: Date.parse('2026-03-01T08:59:40Z') });
  onTestFinished(() => void vi.useRealTimers());
  const run = await openRun(new FolderStore(folderWith()), 'line', recipe, { feeds: ['/mnt/camera'] });
  const writers = [0, 1].map(() => new RecordWriter(run, new Outages(console)));
  const files = () => globSync('**', { cwd: run.store.addressOf('line/record') });
  const [index, ids, seen] = [new RunIndex(run), [], []];
  const follow = () => index.refresh(({ frame, outcome }) => outcome && seen.push(frame.id));
  for (let count = 0; count < 300; count++) {
    vi.advanceTimersByTime(100);
    const [listed, writer] = [frameAt(Date.now(), `${count}.png`), writers[count % 2]];
    ids.push(listed.id);
    writer.append({ listed, isLive: true }, 1000);
    writer.append(
      { outcome: { id: listed.id, status: 'accepted', finishedAt: iso(Date.now()), isFileless: true } },
      1000,
    );
    await Promise.all([writer.flush(), count % 7 === 0 && follow()]);
  }
  await expect.poll(() => files().length).toBeLessThan(200);
  await Promise.all(writers.map((writer) => writer.close()));
  await follow();
  expect(files().length).toBeLessThanOrEqual(300 / 20);
  expect(seen.toSorted()).toEqual(ids.toSorted());
  expect((await scanned(run)).map(({ frame }) => frame.id)).toEqual(ids);
});
