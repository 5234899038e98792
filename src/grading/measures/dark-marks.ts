// Pits and cracks: what is darker than its surround, and too narrow for the other measures to see.
import type { Axis, Plane } from '../planes/planes.ts';
import type { Surface } from '../verdict/surface.ts';
import { fixed } from './fixed.ts';
import { type Measure, peakOf } from './measure.ts';

/** A smooth surface has no pit at all. This share of its brightness stands in, so that a ratio can be taken. */
const leastDepth = 0.005;

/** How much darker each cell is than the closing of the tone, which fills what is narrower than the steps reach. */
function depth({ planes }: Surface, tone: Plane, steps: number[], axis?: Axis): Plane {
  return planes.only(() => {
    const closed = planes.filter('erode', planes.filter('dilate', tone, steps, axis), steps, axis);
    return planes.combine('subtract', closed, tone);
  });
}

export const darkMarks: Measure<null, null> = {
  ...fixed,
  revision: 1,
  figures: {
    pit: { cause: 'a spot is darker than on sound goods', extent: 'part', isSharp: true, weight: 0.9 },
    line: { cause: 'a thin line is darker than on sound goods', extent: 'part', isSharp: true, weight: 0.9 },
  },
  read(surface) {
    const {
      planes,
      channels: [tone = 0],
      features: [fine = 0],
    } = surface;
    // A pit is dark in both directions, so neither a groove nor a dark border counts.
    const pits = () =>
      planes.combine('least', depth(surface, fine, [1, 2, 2], 'x'), depth(surface, fine, [1, 2, 2], 'y'));
    return {
      pit: peakOf(surface, () => planes.smooth(pits(), [1, 2]), leastDepth),
      line: peakOf(surface, () => planes.smooth(depth(surface, tone, [1]), [1, 2]), leastDepth),
    };
  },
};
