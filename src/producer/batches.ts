// Which frames each command hands to the producer.
import type { Listing, Run } from '../runs/run-file.ts';
import type { Entry, RunIndex } from '../runs/run-index.ts';
import { inBatches } from '../shared/streams.ts';
import { type ListOptions, listFrames } from './list-frames.ts';
import type { Batch, Producer } from './produce.ts';

const batchSize = 500;

/** The folders in which a run's own pictures lie, which are never its inputs. */
export const ownFolders = ({ store, name }: Pick<Run, 'store' | 'name'>) => [store.address, store.addressOf(name)];

function* recorded(entries: Entry[], listing?: string): Generator<Batch> {
  for (const batch of inBatches(entries, batchSize)) yield { frames: batch.map((entry) => entry.frame), listing };
}

/** What these inputs hold now, then what they held before and is still without an outcome: it has changed or gone. */
export async function* batchesOfListing(
  index: RunIndex,
  producer: Producer,
  [listing, inputs]: [string, Listing],
  options: ListOptions,
): AsyncGenerator<Batch> {
  for await (const frames of listFrames(inputs, options)) yield { frames, listing };
  const isLeft = (entry: Entry) => entry.listing === listing && !entry.outcome && !producer.hasTaken(entry.frame.id);
  yield* recorded([...index.entries.values()].filter(isLeft), listing);
}
