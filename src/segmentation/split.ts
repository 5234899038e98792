// Lets grading cut a method's regions further before they are measured.
import type { LoadedFrame } from './frame.ts';
import { SegmentationError } from './memory.ts';
import type { Cut } from './methods.ts';
import type { KernelTree } from './tree.ts';
import type { MergeTree, Parts } from './types.ts';
import type { Workspace } from './workspace.ts';

/** Gives one key a pixel. Regions are cut wherever the key changes. */
export type KeysOf = (parts: Parts) => Uint32Array;

export function partsOf(tree: KernelTree, frame: LoadedFrame, { partition }: Cut): Parts {
  const { workspace } = tree;
  const { width, height, fullScale, offset } = frame;
  const regionCount = workspace.kernels.regionCountOf(partition);
  let copied: MergeTree | undefined;
  return {
    width,
    height,
    fullScale,
    offset,
    get tree() {
      copied ??= tree.copyOut(frame);
      return copied;
    },
    labels: workspace.view(Uint32Array, workspace.kernels.labelsOf(partition), width * height).slice(),
    regionCount,
  };
}

/** The 4-connected pieces of equal label and key, each with its region's salience. */
export function splitByKeys(workspace: Workspace, cut: Cut, keys: Uint32Array, pixelCount: number): Cut {
  if (keys.length !== pixelCount) {
    throw new SegmentationError('invalid', `There are ${keys.length} keys, but the image has ${pixelCount} pixels.`);
  }
  const { kernels } = workspace;
  const keyMap = kernels.blankLike(cut.partition);
  workspace.view(Uint32Array, kernels.labelsOf(keyMap), pixelCount).set(keys);
  const [partition = 0, originsAt = 0] = workspace.view(Uint32Array, kernels.splitByKeys(cut.partition, keyMap), 2);
  const origins = workspace.view(Uint32Array, originsAt, kernels.regionCountOf(partition) + 1);
  return { partition, salience: Float32Array.from(origins, (origin, piece) => (piece && cut.salience?.[origin]) || 0) };
}
