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

const addressesOf = ({ files }: Frame) => files.map(({ address }) => address);
const isThere = ({ version }: InputFile) => version !== '';

/** A feed's frame may have a digest, or references that the run keeps, so listing its input anew gives another id. */
async function isUnchanged({ frame, outcome }: Entry): Promise<boolean> {
  const source = await sourceOf(frame.input);
  // A frame may have failed for its reference, and then it is to have the renewed one.
  const usesCopies = outcome?.status !== 'failed';
  const isSame = async ({ address, version, sha256 }: InputFile) =>
    (usesCopies && sha256 !== undefined) || (await source.versionOf(address)) === sizeAndTime(version);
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
  const unfinished = new Set(index.unfinishedListings().map(([listing]) => listing));
  const feedOf = await readFeeds(index.run);

  /** The frames that stand where this one stood. */
  async function framesNow(entry: Entry): Promise<Frame[]> {
    const { frame, listing } = entry;
    if (isStack(frame)) return [await sameBandsNow(entry)];
    const lister = (listing && inputs[listing]?.stack ? stacks : files) as Lister;
    const found: Frame[] = [];
    for await (const frames of lister.named([{ ...frame, address: frame.input }])) found.push(...frames);
    return found;
  }

  /** The same for a feed's frame. Nothing where only the feed can tell that its capture is whole now. */
  async function fedFramesNow(entry: Entry, stackSize?: number): Promise<Frame[] | undefined> {
    const { frame, outcome } = entry;
    if (outcome?.status === 'superseded') return undefined;
    if (frame.posted) return [frame];
    const isMisfit = (stack: Frame) => wrongStackSize(stack.input, addressesOf(stack), stackSize);
    if (isStack(frame) && (isMisfit(frame) || (!frame.fault && errorOf(outcome)?.code === 'mismatch'))) {
      const stack = await frameOfStack(frame, (file) => !options.excluded.has(childOf(frame.input, file)));
      return stack && !isMisfit(stack) ? [stack] : undefined;
    }
    if (frame.fault) return undefined;
    return (await isUnchanged(entry)) ? [frame] : framesNow(entry);
  }

  async function reopen(entry: Entry): Promise<Frame[]> {
    const { frame, outcome } = entry;
    const feed = entry.listing === undefined ? feedOf(frame) : undefined;
    const found = await (feed ? fedFramesNow(entry, feed.stackSize) : framesNow(entry));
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
      yield { frames: frames.flat(), listing, endsListing: listing !== undefined && !unfinished.has(listing) };
    }
  }
}
