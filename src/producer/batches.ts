// Which frames each command hands to the producer.
import type { Listing, Run } from '../runs/run-file.ts';
import type { Entry, RunIndex } from '../runs/run-index.ts';
import { UsageError } from '../shared/errors.ts';
import { inBatches } from '../shared/streams.ts';
import { Lister, type ListOptions } from './list-frames.ts';
import type { Batch } from './produce.ts';

const batchSize = 500;

/** The folders in which a run's own pictures lie, which are never its inputs. */
export const ownFolders = ({ store, name }: Pick<Run, 'store' | 'name'>) => [store.address, store.addressOf(name)];

function* recorded(entries: Entry[]): Generator<Batch> {
  for (const batch of inBatches(entries, batchSize)) yield { frames: batch.map((entry) => entry.frame) };
}

async function* listed(listing: string, inputs: Listing, options: ListOptions): AsyncGenerator<Batch> {
  const end = { frames: [], listing, endsListing: true };
  try {
    for await (const frames of new Lister(inputs, options).frames()) yield { frames, listing };
  } catch (error) {
    // Inputs that were refused are nothing to resume.
    if (error instanceof UsageError) yield end;
    throw error;
  }
  yield end;
}

/** What these inputs hold now, then what they held before and has no outcome: that has changed or gone. */
export async function* batchesToRun(index: RunIndex, listing: string, options: ListOptions): AsyncGenerator<Batch> {
  const inputs = index.run.inputs[listing] as Listing;
  yield* listed(listing, inputs, options);
  // Standard input may have held something else altogether.
  if (inputs.list === '-') return;
  yield* recorded([...index.entries.values()].filter((entry) => entry.listing === listing && !entry.outcome));
}

/** All that the record holds, then the rest of any listing that was cut short. */
export async function* batchesToResume(
  index: RunIndex,
  options: ListOptions,
  onUnlistable: (reason: string) => void,
): AsyncGenerator<Batch> {
  const { inputs } = index.run;
  const isWanted = ({ listing, outcome }: Entry) => outcome || listing === undefined || listing in inputs;
  yield* recorded([...index.entries.values()].filter(isWanted));
  for (const [listing, given] of index.unfinishedListings()) {
    const obstacle = given.list === '-' ? 'It came from standard input.' : await new Lister(given, options).obstacle();
    if (obstacle) onUnlistable(obstacle);
    else yield* listed(listing, given, options);
  }
}
