// Which frames each command hands to the producer.
import type { Listing, Run } from '../../runs/record/run-file.ts';
import type { Entry, RunIndex } from '../../runs/record/run-index.ts';
import { codeOf, FrameError, outageCode, UsageError } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { inBatches } from '../in-batches.ts';
import { Lister, type ListOptions } from './list-frames.ts';
import type { Batch } from './produce.ts';

type BatchOptions = ListOptions & { outages: Outages };

const batchSize = 500;

/** What is never a run's input: the folders of its own pictures, and the images of its recipe. */
export const notFramesOf = ({ store, name, attached }: Pick<Run, 'store' | 'name' | 'attached'>) =>
  new Set([store.address, store.addressOf(name), ...attached]);

function* recorded(entries: Entry[]): Generator<Batch> {
  for (const batch of inBatches(entries, batchSize)) yield { frames: batch.map((entry) => entry.frame) };
}

/** After an outage it lists from the start again, and the producer drops the frames that it has. */
async function* throughOutages(inputs: Listing, { outages, ...options }: BatchOptions): AsyncGenerator<Frame[]> {
  let [passedOver, reported] = [0, 0];
  const onPassedOver = (kind: string) => {
    if (++passedOver <= reported) return;
    reported++;
    options.onPassedOver?.(kind);
  };
  async function* start() {
    for await (const frames of new Lister(inputs, { ...options, onPassedOver }).frames()) {
      // A file that is missing may only show that all of the inputs went away during the listing.
      const isMissing = !inputs.list && frames.some((frame) => filesOf(frame).some(({ version }) => !version));
      const obstacle = isMissing && (await new Lister(inputs, options).obstacle());
      if (obstacle) throw new FrameError(outageCode, obstacle);
      yield frames;
    }
  }
  let frames = start();
  const next = () =>
    frames.next().catch((error: unknown) => {
      if (codeOf(error) !== outageCode || inputs.list === '-') return { error };
      [frames, passedOver] = [start(), 0];
      throw error;
    });
  for (;;) {
    const step = await outages.waitOut("the inputs' store", next, { isLong: true });
    if ('error' in step) throw step.error;
    if (step.done) return;
    yield step.value;
  }
}

async function* listed(listing: string, inputs: Listing, options: BatchOptions): AsyncGenerator<Batch> {
  const end = { frames: [], listing, endsListing: true };
  try {
    for await (const frames of throughOutages(inputs, options)) yield { frames, listing };
  } catch (error) {
    // Inputs that were refused are nothing to resume.
    if (error instanceof UsageError) yield end;
    throw error;
  }
  // Standard input may hold something else altogether each time.
  yield { ...end, isWhole: inputs.list !== '-' };
}

/** What these inputs hold now, then what they held before and has no outcome: that has changed or gone. */
export async function* batchesToRun(index: RunIndex, listing: string, options: BatchOptions): AsyncGenerator<Batch> {
  const inputs = index.run.inputs[listing] as Listing;
  yield* listed(listing, inputs, options);
  // Standard input may have held something else altogether.
  if (inputs.list === '-') return;
  yield* recorded([...index.entries.values()].filter((entry) => entry.listing === listing && !entry.outcome));
}

/** All that the record holds, then the rest of any listing that was cut short. */
export async function* batchesToResume(
  index: RunIndex,
  options: BatchOptions,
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
