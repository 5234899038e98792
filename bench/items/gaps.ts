// How often one gap in the frames joins two items or doubles one, on made-up belts of many layouts.
import { type BeltPlan, follow } from '../../test/tracking/belts.ts';
import { printTable } from '../support/report.ts';

const gapStart = 50;
const layouts = [1, 2, 3].flatMap((lanes) =>
  [4.3, 8, 15].flatMap((views) =>
    [1.3, 1.8, 3].flatMap((pitch) => [2, 5, 9, 30].map((gap) => ({ lanes, views, pitch, gap }))),
  ),
);

function rowOf(belt: string, fate: 'missing' | 'unnoticed', goods: BeltPlan, stops = false) {
  const spoilt = layouts.filter(({ gap, ...layout }, seed) => {
    const isInGap = (frame: number) => frame >= gapStart && frame < gapStart + gap;
    const { joined, doubled } = follow({
      ...layout,
      ...goods,
      seed,
      count: layout.lanes * Math.ceil(540 / layout.views / layout.pitch),
      fateOf: (frame) => (isInGap(frame) ? fate : undefined),
      speedAt: (frame) => Number(!(stops && isInGap(frame))),
    });
    return joined + doubled > 0;
  });
  return { Belt: belt, 'A counter shows the gap': fate === 'missing', 'Gaps with a wrong item': spoilt.length };
}

printTable(`${layouts.length} gaps of 2 to 30 frames`, [
  rowOf('Goods that differ', 'missing', {}),
  rowOf('Goods that roll', 'missing', { wobble: 0.05 }),
  rowOf('All alike and evenly spaced', 'missing', { jitter: 0, variety: 0.01 }),
  rowOf('It stops within the gap', 'missing', {}, true),
  rowOf('Goods that differ', 'unnoticed', {}),
]);
