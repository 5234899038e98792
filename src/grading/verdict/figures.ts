// The figures that an object is judged by. No one figure serves every kind of goods, so the worst decides.
import type { FigureName, Limit, Sound } from './model.ts';
import type { Axis, Plane } from './planes.ts';
import { type Surface, surfaceFeatures } from './surface.ts';

/** `surface` is the surprise that this share of the object exceeds. */
const largeShare = 0.25;
/** A figure is a ratio's numerator, so it is never 0. */
const leastFigure = 1e-6;

export const causes: Record<FigureName, string> = {
  surface: 'much of its surface is unlike sound goods',
  patch: 'a patch is unlike sound goods',
  pit: 'a spot is darker than on sound goods',
  line: 'a thin line is darker than on sound goods',
  grain: 'its texture changes more abruptly than on sound goods',
  step: 'an edge runs across its surface',
};

/** Each figure is taken from a map of the object, which shows where the defect is. */
export type Figures = Record<FigureName, { map: Plane; value: number }>;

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
  const zeros = planes.zeros();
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

export function measure(surface: Surface, { common, rare, usualArea }: Sound): Figures {
  const { planes, channels, area, isCut } = surface;
  const [tone = 0] = channels;
  const fine = planes.smooth(tone, [1]);
  const features = surfaceFeatures(surface);
  const surprise = planes.surprise(features, common);
  const peakOf = (map: Plane) => ({ map, value: Math.max(planes.peak(map), leastFigure) });
  // The sliver that shows of a cut fruit may be all shade, and is no large part of that fruit.
  const wholeArea = isCut ? Math.max(area, usualArea) : area;
  const { grain, step } = breaksInGrain(surface, fine);
  return {
    surface: { map: surprise, value: Math.max(planes.levelExceededBy(surprise, largeShare * wholeArea), leastFigure) },
    patch: peakOf(
      planes.only(() => planes.smooth(planes.combine('least', surprise, planes.surprise(features, rare)), [1])),
    ),
    // Dark in both directions, so neither a groove nor a dark border counts.
    pit: peakOf(
      planes.only(() =>
        planes.smooth(
          planes.combine('least', depth(surface, fine, [1, 2, 2], 'x'), depth(surface, fine, [1, 2, 2], 'y')),
          [1, 2],
        ),
      ),
    ),
    line: peakOf(planes.only(() => planes.smooth(depth(surface, tone, [1]), [1, 2]))),
    grain: peakOf(grain),
    step: peakOf(step),
  };
}

/** 0 for the usual sound object and 1 at the limit, on a scale of ratios. */
export const scoreOf = (value: number, { usual, limit }: Limit) => Math.log(value / usual) / Math.log(limit / usual);

export const valueAt = (score: number, { usual, limit }: Limit) => usual * (limit / usual) ** score;
