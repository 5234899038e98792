// Runs the pipeline on a frame, in a pool process.
import { analyseFrame } from '../../pipeline/analyse.ts';
import { type LoadedAttachments, readAttached, readLoaded } from '../../pipeline/attachments.ts';
import { prepareFrame } from '../../pipeline/prepare.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { attachmentSet, captureFiles } from '../../shared/storage/file-sets.ts';
import { claimMemory } from './serve-tasks.ts';

/** What a frame's picture and labels follow from. Its attachments are a run's copies, or else come with it. */
export type FrameOrder = Pick<Job, 'recipe' | 'frame'> &
  (Pick<Job, 'store' | 'run'> | { attachments: LoadedAttachments });

const attachedTo = (order: FrameOrder) =>
  'store' in order
    ? readAttached(order.recipe.attachments, (files) => attachmentSet(order.store, order.run, files))
    : readLoaded(order.attachments);

export const loadFrame = async (order: FrameOrder) =>
  prepareFrame(
    captureFiles(order.frame, 'store' in order ? order : undefined),
    order.recipe,
    await attachedTo(order),
    claimMemory,
  );

export const segmentFrame = async (order: FrameOrder) =>
  analyseFrame(await loadFrame(order), order.recipe, await attachedTo(order));
