// Runs the pipeline on a frame, in a pool process.
import type { Inspection, Judgement } from '../../grading/types.ts';
import { analyseFrame } from '../../pipeline/analyse.ts';
import { type Attached, type LoadedAttachments, readAttached, readLoaded } from '../../pipeline/attachments.ts';
import { memorySet } from '../../pipeline/memory-files.ts';
import { prepareFrame } from '../../pipeline/prepare.ts';
import { analyseStrips, prepareStrips } from '../../pipeline/strips.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { type EarlyResult, toldMeasures } from '../../shared/contracts/result.ts';
import { detailsOf } from '../../shared/contracts/result-files.ts';
import { attachmentSet, captureFiles } from '../../shared/storage/file-sets.ts';
import { claimMemory, tellEarly } from './serve-tasks.ts';

/** What a frame's picture and labels follow from. Its attachments come with it, or else are its run's copies. */
export type FrameOrder = Pick<Job, 'recipe' | 'frame' | 'keep' | 'awaited'> &
  (Pick<Job, 'store' | 'run'> | { attachments: LoadedAttachments }) & {
    /** Of a posted picture that may not be in the store yet. */
    bytes?: Uint8Array;
  };

// A worker serves several lines in turn, and around a switch a line has frames of two models.
const mostRemembered = 6;
const remembered = new Map<string, Attached>();

async function attachedTo(order: FrameOrder): Promise<Attached> {
  if ('attachments' in order) return readLoaded(order.attachments);
  const { store, run, recipe } = order;
  const key = JSON.stringify(recipe.attachments);
  const attached =
    remembered.get(key) ?? (await readAttached(recipe.attachments, (files) => attachmentSet(store, run, files)));
  remembered.delete(key);
  remembered.set(key, attached);
  if (remembered.size > mostRemembered) remembered.delete(remembered.keys().next().value as string);
  return attached;
}

export async function loadFrame(order: FrameOrder) {
  const { frame, bytes, recipe } = order;
  const place = 'store' in order ? order : undefined;
  const capture = bytes ? { image: memorySet([{ name: frame.name, bytes }], frame.id) } : captureFiles(frame, place);
  const attached = await attachedTo(order);
  const earlier = frame.earlierStrips?.map((strip) => strip && captureFiles(strip, place));
  if (earlier) return prepareStrips(earlier, capture, recipe, attached, claimMemory);
  return prepareFrame(capture, recipe, attached, claimMemory);
}

/** With `--keep rejects`, one in this many of the other frames keeps its files, to show what passes. */
const sampleEvery = 100;

function needsFiles({ keep, frame }: FrameOrder, { verdict }: Judgement): boolean {
  const isSample = Number.parseInt(frame.id.slice(-8), 16) % sampleEvery === 0;
  return keep !== 'rejects' || !verdict || verdict === 'reject' || isSample;
}

function earlyResultOf(order: FrameOrder, inspection: Inspection): EarlyResult {
  const told = ['status', 'verdict', 'score', 'camera', 'classShares', ...toldMeasures] as const;
  const figures = Object.fromEntries(told.map((name) => [name, inspection[name]]));
  return { ...figures, ...detailsOf(inspection), isFileless: !needsFiles(order, inspection) };
}

export type SegmentedFrame = Awaited<ReturnType<typeof segmentFrame>>;

/** It gives no `files` for a frame that keeps none. */
export async function segmentFrame(order: FrameOrder) {
  const analyse = order.recipe.strips ? analyseStrips : analyseFrame;
  const { regions, ...analysed } = await analyse(await loadFrame(order), order.recipe, await attachedTo(order), {
    onVerdict: order.awaited === 'verdict' ? tellEarly : undefined,
    onInspected: (inspection) => order.awaited && tellEarly(earlyResultOf(order, inspection)),
    needsFiles: (judgement) => needsFiles(order, judgement),
  });
  return { ...analysed, salientRegions: detailsOf({ regions }).salientRegions };
}
