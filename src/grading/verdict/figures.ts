// The figures that an object is judged by. No one figure serves every kind of goods, so the worst decides.
import type { FigureName, Limit, Sound } from './model.ts';
import type { Mixture } from '../statistics/schemas.ts';
import type { Axis, Plane } from '../planes/planes.ts';
import { type Surface, surfaceFeatures } from './surface.ts';

/** `surface` is the surprise that this share of the object exceeds. */
export const largeShare = 0.25;

/** A smooth surface has no pit at all. This share of its brightness stands in, so that a ratio can be taken. */
const leastDepth = 0.005;

export const causes: Record<FigureName, string> = {
  surface: 'much of its surface is unlike sound goods',
  patch: 'a patch is unlike sound goods',
  pit: 'a spot is darker than on sound goods',
  line: 'a thin line is darker than on sound goods',
  grain: 'its texture changes more abruptly than on sound goods',
  step: 'an edge runs across its surface',
  known: 'a patch is like the defects of the faulty examples',
};

export interface Figure {
  map: Plane;
  value: number;
}

/** Each figure is taken from a map of the object, which shows where the defect is. */
export type Figures = Partial<Record<FigureName, Figure>>;

/** How much darker each cell is than the closing of the tone, which fills what is narrower than the steps reach. */
function depth({ planes }: Surface, tone: Plane, steps: number[], axis?: Axis): Plane {
  return planes.only(() => {
    const closed = planes.filter('erode', planes.filter('dilate', tone, steps, axis), steps, axis);
    return planes.combine('subtract', closed, tone);
  });
}

/** Ground, rolled and woven goods look the same along their grain, however much they vary across it. */
function breaksInGrain(surface: Surface, tone: Plane): Record<'grain' | 'step', Plane> {
  const { planes } = surface;
  const zeros = planes.constant(0);
  const size = (plane: Plane) => planes.combine('distance', plane, zeros);
  const slopes = { x: planes.filter('change', tone, [1], 'x'), y: planes.filter('change', tone, [1], 'y') };
  const [along, across]: [Axis, Axis] =
    planes.total(size(slopes.x)) < planes.total(size(slopes.y)) ? ['x', 'y'] : ['y', 'x'];
  // Goods are bevelled or shaded towards their ends. A change is NaN wherever one of its taps is.
  const interior = planes.only(() => {
    const ends = planes.filter('change', planes.combine('subtract', tone, tone), [4, 4, 4], along);
    return planes.filter('change', ends, [4, 4], across);
  });
  const grain = planes.only(() => {
    const streaks = planes.root(size(planes.smooth(slopes[across], [1, 2, 4], along)));
    const roughness = planes.smooth(planes.smooth(streaks, [1, 2, 4, 8, 8], across), [1, 2, 4], along);
    const change = planes.combine(
      'relativeTo',
      planes.filter('change', roughness, [5], along),
      planes.smooth(roughness, [5], along),
    );
    return planes.combine('where', change, interior);
  });
  const step = planes.only(() =>
    planes.combine('where', size(planes.smooth(slopes[along], [1, 2, 4], across)), interior),
  );
  return { grain, step };
}

/** A figure is 0 where the object is too small to have it. */
export function measure(
  surface: Surface,
  sound: Pick<Sound, 'common' | 'rare' | 'usualArea'>,
  faults?: Mixture,
): Figures {
  const { planes, channels, area, isCut } = surface;
  const [tone = 0] = channels;
  const peakOf = (work: () => Plane, least = 0) => {
    const map = planes.only(work);
    return { map, value: Math.max(planes.peak(map), least) };
  };

  const features = surfaceFeatures(surface);
  const [fine = 0] = features;
  const surprise = planes.surprise(features, sound.common);
  const withRare = planes.surprise(features, sound.rare, surprise);
  // The sliver that shows of a cut fruit may be all shade, and is no large part of that fruit.
  const wholeArea = isCut ? Math.max(area, sound.usualArea) : area;
  const { grain, step } = breaksInGrain(surface, fine);
  return {
    surface: { map: surprise, value: planes.levelExceededBy(surprise, largeShare * wholeArea) },
    patch: peakOf(() => planes.smooth(withRare, [1])),
    pit: peakOf(() => {
      // Dark in both directions, so neither a groove nor a dark border counts.
      const [inRow, inColumn] = [depth(surface, fine, [1, 2, 2], 'x'), depth(surface, fine, [1, 2, 2], 'y')];
      return planes.smooth(planes.combine('least', inRow, inColumn), [1, 2]);
    }, leastDepth),
    line: peakOf(() => planes.smooth(depth(surface, tone, [1]), [1, 2]), leastDepth),
    grain: peakOf(() => grain),
    step: peakOf(() => step),
    ...(faults && {
      known: peakOf(() => {
        const evidence = planes.combine('subtract', withRare, planes.surprise(features, faults, withRare));
        return planes.smooth(evidence, [1, 2]);
      }),
    }),
  };
}

/** 0 for the usual sound object and 1 at the limit, on a scale of ratios. */
export const scoreOf = (value = 0, limit?: Limit) =>
  limit ? Math.log(value / limit.usual) / Math.log(limit.limit / limit.usual) : -Infinity;

export const valueAt = (score: number, { usual, limit }: Limit) => usual * (limit / usual) ** score;
