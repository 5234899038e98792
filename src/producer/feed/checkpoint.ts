// Spares a feed that starts again the reading of weeks of record.
import type { Run } from '../../runs/record/run-file.ts';
import { type Entry, RunIndex } from '../../runs/record/run-index.ts';
import { isFileless } from '../../shared/contracts/result.ts';
import { pathWithin } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { mostFileless } from './ended.ts';
import { feedFile } from './files.ts';
import { markOf } from './framing.ts';
import type { Known } from './hot-folder.ts';

interface Checkpoint {
  /** In milliseconds since 1970. Each frame that was listed before has its outcome in the record. */
  since: number;
  /** Of the files in the folder that were taken, and of those that failed for want of others. */
  marks: string[];
  failed?: string[];
}

// The clock may have been set back meanwhile.
const clockSlackMs = 120_000;

export const checkpointFile = (run: Run, folder: string) => feedFile<Checkpoint>(run, 'feeds', folder);

/** What became of the files that `isThere`, the feed's frames that have no outcome yet, and its latest that kept no file. */
export async function recall(run: Run, folder: string, isThere: (address: string) => boolean) {
  const { since = 0, marks = [], failed = [] } = (await checkpointFile(run, folder).get()) ?? {};
  const known: Known = new Map();
  for (const mark of marks) known.set(mark, 'taken');
  for (const mark of failed) known.set(mark, 'failed');
  const index = new RunIndex(run, Math.max(0, since - clockSlackMs));
  const isOurs = ({ frame }: Entry) =>
    frame.posted ? frame.posted.folder === folder : pathWithin(folder, frame.files[0]?.address ?? '') !== undefined;
  const fileless: Entry[] = [];
  await index.refresh((entry) => {
    const { frame, outcome } = entry;
    const hasFailed = frame.fault !== undefined;
    for (const file of isOurs(entry) ? (hasFailed ? frame.files : filesOf(frame)) : []) {
      if (isThere(file.address)) known.set(markOf(file), hasFailed ? 'failed' : 'taken');
    }
    if (isFileless(outcome) && isOurs(entry) && fileless.push(entry) === 2 * mostFileless)
      fileless.splice(0, mostFileless);
    // A long record would fill the memory.
    if (outcome) index.entries.delete(frame.id);
  });
  return { known, fileless, unfinished: [...index.entries.values()].filter(isOurs) };
}
