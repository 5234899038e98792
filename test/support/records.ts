// Records that are written chunk by chunk, at any time and of any size, with nothing segmented.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { chunkPrefix } from '../../src/runs/record/record.ts';
import { RecordScan } from '../../src/runs/record/record-scan.ts';
import { createFrame, frameKey } from '../../src/shared/contracts/frame.ts';
import { headingOf, readOutcome } from '../../src/shared/contracts/result-files.ts';

export const iso = (time: number) => new Date(time).toISOString();

export function frameAt(time: number, name: string, tags = {}, version = `${time}`) {
  const input = `/mnt/camera/${name}`;
  return createFrame({ input, name, files: [{ address: input, version }], tags }, iso(time));
}

/** Gives a function that writes one chunk into a run in a folder, and returns its key. A line may be JSON already. */
export function chunkWriter({ store, name }, writerId = '0000abcd') {
  let count = 0;
  return (time: number, lines: (object | string)[]) => {
    const key = `${chunkPrefix(name, time)}-${writerId}-${String(count++).padStart(6, '0')}.jsonl`;
    mkdirSync(dirname(store.addressOf(key)), { recursive: true });
    writeFileSync(
      store.addressOf(key),
      [{ version: 1 }, ...lines].map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join(''),
    );
    return key;
  };
}

export async function scanned(run, options = {}) {
  const entries = [];
  for await (const batch of (await RecordScan.open(run, options)).batches()) entries.push(...batch);
  return entries;
}

/** Stores a result with these findings, or without any a failure, a second after the frame came. Gives its summary. */
export async function publishMade({ store, name }, frame, findings?: object) {
  const heading = { ...headingOf(name, frame), finishedAt: iso(Date.parse(frame.receivedAt) + 1000) };
  const plain = {
    status: 'accepted',
    bands: 2,
    S: 0.5,
    salientCount: 0,
    salientArea: 0,
    labels: 'labels.png',
    regions: [],
  };
  const failure = { status: 'failed', error: { code: 'corrupt', message: `${frame.input} is corrupt.` } };
  const contents = JSON.stringify({ ...heading, ...(findings ? { ...plain, ...findings } : failure) });
  const path = store.addressOf(frameKey(name, frame, findings ? 'result.json' : 'failure.json'));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return readOutcome(store, name, frame);
}
