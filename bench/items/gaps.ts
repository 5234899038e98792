// How often one gap in the frames joins two items or doubles one, on made-up belts of many layouts.
import { type BeltPlan, follow } from '../../test/tracking/belts.ts';
import { printTable } from '../support/report.ts';

const gapStart = 50;
const layouts = [1, 2, 3].flatMap((lanes) =>
  [4.3, 8, 15].flatMap((views) =>
    [1.3, 1.8, 3].flatMap((pitch) => [2, 5, 9, 30].map((gap) => ({ lanes, views, pitch, gap }))),
  ),
);

/** Milliseconds at 30 frames a second. */
const timeAsName = (frame: number) => `${Math.round(1.8e12 + (frame * 1000) / 30)}.jpg`;

function rowOf(belt: string, shownIn: 'a counter' | 'times' | 'nothing', goods: BeltPlan, stops = false) {
  const spoilt = layouts.filter(({ gap, ...layout }, seed) => {
    const isInGap = (frame: number) => frame >= gapStart && frame < gapStart + gap;
    const { joined, doubled } = follow({
      ...layout,
      ...goods,
      seed,
      count: layout.lanes * Math.ceil(540 / layout.views / layout.pitch),
      fateOf: (frame) => (isInGap(frame) ? (shownIn === 'a counter' ? 'missing' : 'unnoticed') : undefined),
      nameOf: shownIn === 'times' ? timeAsName : undefined,
      speedAt: (frame) => Number(!(stops && isInGap(frame))),
    });
    return joined + doubled > 0;
  });
  return { Belt: belt, 'The gap shows in': shownIn, 'Gaps with a wrong item': spoilt.length };
}

printTable(`${layouts.length} gaps of 2 to 30 frames`, [
  rowOf('Goods that differ', 'a counter', {}),
  rowOf('Goods that roll', 'a counter', { wobble: 0.05 }),
  rowOf('All alike and evenly spaced', 'a counter', { jitter: 0, variety: 0.01 }),
  rowOf('It stops within the gap', 'a counter', {}, true),
  rowOf('Goods that differ', 'times', {}),
  rowOf('Goods that differ', 'nothing', {}),
]);
