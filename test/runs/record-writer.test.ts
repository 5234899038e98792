import { expect, test } from 'vitest';
import { RecordWriter } from '../../src/runs/record/record-writer.ts';
import { Outages } from '../../src/shared/service/outage.ts';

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
