// pruned.json: which of a run's frames have lost their own files, and stand by the record alone.
import pMap from 'p-map';
import type { Outcome } from '../../shared/contracts/result.ts';
import { getJson, jsonType } from '../../shared/storage/stores/store.ts';
import { type FrameFolder, frameFolders, framesAtOnce, readEnding } from './own-files.ts';
import { lateChunkMs } from './record.ts';
import type { Run } from './run-file.ts';

const prunedVersion = 1;

/** Times are milliseconds since 1970. */
export interface Pruned {
  /** Frames that finished before this are pruned. It is taken from the last of them, since a prune's clock may be wrong. */
  before: number;
  /** Every frame that was received before this has been removed, so the next prune starts here. */
  keptSince: number;
  /** Where `before` was set back: what it was. A frame that finished before this and has no files was pruned too. */
  formerly?: number;
}

const keyOf = ({ name }: Run) => `${name}/pruned.json`;

/** A time in the future would take in frames that no prune has seen, so it is set back to the oldest that has files. */
async function withoutFuture(run: Run, pruned: Pruned): Promise<Pruned> {
  if (pruned.before <= Date.now() + lateChunkMs) return pruned;
  let { before } = pruned;
  async function look(folder: FrameFolder): Promise<void> {
    const ending = await readEnding(run, folder);
    if (ending) before = Math.min(before, Date.parse(ending.outcome.finishedAt));
  }
  await pMap(frameFolders(run), look, { concurrency: framesAtOnce });
  const mended = { before, keptSince: 0, formerly: Math.max(pruned.before, pruned.formerly ?? 0) };
  // One who may only read the store works it out each time.
  if (before < pruned.before) await savePruned(run, mended).catch(() => {});
  return mended;
}

export async function readPruned(run: Run): Promise<Pruned> {
  const file = await getJson<Record<keyof Pruned, string> & { version: number }>(run.store, keyOf(run));
  if (!file) return { before: 0, keptSince: 0 };
  if (file.version !== prunedVersion) {
    const found = `${run.store.addressOf(keyOf(run))} is of version ${file.version}`;
    throw new RangeError(`${found}, and this segline reads version ${prunedVersion}.`);
  }
  const formerly = file.formerly ? Date.parse(file.formerly) : undefined;
  return withoutFuture(run, { before: Date.parse(file.before), keptSince: Date.parse(file.keptSince), formerly });
}

export function savePruned(run: Run, { before, keptSince, formerly }: Pruned): Promise<void> {
  const file = {
    version: prunedVersion,
    before: new Date(before),
    keptSince: new Date(keptSince),
    formerly: formerly && new Date(formerly),
  };
  return run.store.put(keyOf(run), `${JSON.stringify(file)}\n`, jsonType);
}

/** 0 for a run whose frames were never pruned. */
export const prunedBefore = async (run: Run) => (await readPruned(run)).before;

/** The same, for frames whose files are known to be missing. */
export async function missingBefore(run: Run): Promise<number> {
  const { before, formerly = 0 } = await readPruned(run);
  return Math.max(before, formerly);
}

export const isPruned = (outcome: Outcome | undefined, before: number) =>
  outcome !== undefined && before > 0 && Date.parse(outcome.finishedAt) < before;
