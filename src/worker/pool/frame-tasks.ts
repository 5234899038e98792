// Runs the pipeline on a frame, in a pool process.
import { analyseFrame } from '../../pipeline/analyse.ts';
import { readAttached } from '../../pipeline/attachments.ts';
import { prepareFrame } from '../../pipeline/prepare.ts';
import type { AttachmentRole } from '../../pipeline/recipe.ts';
import type { InputFile } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { attachmentSet, captureFiles, inputSet } from '../../shared/storage/file-sets.ts';
import { claimMemory } from './serve-tasks.ts';

/** What a frame's picture and labels follow from. Its attachments are a run's copies, or else the user's own files. */
export type FrameOrder = Pick<Job, 'recipe' | 'frame'> &
  (Pick<Job, 'store' | 'run'> | { attachedInputs: Partial<Record<AttachmentRole, InputFile[]>> });

export async function loadFrame(order: FrameOrder) {
  const attached = await ('store' in order
    ? readAttached(order.recipe.attachments, (files) => attachmentSet(order.store, order.run, files))
    : readAttached(order.attachedInputs, inputSet));
  return prepareFrame(captureFiles(order.frame), order.recipe, attached, claimMemory);
}

export const segmentFrame = async (order: FrameOrder) => analyseFrame(await loadFrame(order), order.recipe);
