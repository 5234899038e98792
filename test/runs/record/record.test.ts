import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordWriter } from '../../../src/runs/record/record-writer.ts';
import { RunIndex, readRun } from '../../../src/runs/record/run-index.ts';
import { createFrame } from '../../../src/shared/contracts/frame.ts';
import { statuses } from '../../../src/shared/contracts/result.ts';
import { publishFailure } from '../../../src/shared/contracts/result-files.ts';
import { Outages } from '../../../src/shared/service/outage.ts';
import { FolderStore } from '../../../src/shared/storage/stores/folder.ts';
import { folderWith } from '../../support/archive.ts';

const newRun = () => ({ name: 'run', inputs: {}, store: new FolderStore(folderWith()) });
const frames = [0, 1, 2].map((index) => createFrame({ input: `/${index}`, name: `${index}`, files: [], tags: {} }));
const writerFor = (run) => new RecordWriter(run, new Outages(console));

test('counts add up to what was listed, whatever the order of the lines', () => {
  const frame = fc.constantFrom(...frames);
  const line = fc.oneof(
    frame.map((listed) => ({ listed })),
    frame.map(({ id }) => ({ reopened: id })),
    fc.tuple(frame, fc.constantFrom(...statuses)).map(([{ id }, status]) => ({ outcome: { id, status } })),
  );
  const holds = (lines) => {
    const index = new RunIndex({ name: 'run' });
    for (const each of lines) index.apply(each);
    const found = [...index.entries.values()].map(({ outcome }) => outcome?.status ?? 'pending');
    const { listed, ...counts } = index.counts;
    expect(listed).toBe(new Set(lines.flatMap((each) => each.listed ?? [])).size);
    for (const [status, count] of Object.entries(counts))
      expect(count).toBe(found.filter((each) => each === status).length);
  };
  fc.assert(fc.property(fc.array(line, { maxLength: 30 }), holds));
});

test('a result outranks a failure, and two writers double nothing', async () => {
  const run = newRun();
  const index = await RunIndex.read(run);
  const changed = [];
  for (const status of ['failed', 'accepted', 'failed']) {
    const writer = writerFor(run);
    writer.append({ listed: frames[0] }, 1000);
    writer.append({ outcome: { id: frames[0].id, status } }, 1000);
    await writer.flush();
    await index.refresh();
  }
  await index.refresh((entry) => changed.push(entry));
  expect(changed).toEqual([]);
  for (const { counts } of [index, await RunIndex.read(run)])
    expect(counts).toMatchObject({ listed: 1, accepted: 1, failed: 0 });
});

test("outcomes that no producer wrote down are found in the frames' own files", async () => {
  const run = newRun();
  const writer = writerFor(run);
  for (const listed of frames) writer.append({ listed }, 1000);
  await writer.flush();
  await publishFailure(run.store, run.name, frames[1], { code: 'corrupt', message: '' });
  expect((await readRun(run)).counts).toMatchObject({ listed: 3, pending: 2, failed: 1 });
});

test('a chunk of another version is refused by name', async () => {
  const run = newRun();
  await run.store.put('run/record/2026-01-01T00/00/x.jsonl', '{"version":2}\n');
  await expect(RunIndex.read(run)).rejects.toThrow('x.jsonl is not a record of version 1');
});
