// A patch is 3 × 3 blocks in one row of numbers. It is taken around each block that lies on the object.
import { type Grid, inBlock } from './blocks.ts';
import { colourWeight } from './outline.ts';

export interface Patches {
  count: number;
  /** How many numbers each has. */
  size: number;
  values: Float32Array;
  /** Across and down the object's box, from 0 to 1. */
  places: Float32Array;
}

/** Slopes and spots, and then the channels. */
const featureCount = (channels: number) => inBlock.valid + channels;
/** Rounded up as `multiply` needs it. */
export const patchSize = (channels: number) => 8 * Math.ceil((9 * featureCount(channels)) / 8);

export function newPatches(room: number, channels: number): Patches {
  const size = patchSize(channels);
  return { count: 0, size, values: new Float32Array(room * size), places: new Float32Array(2 * room) };
}

/** The blocks that lie mostly on the object. */
export function blocksOn({ blocks }: Grid): number[] {
  const on: number[] = [];
  for (let block = 0; block * inBlock.size < blocks.length; block++)
    if ((blocks[block * inBlock.size + inBlock.valid] as number) > 0.5) on.push(block);
  return on;
}

/**
 * Adds the patch around a block. The bits of `turn` give it as it would be in a picture that is mirrored (1),
 * upside down (2), and with rows and columns swapped (4).
 */
export function addPatch(patches: Patches, { columns, rows, blocks }: Grid, block: number, channels: number, turn = 0) {
  const { values, places } = patches;
  const [mirror, flip, swap] = [turn & 1, (turn >> 1) & 1, turn >> 2];
  const [x, y] = [block % columns, Math.floor(block / columns)];
  let to = patches.count * patches.size;
  for (let down = -1; down <= 1; down++) {
    for (let across = -1; across <= 1; across++) {
      const column = Math.min(Math.max(x + (swap ? down : across) * (1 - 2 * mirror), 0), columns - 1);
      const row = Math.min(Math.max(y + (swap ? across : down) * (1 - 2 * flip), 0), rows - 1);
      const from = (row * columns + column) * inBlock.size;
      values[to + 2 * swap] = blocks[from + mirror] as number;
      values[to + 2 * swap + 1] = blocks[from + 1 - mirror] as number;
      values[to + 2 - 2 * swap] = blocks[from + 2 + flip] as number;
      values[to + 3 - 2 * swap] = blocks[from + 3 - flip] as number;
      values[to + 4] = blocks[from + inBlock.spots] as number;
      values[to + 5] = blocks[from + inBlock.spots + 1] as number;
      to += inBlock.valid;
      for (let channel = 0; channel < channels; channel++)
        values[to++] =
          (blocks[from + inBlock.channels + channel] as number) * (channel ? colourWeight : 1 / colourWeight);
    }
  }
  places[2 * patches.count + swap] = Math.abs(mirror - (x + 0.5) / columns);
  places[2 * patches.count + 1 - swap] = Math.abs(flip - (y + 0.5) / rows);
  patches.count++;
}
