// Removes old frames' pictures, or the whole frames.
import pMap, { pMapIterable } from 'p-map';
import { frameKey, framesFolder } from '../../shared/contracts/frame.ts';
import { failureFile, type Result, resultFile } from '../../shared/contracts/result.ts';
import { getJson } from '../../shared/storage/stores/store.ts';
import { packRecord } from './pack.ts';
import { isPruned, readPruned, savePruned } from './pruned.ts';
import { RecordScan } from './record-scan.ts';
import { endedKey } from './record.ts';
import type { Run } from './run-file.ts';
import type { Entry } from './run-index.ts';

export interface PruneCounts {
  frames: number;
  files: number;
  kept: number;
}

const framesAtOnce = 16;
// A frame can reach the record well after it was received, as in an outage.
const unrecordedMs = 3_600_000;

interface Pictures {
  folder: string;
  keys: string[];
}

async function* picturesByFrame({ store, name }: Run): AsyncGenerator<Pictures> {
  let current: Pictures | undefined;
  for await (const key of store.list(framesFolder(name))) {
    const folder = key.slice(0, key.lastIndexOf('/') + 1);
    if (key === folder + resultFile || key === folder + failureFile) continue;
    if (current?.folder !== folder) {
      if (current) yield current;
      current = { folder, keys: [] };
    }
    current.keys.push(key);
  }
  if (current) yield current;
}

/** Of each frame that was finished before a time, in milliseconds since 1970, only the JSON of its outcome stays. */
export async function pruneRun(run: Run, before: number): Promise<PruneCounts> {
  const { store } = run;
  async function prune({ folder, keys }: Pictures): Promise<number> {
    // Pictures with no result are those of a frame that is being published.
    const result = await getJson<Result>(store, folder + resultFile);
    if (!result || !(Date.parse(result.finishedAt) < before)) return 0;
    await Promise.all(keys.map((key) => store.delete(key)));
    return keys.length;
  }

  await store.sweep(run.name);
  const counts = { frames: 0, files: 0, kept: 0 };
  for await (const files of pMapIterable(picturesByFrame(run), prune, { concurrency: framesAtOnce })) {
    counts[files > 0 ? 'frames' : 'kept']++;
    counts.files += files;
  }
  return counts;
}

/** Gives how many files the frame's folder held. */
async function removeFrame({ store, name }: Run, { frame, isLive }: Entry): Promise<number> {
  const folder = frameKey(name, frame, '').slice(0, -1);
  const keys: string[] = [];
  for await (const key of store.list(folder)) keys.push(key);
  const feedsOwn = isLive === undefined ? [] : [endedKey(name, frame.id)];
  await Promise.all([...keys, ...feedsOwn].map((key) => store.delete(key)));
  await store.removeEmptyFolder(folder);
  return keys.length;
}

/**
 * Of each frame that was finished before a time, only its lines in the record stay, and the record is packed.
 * Safe to kill and to repeat. A frame whose outcome is not in the record is kept.
 */
export async function pruneWholeFrames(run: Run, time: number): Promise<PruneCounts & { packed: number }> {
  const earlier = await readPruned(run);
  const before = Math.max(time, earlier.before);
  await run.store.sweep(run.name);
  const packed = await packRecord(run);
  const scan = await RecordScan.open(run, { since: earlier.keptSince, allVersions: true, recordOnly: true });
  // Written first, so that no producer takes a removed frame for one that is still to do.
  await savePruned(run, { ...earlier, before });

  const counts = { frames: 0, files: 0, kept: 0, packed };
  let keptSince = Math.max(0, before - unrecordedMs);
  async function prune(entry: Entry): Promise<void> {
    if (!isPruned(entry.outcome, before)) {
      counts.kept++;
      keptSince = Math.min(keptSince, Date.parse(entry.frame.receivedAt));
      return;
    }
    const files = await removeFrame(run, entry);
    counts.files += files;
    if (files > 0) counts.frames++;
  }
  for await (const batch of scan.batches()) await pMap(batch, prune, { concurrency: framesAtOnce });
  await savePruned(run, { before, keptSince });
  return counts;
}
