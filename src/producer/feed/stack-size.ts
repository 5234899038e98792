// How many bands a feed's stacks have. Neither a worker nor `runs retry` could tell from the frames alone.
import { groupByImage } from '../../imaging/naming.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { FrameError } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { pathWithin } from '../../shared/storage/address.ts';
import { feedIdOf, Shelf } from './files.ts';

interface StackSize {
  folder: string;
  bands: number;
}

const sizesOf = ({ store, name }: Run) => new Shelf<StackSize>(store, `${name}/stacks`);

export const saveStackSize = (run: Run, size: StackSize) => sizesOf(run).put(feedIdOf(size.folder), size);

/** Returns a look-up of the size that a stack's feed asked for. */
export async function readStackSizes(run: Run): Promise<(stack: Frame) => number | undefined> {
  const shelf = sizesOf(run);
  const sizes = await Promise.all((await shelf.ids()).map((id) => shelf.get(id)));
  const innermostFirst = sizes.filter((size) => size !== undefined).sort((a, b) => b.folder.length - a.folder.length);
  return ({ input }) => innermostFirst.find(({ folder }) => folder === input || pathWithin(folder, input))?.bands;
}

export function wrongStackSize({ input, files }: Frame, bands: number): FrameError | undefined {
  const found = groupByImage(files.map(({ address }) => ({ name: address }))).length;
  if (found === bands) return undefined;
  return new FrameError(
    found < bands ? 'truncated' : 'mismatch',
    `${input} holds ${found} images, but --stack-size says ${bands}.`,
  );
}
