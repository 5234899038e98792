// Outlines an object's defects, by one rule for every measure: a map gives a zone, and the defect ends where its contrast has fallen to about half.
import type { Address } from '../../segmentation/kernel-memory.ts';
import { figures } from '../measures/index.ts';
import type { Readings } from '../measures/measure.ts';
import type { Plane } from '../planes/planes.ts';
import { type Calibration, excessOf, type Scale, valueAt } from './calibration.ts';
import type { Surface } from './surface.ts';

/** An object has defects from this score on, whatever the limit is, so that a grade can bound those of one that passes. */
export const outlinedScore = 0.75;
/** A defect ends where its contrast has fallen to this share. */
const edgeShare = 0.43;
/** Of a zone. */
const outlierShare = 0.02;
/** Of the strongest defect. A much weaker spot in its zone is more likely a stalk. */
const weakestShare = 0.25;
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

/** The figures that are nearly the worst, or are of one place and over their limit: those with a sharp map, worst first, and then the finest. */
function leadingFigures(readings: Readings, { scales }: Calibration) {
  const mapped = Object.entries(readings).flatMap(([name, { value, map } = {}]) =>
    map ? [{ name, map, scale: scales[name] as Scale, excess: excessOf(value, scales[name]) }] : [],
  );
  const nearlyWorst = outlinedScore * Math.max(outlinedScore, ...mapped.map(({ excess }) => excess));
  const high = mapped.filter(
    ({ name, excess }) => excess > nearlyWorst || (excess > 1 && figures[name]?.extent === 'part'),
  );
  const sharp = high.filter(({ name }) => figures[name]?.isSharp);
  return new Set([...sharp.sort((a, b) => b.excess - a.excess), ...high]);
}

/** A figure of the whole can be high though no place on its map is, so the first map that shows a zone is taken. */
function firstZone({ planes }: Surface, readings: Readings, calibration: Calibration) {
  for (const { scale, excess, map: draw } of leadingFigures(readings, calibration)) {
    const [map, zone] = [draw(), planes.constant(0)];
    const [seed, edge] = [valueAt(Math.max(Math.min(0.9 * excess, 1), excess / 2), scale), valueAt(excess / 2, scale)];
    planes.workspace.kernels.growFromSeeds(zone, map, planes.width, planes.height, seed, edge);
    if (planes.countAbove(zone, 0) > 0) return { map, zone };
  }
  return undefined;
}

/** Sets the object's defects among the frame's cells, and gives their share of it. */
export function markDefects(defects: Address, surface: Surface, readings: Readings, calibration: Calibration): number {
  const {
    planes,
    rim,
    channels: [tone = 0],
  } = surface;
  const { kernels } = planes.workspace;
  const first = firstZone(surface, readings, calibration);
  if (!first) return 0;
  const { width, height } = planes;
  const inside = planes.combine('subtract', tone, tone);
  let { zone } = first;
  // The map is blurred, so its zone is too wide. A second round has the defect's own surround to contrast with.
  for (let round = 0; round < 2; round++) {
    zone = planes.only(() => {
      const wider = planes.combine('where', planes.filter('dilate', zone, round ? [1, 1] : [1]), inside);
      // A highlight has contrast too, but it is less of a surprise.
      const weighted = planes.combine('multiply', contrastIn(surface, wider, inside), planes.root(first.map));
      const inZone = planes.combine('where', weighted, planes.between(wider, 1, 1));
      // A dark stalk within a large defect must not set the height for all of it.
      const contrast = planes.clamp(
        weighted,
        0,
        planes.levelExceededBy(inZone, outlierShare * planes.countAbove(wider, 0)),
      );
      kernels.trimToHeight(wider, contrast, width, height, edgeShare);
      kernels.keepStrong(wider, contrast, width, height, weakestShare);
      return wider;
    });
  }
  // Specks that lie close together are one defect.
  const closed = planes.filter('erode', planes.combine('where', planes.filter('dilate', zone, [1, 1]), inside), [1, 1]);
  const withRim = rim > 0 ? planes.filter('fill', closed, Array<number>(rim).fill(1)) : closed;
  kernels.markDefects(defects, planes.window, withRim, surface.objects, surface.number);
  return planes.countAbove(closed, 0) / surface.area;
}
