// Removes old frames' pictures, or the whole frames.
import { posix } from 'node:path';
import pMap from 'p-map';
import { frameKey, postedKey } from '../../shared/contracts/frame.ts';
import { failureFile, isFileless, type Result, resultFile } from '../../shared/contracts/result.ts';
import { getJson } from '../../shared/storage/stores/store.ts';
import { droppedFile } from './dropped.ts';
import { type FrameFolder, frameFolders, framesAtOnce } from './own-files.ts';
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

// A frame can reach the record well after it was received, as in an outage.
const unrecordedMs = 3_600_000;

const isPicture = (file: string) => ![resultFile, failureFile, droppedFile].includes(file);

/** Of each frame that was finished before a time, in milliseconds since 1970, only the JSON of its outcome stays. */
export async function pruneRun(run: Run, cutOff: number, isDryRun = false): Promise<PruneCounts> {
  const { store } = run;
  const counts = { frames: 0, files: 0, kept: 0 };
  async function prune({ folder, files }: FrameFolder): Promise<void> {
    const pictures = files.filter(isPicture);
    if (pictures.length === 0) return;
    // Pictures with no result are those of a frame that is being published.
    const result = await getJson<Result>(store, folder + resultFile);
    const isOld = result && Date.parse(result.finishedAt) < cutOff;
    counts[isOld ? 'frames' : 'kept']++;
    if (!isOld) return;
    if (!isDryRun) await Promise.all(pictures.map((file) => store.delete(folder + file)));
    counts.files += pictures.length;
  }

  if (!isDryRun) await store.sweep(run.name);
  await pMap(frameFolders(run), prune, { concurrency: framesAtOnce });
  return counts;
}

/** Gives how many files the frame had. */
async function removeFrame(
  { store, name }: Run,
  { frame, isLive, outcome }: Entry,
  isDryRun: boolean,
): Promise<number> {
  if (isFileless(outcome)) return 0;
  const folder = frameKey(name, frame, '').slice(0, -1);
  const keys: string[] = [];
  for await (const key of store.list(folder)) keys.push(key);
  const posted = postedKey(name, frame);
  if (!isDryRun) {
    const feedsOwn = isLive === undefined ? [] : [endedKey(name, frame.id), ...(posted ? [posted] : [])];
    await Promise.all([...keys, ...feedsOwn].map((key) => store.delete(key)));
    await store.removeEmptyFolder(folder);
    if (posted) await store.removeEmptyFolder(posix.dirname(posted));
  }
  return keys.length + Number(keys.length > 0 && posted !== undefined);
}

/**
 * Of each frame that was finished before a time, only its lines in the record stay, and the record is packed.
 * Safe to kill and to repeat. A frame whose outcome is not in the record is kept.
 */
export async function pruneWholeFrames(run: Run, cutOff: number, isDryRun = false) {
  const pruned = await readPruned(run);
  if (!isDryRun) await run.store.sweep(run.name);
  const counts = { frames: 0, files: 0, kept: 0, packed: isDryRun ? 0 : await packRecord(run) };
  const scan = await RecordScan.open(run, { since: pruned.keptSince, allVersions: true, recordOnly: true });
  let oldestKept = Number.POSITIVE_INFINITY;
  async function remove(entry: Entry): Promise<void> {
    const files = await removeFrame(run, entry, isDryRun);
    counts.files += files;
    if (files > 0) counts.frames++;
  }
  for await (const batch of scan.batches()) {
    const old: Entry[] = [];
    for (const entry of batch) {
      const { frame, outcome, isReplaced } = entry;
      if (outcome && isPruned(outcome, cutOff)) {
        old.push(entry);
        pruned.before = Math.max(pruned.before, Date.parse(outcome.finishedAt) + 1);
      } else if (outcome || !isReplaced) {
        if (!isPruned(outcome, pruned.before)) counts.kept++;
        oldestKept = Math.min(oldestKept, Date.parse(frame.receivedAt));
      }
    }
    // Written first, so that no producer takes a removed frame for one that is still to do.
    if (old.length > 0 && !isDryRun) await savePruned(run, pruned);
    await pMap(old, remove, { concurrency: framesAtOnce });
  }
  const keptSince = Math.max(0, Math.min(oldestKept, pruned.before - unrecordedMs));
  if (!isDryRun) await savePruned(run, { ...pruned, keptSince });
  return counts;
}
