// Outlines the defects of an object whose score is over the limit.
import type { Address } from '../../segmentation/kernel-memory.ts';
import { type Figures, valueAt } from './figures.ts';
import { figureNames, type VerdictModel } from './model.ts';
import type { Plane } from './planes.ts';
import type { Surface } from './surface.ts';

/** Steps that carry the surround's colour to the middle of a defect 80 cells across. */
const fillSteps = [1, 2, 4, 8, 12, 12];

/** How far each cell of a zone is from the colour that its surround suggests, in units of sound goods' own contrast. */
function contrastIn({ planes, channels }: Surface, zone: Plane, units: number[]): Plane {
  const differences = channels.map((channel) =>
    planes.only(() => {
      const surround = planes.filter('fill', planes.smooth(planes.combine('where', channel, zone), [1, 2]), fillSteps);
      return planes.combine('subtract', channel, surround);
    }),
  );
  // The surprise under one Gaussian that has these spreads is a squared distance.
  const gaussian = [0, ...units.flatMap((unit, row) => [...Array<number>(row + 1).fill(0), 1 / unit])];
  return planes.root(planes.surprise(differences, [gaussian]));
}

/** Sets the object's defects among the frame's cells. */
export function markDefects(
  defects: Address,
  surface: Surface,
  figures: Figures,
  model: VerdictModel,
  scoreLimit: number,
): void {
  const { planes, rim } = surface;
  const { width, height } = planes;
  const { kernels } = planes.workspace;
  const { limits } = model;

  const zone = planes.zeros();
  for (const name of figureNames) {
    const { map, value } = figures[name];
    const limit = limits[name];
    const high = limit ? valueAt(scoreLimit, limit) : Infinity;
    if (!limit || value <= high) continue;
    const low =
      name === 'patch' && limits.surface
        ? Math.sqrt(limits.surface.limit * limit.usual)
        : name === 'surface'
          ? high
          : high / 2;
    kernels.growFromSeeds(zone, map, width, height, high, Math.min(low, high));
  }
  // The maps are blurred, so the zone has a halo. The defect itself ends where its contrast has fallen to half.
  const [tone = 0] = surface.channels;
  const inside = planes.combine('subtract', tone, tone);
  const widened = planes.combine('where', planes.filter('dilate', zone, [1]), inside);
  kernels.aboveHalfHeight(widened, contrastIn(surface, widened, model.contrasts), width, height);
  const withRim = rim > 0 ? planes.filter('fill', widened, Array<number>(rim).fill(1)) : widened;
  kernels.markDefects(defects, planes.window, withRim, surface.objects, surface.number);
}
