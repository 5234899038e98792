// Outlines an object's defects, by one rule for every measure: the maps give a zone, and the defect ends where its contrast has fallen to half.
import type { Address } from '../../segmentation/kernel-memory.ts';
import type { Readings } from '../measures/measure.ts';
import type { Plane } from '../planes/planes.ts';
import { type Calibration, excessOf, type Scale, valueAt } from './calibration.ts';
import type { Surface } from './surface.ts';

/** An object has defects from this score on, whatever the limit is, so that a grade can bound those of one that passes. */
export const outlinedScore = 0.75;
/** A defect ends where its contrast has fallen to this share. */
const edgeShare = 0.45;
/** Steps that carry the surround's colour to the middle of a defect 80 cells across. */
const fillSteps = [1, 2, 4, 8, 12, 12];

/** How far each cell of a zone is from the colour that its surround suggests, in units of the object's own median contrast. */
function contrastIn({ planes, channels, features, area }: Surface, zone: Plane, inside: Plane): Plane {
  const differences = channels.map((channel) =>
    planes.only(() => {
      let surround = planes.smooth(planes.combine('where', channel, zone), [1]);
      for (const step of fillSteps) surround = planes.combine('where', planes.filter('fill', surround, [step]), inside);
      return planes.combine('subtract', channel, planes.smooth(surround, [2, 4]));
    }),
  );
  // The surprise under one Gaussian with these spreads is a squared distance.
  const gaussian = channels.flatMap((_, row) => {
    const unit = planes.levelExceededBy(planes.combine('distance', features[3 * row + 1] as Plane, inside), area / 2);
    return [...Array<number>(row + 1).fill(0), 1 / (unit + 1e-6)];
  });
  return planes.root(planes.surprise(differences, [[0, ...gaussian]]));
}

/** Where the maps are high. The worst of them always gives a zone, and another only if it is nearly as bad, since a plain defect lifts them all. */
function zoneOf({ planes }: Surface, readings: Readings, { scales }: Calibration): Plane {
  const mapped = Object.entries(readings).flatMap(([name, reading]) =>
    reading?.map
      ? [{ map: reading.map, scale: scales[name] as Scale, excess: excessOf(reading.value, scales[name]) }]
      : [],
  );
  const worst = Math.max(...mapped.map(({ excess }) => excess));
  const zone = planes.constant(0);
  for (const { map, scale, excess } of mapped) {
    if (!(excess > worst / 2)) continue;
    const seed = Math.min(0.9 * excess, outlinedScore);
    const [high, low] = [valueAt(seed, scale), valueAt(0.6 * seed, scale)];
    planes.workspace.scoped(() =>
      planes.workspace.kernels.growFromSeeds(zone, map(), planes.width, planes.height, high, low),
    );
  }
  return planes.filter('dilate', zone, [1]);
}

/** Sets the object's defects among the frame's cells, and gives their share of it. */
export function markDefects(defects: Address, surface: Surface, readings: Readings, calibration: Calibration): number {
  const {
    planes,
    rim,
    channels: [tone = 0],
  } = surface;
  const { kernels } = planes.workspace;
  const inside = planes.combine('subtract', tone, tone);
  const zone = planes.only(() => planes.combine('where', zoneOf(surface, readings, calibration), inside));
  // A highlight or a stalk has contrast too, but it is less of a surprise.
  const surprise = planes.root(readings.patch?.map?.() ?? planes.constant(1));
  const contrast = planes.only(() => planes.combine('multiply', contrastIn(surface, zone, inside), surprise));
  kernels.trimToHeight(zone, contrast, planes.width, planes.height, 1, edgeShare);
  // Specks that lie close together are one defect.
  const closed = planes.filter('erode', planes.combine('where', planes.filter('dilate', zone, [1, 1]), inside), [1, 1]);
  const withRim = rim > 0 ? planes.filter('fill', closed, Array<number>(rim).fill(1)) : closed;
  kernels.markDefects(defects, planes.window, withRim, surface.objects, surface.number);
  return planes.countAbove(closed, 0) / surface.area;
}
