// Records that are written chunk by chunk, at any time and of any size, with nothing segmented.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { chunkPrefix } from '../../src/runs/record/record.ts';
import { RecordScan } from '../../src/runs/record/record-scan.ts';
import { createFrame } from '../../src/shared/contracts/frame.ts';

export const iso = (time: number) => new Date(time).toISOString();

export function frameAt(time: number, name: string, tags = {}, version = `${time}`) {
  const input = `/mnt/camera/${name}`;
  return createFrame({ input, name, files: [{ address: input, version }], tags }, iso(time));
}

/** Gives a function that writes one chunk into a run in a folder, and returns its key. */
export function chunkWriter({ store, name }, writerId = '0000abcd') {
  let count = 0;
  return (time: number, lines: object[]) => {
    const key = `${chunkPrefix(name, time)}-${writerId}-${String(count++).padStart(6, '0')}.jsonl`;
    mkdirSync(dirname(store.addressOf(key)), { recursive: true });
    writeFileSync(store.addressOf(key), [{ version: 1 }, ...lines].map((line) => `${JSON.stringify(line)}\n`).join(''));
    return key;
  };
}

export async function scanned(run, options = {}) {
  const entries = [];
  for await (const batch of (await RecordScan.open(run, options)).batches()) entries.push(...batch);
  return entries;
}
