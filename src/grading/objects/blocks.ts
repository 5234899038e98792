// Objects are found on blocks of several cells, which is faster and less noisy. Their outlines then go back to the cells.
import type { Address } from '../../segmentation/kernel-memory.ts';
import { inWorkspace, type Workspace } from '../planes/workspace.ts';
import { type Cells, lookWeights } from '../scene/cells.ts';
import { copyIn } from '../workspace.ts';

function halved(cells: Cells): Cells {
  const [width, height] = [Math.ceil(cells.width / 2), Math.ceil(cells.height / 2)];
  return inWorkspace(cells.valid.length, (workspace) => {
    const { kernels } = workspace;
    const [valid, out, outValid] = [
      copyIn(workspace, cells.valid),
      kernels.reserve(4 * width * height),
      kernels.reserve(width * height),
    ];
    const channels = cells.channels.map((channel) =>
      workspace.scoped(() => {
        kernels.halve(out, outValid, copyIn(workspace, channel), valid, cells.width, cells.height);
        return workspace.view(Float32Array, out, width * height).slice();
      }),
    );
    return { width, height, channels, valid: workspace.view(Uint8Array, outValid, width * height).slice() };
  });
}

export const blocksOf = (cells: Cells, halvings: number): Cells =>
  halvings > 0 ? blocksOf(halved(cells), halvings - 1) : cells;

/** As `Grid` of kernels/blocks.ts. */
function gridOf(workspace: Workspace, { width, height, valid, channels }: Cells): Address {
  const planes = channels.map((channel) => copyIn(workspace, channel));
  const four = lookWeights.map((_, index) => planes[index] ?? (planes[0] as Address));
  return copyIn(workspace, Uint32Array.of(width, height, copyIn(workspace, valid), ...four));
}

/** A number for each cell, from one for each block. */
export function numbersOnCells(cells: Cells, blocks: Cells, numbers: Uint32Array, halvings: number): Uint32Array {
  if (halvings === 0) return numbers;
  return inWorkspace(cells.valid.length, (workspace) => {
    const weights = Float32Array.from(lookWeights, (weight, index) => (index < cells.channels.length ? weight : 0));
    const refined = workspace.kernels.refineNumbers(
      gridOf(workspace, cells),
      gridOf(workspace, blocks),
      copyIn(workspace, numbers),
      copyIn(workspace, weights),
      halvings,
    );
    return workspace.view(Uint32Array, refined, cells.valid.length).slice();
  });
}
