// A whole object in a few dozen numbers: how its roughness, spots, tone and colours are spread.
import { ascending, mean } from '../statistics/summaries.ts';
import { type Blocks, type Grid, inBlock } from './blocks.ts';

/** Over the blocks that are most within the object: its slopes together, its bright and its dark spots, and each channel. */
function columnsOf({ blocks }: Grid, means: number[], within: number): number[][] {
  let most = 0;
  for (let at = within; at < blocks.length; at += inBlock.size) most = Math.max(most, blocks[at] as number);
  const columns = Array.from({ length: 3 + means.length }, (): number[] => []);
  for (let at = 0; at < blocks.length; at += inBlock.size) {
    if ((blocks[at + within] as number) < 0.97 * most) continue;
    const of = (field: number) => blocks[at + field] as number;
    columns[0]?.push(of(0) + of(1) + of(2) + of(3));
    columns[1]?.push(of(inBlock.spots));
    columns[2]?.push(of(inBlock.spots + 1));
    for (const [channel, middle] of means.entries())
      columns[3 + channel]?.push(middle + of(inBlock.channels + channel));
  }
  return columns;
}

function summarise(column: number[], withTails: boolean): number[] {
  const middle = mean(column);
  const spread = Math.sqrt(mean(column.map((value) => (value - middle) ** 2)));
  if (!withTails) return [middle, spread];
  const sorted = ascending(column);
  const tail = Math.floor(sorted.length / 32);
  return [middle, spread, sorted[tail] as number, sorted[sorted.length - 1 - tail] as number];
}

/** With `inOutline`, the backdrop around the outline has no say. */
export function describe({ grids, mean: means }: Blocks, inOutline: boolean): number[] {
  const within = inOutline ? inBlock.outlined : inBlock.valid;
  return grids.flatMap((grid, scale) =>
    columnsOf(grid, scale === 0 ? means : [], within).flatMap((column) => summarise(column, scale === 0)),
  );
}
