// Which frames `runs retry` hands to the producer.
import type { Entry, RunIndex } from '../../runs/record/run-index.ts';
import { createFrame, type Frame, frameKey, type InputFile, isStack } from '../../shared/contracts/frame.ts';
import { errorOf, failureFile, hasResult } from '../../shared/contracts/result.ts';
import { publishFailure } from '../../shared/contracts/result-files.ts';
import { childOf } from '../../shared/storage/address.ts';
import { filesOf, frameOfStack } from '../../shared/storage/captures.ts';
import { sizeAndTime } from '../../shared/storage/sources/files.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';
import { superseded } from '../../shared/storage/sources/source.ts';
import { wrongStackSize } from '../feed/wholeness.ts';
import { inBatches } from '../in-batches.ts';
import { readFeeds } from './fed-frames.ts';
import { Lister, type ListOptions } from './list-frames.ts';
import type { Batch } from './produce.ts';

const batchSize = 64;

const isWrongSize = ({ input, files }: Frame, size: number) =>
  wrongStackSize(
    input,
    files.map(({ address }) => address),
    size,
  );

const isThere = ({ version }: InputFile) => version !== '';

/** A feed's frame may have a digest, or references that the run keeps, so listing its input anew gives another id. */
async function isUnchanged(frame: Frame): Promise<boolean> {
  const source = await sourceOf(frame.input);
  const isSame = async ({ address, version, sha256 }: InputFile) =>
    sha256 !== undefined || (await source.versionOf(address)) === sizeAndTime(version);
  return (await Promise.all(filesOf(frame).map(isSame))).every(Boolean);
}

/** No band is added, since a glob may have chosen them. One that did not fit may have been moved out, as was advised. */
async function sameBandsNow({ frame, outcome }: Entry): Promise<Frame> {
  const { input, name, tags, white, dark } = frame;
  const source = await sourceOf(input);
  const now = (earlier: InputFile[]) =>
    Promise.all(earlier.map(async ({ address }) => ({ address, version: await source.versionOf(address) })));
  const references = { white: white && (await now(white)), dark: dark && (await now(dark)) };
  const files = await now(frame.files);
  const hadMisfit = errorOf(outcome)?.code === 'mismatch' && files.some(isThere);
  return createFrame({ input, name, files: hadMisfit ? files.filter(isThere) : files, ...references, tags });
}

/** Each frame that has an outcome but no result: again where its input is the same, else the input as it is now. */
export async function* batchesToRetry(index: RunIndex, options: ListOptions): AsyncGenerator<Batch> {
  const { store, name, inputs } = index.run;
  const [files, stacks] = [false, true].map((stack) => new Lister({ paths: [], workingFolder: '', stack }, options));
  const unfinished = new Set<string | undefined>([
    undefined,
    ...index.unfinishedListings().map(([listing]) => listing),
  ]);
  const feedOf = await readFeeds(index.run);

  /** The frames that stand where this one stood. Nothing where only a feed can say that they are whole. */
  async function framesNow(entry: Entry): Promise<Frame[] | undefined> {
    const { frame, listing } = entry;
    const isFed = listing === undefined && feedOf(frame) !== undefined;
    const isMisfit = /^(truncated|mismatch)$/.test(errorOf(entry.outcome)?.code ?? '') && isStack(frame);
    if (isFed && !isMisfit && (frame.fault || (await isUnchanged(frame)))) return frame.fault ? undefined : [frame];
    if (!isStack(frame)) {
      const lister = (listing && inputs[listing]?.stack ? stacks : files) as Lister;
      const found: Frame[] = [];
      for await (const frames of lister.named([{ ...frame, address: frame.input }])) found.push(...frames);
      return found;
    }
    const bands = isFed ? feedOf(frame)?.stackSize : undefined;
    if (!bands) return [await sameBandsNow(entry)];
    // A stack of the right size has a fault that its names do not show.
    if (frame.fault && !isWrongSize(frame, bands)) return undefined;
    const stack = await frameOfStack(frame, (file) => !options.excluded.has(childOf(frame.input, file)));
    return stack && !isWrongSize(stack, bands) ? [stack] : undefined;
  }

  async function reopen(entry: Entry): Promise<Frame[]> {
    const { frame, outcome } = entry;
    const found = await framesNow(entry);
    if (!found) return outcome?.status === 'superseded' ? [] : [frame];
    const isSame = found.some(({ id }) => id === frame.id);
    const successors = isSame ? [] : found.filter((successor) => successor.files.every(isThere));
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

  const isUnsegmented = (entry: Entry) => entry.outcome && !hasResult(entry.outcome) && !index.isPruned(entry);
  for (const batch of inBatches([...index.entries.values()].filter(isUnsegmented), batchSize)) {
    const listings = [...new Set(batch.map(({ listing }) => listing))];
    for (const listing of listings) {
      const frames = await Promise.all(batch.filter((entry) => entry.listing === listing).map(reopen));
      yield { frames: frames.flat(), listing, endsListing: !unfinished.has(listing) };
    }
  }
}
