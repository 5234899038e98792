// Which frames `runs retry` hands to the producer.
import type { Entry, RunIndex } from '../runs/run-index.ts';
import { createFrame, type Frame, frameKey } from '../shared/frame.ts';
import { failureFile, hasResult, publishFailure } from '../shared/result.ts';
import { sourceOf } from '../shared/sources/open.ts';
import { superseded } from '../shared/sources/source.ts';
import { inBatches } from '../shared/streams.ts';
import { Lister, type ListOptions } from './list-frames.ts';
import type { Batch } from './produce.ts';

const batchSize = 64;

/** The same bands, since a glob may have chosen them. */
async function stackAsItIsNow({ input, name, tags, files, white, dark }: Frame): Promise<Frame> {
  const source = await sourceOf(input);
  const now = (earlier: Frame['files']) =>
    Promise.all(earlier.map(async ({ address }) => ({ address, version: await source.versionOf(address) })));
  const references = { white: white && (await now(white)), dark: dark && (await now(dark)) };
  return createFrame({ input, name, files: await now(files), ...references, tags });
}

/** The frames that stand where this one stood, if its input was mended or replaced. */
async function successorsOf(frame: Frame, lister: Lister): Promise<Frame[]> {
  const found: Frame[] = [];
  if (frame.files[0]?.address !== frame.input) found.push(await stackAsItIsNow(frame));
  else for await (const frames of lister.named([{ ...frame, address: frame.input }])) found.push(...frames);
  if (found.some(({ id }) => id === frame.id)) return [];
  return found.filter(({ files }) => files.every(({ version }) => version !== ''));
}

/** Each frame that has an outcome but no result: again where its input is the same, else the input as it is now. */
export async function* batchesToRetry(index: RunIndex, options: ListOptions): AsyncGenerator<Batch> {
  const { store, name, inputs } = index.run;
  const [files, stacks] = [false, true].map((stack) => new Lister({ paths: [], workingFolder: '', stack }, options));

  async function reopen({ frame, listing = '', outcome }: Entry): Promise<Frame[]> {
    const successors = await successorsOf(frame, (inputs[listing]?.stack ? stacks : files) as Lister);
    const unlisted = successors.filter(({ id }) => !index.entries.has(id));
    if (outcome?.status === 'superseded') return unlisted;
    // The producer goes by the frame's own files, so this alone makes it pending again, or superseded.
    if (successors.length === 0) await store.delete(frameKey(name, frame, failureFile));
    else {
      await publishFailure(store, name, frame, superseded(frame.input));
      index.apply({ reopened: frame.id });
    }
    return [frame, ...unlisted];
  }

  const unsegmented = [...index.entries.values()].filter(({ outcome }) => outcome && !hasResult(outcome));
  for (const batch of inBatches(unsegmented, batchSize))
    yield { frames: (await Promise.all(batch.map(reopen))).flat() };
}
