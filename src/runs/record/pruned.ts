// pruned.json: which of a run's frames have lost their own files, and stand by the record alone.
import type { Outcome } from '../../shared/contracts/result.ts';
import { getJson, jsonType } from '../../shared/storage/stores/store.ts';
import type { Run } from './run-file.ts';

const prunedVersion = 1;

/** Times are milliseconds since 1970. */
export interface Pruned {
  /** Frames that finished before this are pruned. */
  before: number;
  /** Every frame that was received before this has been removed, so the next prune starts here. */
  keptSince: number;
}

const keyOf = ({ name }: Run) => `${name}/pruned.json`;

export async function readPruned(run: Run): Promise<Pruned> {
  const file = await getJson<Record<keyof Pruned, string> & { version: number }>(run.store, keyOf(run));
  if (!file) return { before: 0, keptSince: 0 };
  if (file.version === prunedVersion) return { before: Date.parse(file.before), keptSince: Date.parse(file.keptSince) };
  const found = `${run.store.addressOf(keyOf(run))} is of version ${file.version}`;
  throw new RangeError(`${found}, and this segline reads version ${prunedVersion}.`);
}

export function savePruned(run: Run, { before, keptSince }: Pruned): Promise<void> {
  const file = { version: prunedVersion, before: new Date(before), keptSince: new Date(keptSince) };
  return run.store.put(keyOf(run), `${JSON.stringify(file)}\n`, jsonType);
}

/** 0 for a run whose frames were never pruned. */
export const prunedBefore = async (run: Run) => (await readPruned(run)).before;

export const isPruned = (outcome: Outcome | undefined, before: number) =>
  outcome !== undefined && before > 0 && Date.parse(outcome.finishedAt) < before;
