// Ground, rolled and woven goods look the same along their grain, however much they vary across it.
import type { Axis, Plane } from '../planes/planes.ts';
import { fixed } from './fixed.ts';
import { type Measure, peakOf } from './measure.ts';

export const grain: Measure<null, boolean> = {
  ...fixed,
  revision: 1,
  figures: {
    grain: { cause: 'its texture changes more abruptly than on sound goods', extent: 'part', weight: 0.5 },
    step: { cause: 'an edge runs across its surface', extent: 'part', weight: 1 },
  },
  sample: (surface) => surface.scene.objects.onBelt,
  // Goods on a belt lie in any turn, so their grain follows neither axis.
  fit: ([onBelt]) => (onBelt ? undefined : null),
  read(surface) {
    const {
      planes,
      features: [tone = 0],
    } = surface;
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
    return {
      grain: peakOf(surface, () => {
        const streaks = planes.root(size(planes.smooth(slopes[across], [1, 2, 4], along)));
        const roughness = planes.smooth(planes.smooth(streaks, [1, 2, 4, 8, 8], across), [1, 2, 4], along);
        const change = planes.filter('change', roughness, [5], along);
        return planes.combine(
          'where',
          planes.combine('relativeTo', change, planes.smooth(roughness, [5], along)),
          interior,
        );
      }),
      step: peakOf(surface, () =>
        planes.combine('where', size(planes.smooth(slopes[along], [1, 2, 4], across)), interior),
      ),
    };
  },
};
