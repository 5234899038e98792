// The examples as cells. Teaching reads each several times, so they are kept for as long as there is room.
import { segment } from '../../../segmentation/index.ts';
import type { SegmentOptions } from '../../../segmentation/types.ts';
import { type Example } from '../../examples.ts';
import { type Cells, readCells } from '../cells.ts';
import type { Colour } from '../model.ts';

const keptBytes = 256 * 2 ** 20;

export interface Frame {
  name: string;
  read(): Promise<Cells>;
}

export function framesOf(
  examples: Example[],
  colour: Colour,
  options: SegmentOptions,
): Record<Example['kind'], Frame[]> {
  const frames: Record<Example['kind'], Frame[]> = { sound: [], empty: [], faulty: [], other: [] };
  let room = keptBytes;
  for (const example of examples) {
    let kept: Cells | undefined;
    const read = async () => {
      if (kept) return kept;
      const { image } = await example.load();
      const cells = readCells(image, await segment(image, options), colour);
      room -= cells.labels.byteLength * (cells.channels.length + 1);
      if (room >= 0) kept = cells;
      return cells;
    };
    frames[example.kind].push({ name: example.name, read });
  }
  return frames;
}

/** One frame after another, so that only one is loaded at a time. */
export async function mapFrames<Result>(
  frames: Frame[],
  work: (cells: Cells, frame: Frame) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const frame of frames) results.push(work(await frame.read(), frame));
  return results;
}
