// Brings objects and defects from cells to pixels.
import type { Parts } from '../../segmentation/types.ts';
import type { Objects } from '../objects/find.ts';
import { inWorkspace } from '../planes/workspace.ts';
import { copyIn } from '../workspace.ts';

export const defectBit = 1 << 23;

export interface Painted {
  /** One a pixel: 0 on the belt, or its object's number, from 1 in order of first appearance. A defect has `defectBit` too. */
  keys: Uint32Array;
  /** By an object's number among the cells: its number in `keys`, or 0 if it got no pixel. */
  numbers: Uint32Array;
}

/** `defects` is 1 on each cell of a defect. Outlines follow the regions' borders where those are near. */
export function paintPixels(
  objects: Objects,
  defects: Uint8Array,
  { width, height, labels, regionCount }: Pick<Parts, 'width' | 'height' | 'labels' | 'regionCount'>,
): Painted {
  return inWorkspace(defects.length, (workspace) => {
    const count = (objects.list.at(-1)?.number ?? 1) + 1;
    const [pixels, numbers] = [copyIn(workspace, labels), copyIn(workspace, new Uint32Array(count))];
    workspace.kernels.paintPixels(
      pixels,
      defectBit,
      width,
      height,
      numbers,
      copyIn(workspace, objects.numbers),
      copyIn(workspace, defects),
      regionCount,
    );
    return {
      keys: workspace.view(Uint32Array, pixels, labels.length).slice(),
      numbers: workspace.view(Uint32Array, numbers, count).slice(),
    };
  });
}
