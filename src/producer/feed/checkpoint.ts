// Spares a feed that starts again the reading of weeks of record.
import type { Run } from '../../runs/record/run-file.ts';
import { RunIndex } from '../../runs/record/run-index.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { pathWithin } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { feedIdOf, Shelf } from './files.ts';
import { markOf } from './hot-folder.ts';

interface Checkpoint {
  /** In milliseconds since 1970. Each frame that was listed before has its outcome in the record. */
  since: number;
  /** Of the files that were in the folder and part of a frame. */
  marks: string[];
  /** Files were waiting for their posts. */
  expectsPosts: boolean;
}

// The clock may have been set back meanwhile.
const clockSlackMs = 120_000;

const checkpointsOf = ({ store, name }: Run) => new Shelf<Checkpoint>(store, `${name}/feeds`);

export const saveCheckpoint = (run: Run, folder: string, checkpoint: Checkpoint) =>
  checkpointsOf(run).put(feedIdOf(folder), checkpoint);

/** The marks of the folder's files that were taken before, and its frames that have no outcome yet. */
export async function recall(run: Run, folder: string) {
  const checkpoint = await checkpointsOf(run).get(feedIdOf(folder));
  const index = new RunIndex(run, checkpoint ? checkpoint.since - clockSlackMs : 0);
  const known = new Set(checkpoint?.marks);
  const isOurs = ({ files }: Frame) => pathWithin(folder, files[0]?.address ?? '') !== undefined;
  await index.refresh(({ frame, outcome }) => {
    if (isOurs(frame)) for (const file of filesOf(frame)) known.add(markOf(file));
    // A long record would fill the memory.
    if (outcome) index.entries.delete(frame.id);
  });
  const unfinished = [...index.entries.values()].filter(({ frame }) => isOurs(frame));
  return { known, unfinished, expectsPosts: checkpoint?.expectsPosts };
}
