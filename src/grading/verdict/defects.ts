// Outlines the defects of an object whose score is over the limit.
import type { Address } from '../../segmentation/kernel-memory.ts';
import { type Figure, type Figures, largeShare, scoreOf, valueAt } from './figures.ts';
import { type FigureName, figureNames, type Limit, type VerdictModel } from './model.ts';
import type { Plane } from '../planes/planes.ts';
import type { Surface } from './surface.ts';

/** A zone with less contrast than twice this stays whole: its fault is one of texture, or it covers the object. */
const leastContrast = 1;
/** A dark stalk within a large defect must not set the height for all of it, so this share of the zone is capped. */
const outlierShare = 0.05;
/** In a halo, the contrast that a quarter of the zone exceeds is under this share of its core's. */
const haloContrast = 0.2;
/** Of the zone. */
const coreShare = 0.005;
/** Of the object. A fault that covers more has no surround to contrast with. */
const widestHalo = 2 / 3;
/** Of its object. A smaller part is no fault of the surface at large. */
const smallShare = 0.05;
/** A defect ends where its contrast has fallen to this share. */
const sharpEdge = 0.5;
/** A large one's contrast is weighted by its surprise, and so falls sooner across a soft border. */
const softEdge = 0.4;
/** Steps that carry the surround's colour to the middle of a defect 80 cells across. */
const fillSteps = [1, 2, 4, 8, 12, 12];

/** How far each cell of a zone is from the colour that its surround suggests, in units of sound goods' own contrast. */
function contrastIn({ planes, channels }: Surface, zone: Plane, inside: Plane, units: number[]): Plane {
  const differences = channels.map((channel) =>
    planes.only(() => {
      let surround = planes.smooth(planes.combine('where', channel, zone), [1]);
      for (const step of fillSteps) surround = planes.combine('where', planes.filter('fill', surround, [step]), inside);
      return planes.combine('subtract', channel, planes.smooth(surround, [2, 4]));
    }),
  );
  // The surprise under one Gaussian with these spreads is a squared distance.
  const gaussian = [0, ...units.flatMap((unit, row) => [...Array<number>(row + 1).fill(0), 1 / unit])];
  return planes.root(planes.surprise(differences, [gaussian]));
}

/** The contrast that this share of the zone exceeds. */
function levelIn({ planes }: Surface, contrast: Plane, zone: Plane, share: number): number {
  const inZone = () => planes.combine('where', contrast, planes.between(zone, 1, 1));
  return planes.workspace.scoped(() => planes.levelExceededBy(inZone(), share * planes.countAbove(zone, 0)));
}

/** The maps are high far around small defects, which can then pass for one large one. Most of its zone has no contrast. */
const isHalo = (surface: Surface, contrast: Plane, zone: Plane) =>
  surface.planes.countAbove(zone, 0) < widestHalo * surface.area &&
  levelIn(surface, contrast, zone, 0.25) < haloContrast * levelIn(surface, contrast, zone, coreShare);

/** Adds the cells that lie nearly as far from sound goods as the object's worst large part. */
function addLargePart(zone: Plane, { planes, area }: Surface, surprise: Plane, usual: number): void {
  const distance = planes.root(planes.clamp(surprise, usual, Infinity));
  const excess = planes.smooth(planes.combine('subtract', distance, planes.constant(Math.sqrt(usual))), [1, 2]);
  // The least of a narrow and a wide blur follows the outline, and leaves out specks.
  const pooled = planes.combine('least', excess, planes.smooth(excess, [4, 8]));
  const level = planes.levelExceededBy(pooled, largeShare * area);
  planes.workspace.kernels.growFromSeeds(zone, pooled, planes.width, planes.height, level, 0.6 * level);
}

/** Where the maps of these figures are over the limit, and the slopes around those places. */
function zoneOf(
  surface: Surface,
  figures: Figures,
  names: FigureName[],
  { limits }: VerdictModel,
  scoreLimit: number,
): Plane {
  const { planes } = surface;
  const { kernels } = planes.workspace;
  const { width, height } = planes;
  const zone = planes.constant(0);
  const ofSurface = limits.surface as Limit;
  const isLarge = names.includes('surface');
  if (isLarge) addLargePart(zone, surface, (figures.patch as Figure).map, ofSurface.usual);
  // The other maps are high far around a large defect.
  for (const name of isLarge ? names.filter((name) => name === 'pit' || name === 'line') : names) {
    const [{ map }, limit] = [figures[name] as Figure, limits[name] as Limit];
    const high = valueAt(scoreLimit, limit);
    const low = name === 'patch' ? Math.min(Math.sqrt(ofSurface.limit * limit.usual), high) : high / 2;
    planes.workspace.scoped(() => {
      const part = planes.constant(0);
      kernels.growFromSeeds(part, map, width, height, high, low);
      // The slopes of a plain defect can reach a highlight, which no surround would explain. Surprise is a square.
      kernels.trimToHeight(part, name === 'patch' ? planes.root(map) : map, width, height, 0, sharpEdge);
      kernels.growFromSeeds(zone, part, width, height, 0, 0);
    });
  }
  return zone;
}

/** A zone can reach a stalk, which has contrast too. So a small part of it must be over a limit by itself. */
function dropSoundParts(
  zone: Plane,
  { planes, area }: Surface,
  figures: Figures,
  { limits }: VerdictModel,
  scoreLimit: number,
): void {
  const { kernels } = planes.workspace;
  const seeds = planes.constant(0);
  for (const name of figureNames) {
    if (name === 'surface' || scoreOf(figures[name]?.value, limits[name]) <= scoreLimit) continue;
    const level = valueAt(scoreLimit, limits[name] as Limit);
    kernels.growFromSeeds(seeds, (figures[name] as Figure).map, planes.width, planes.height, level, level);
  }
  kernels.keepSeeded(zone, seeds, planes.width, planes.height, smallShare * area);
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
  const { kernels } = planes.workspace;
  const [tone = 0] = surface.channels;
  const inside = planes.combine('subtract', tone, tone);

  function zoneAndContrast(names: FigureName[]) {
    const zone = planes.only(() =>
      planes.combine('where', planes.filter('dilate', zoneOf(surface, figures, names, model, scoreLimit), [1]), inside),
    );
    return { names, zone, plain: planes.only(() => contrastIn(surface, zone, inside, model.sound.contrasts)) };
  }

  // A plain defect lifts the other figures too, and their maps would blur its outline.
  const scoreBy = (name: FigureName) => scoreOf(figures[name]?.value, model.limits[name]);
  const worst = Math.max(...figureNames.map(scoreBy));
  const first = zoneAndContrast(figureNames.filter((name) => scoreBy(name) > Math.max(scoreLimit, worst / 2)));
  const seemsLarge = first.names.includes('surface');
  const areSmall = seemsLarge && first.names.length > 1 && isHalo(surface, first.plain, first.zone);
  const { names, zone, plain } = areSmall ? zoneAndContrast(first.names.filter((name) => name !== 'surface')) : first;
  const isLarge = seemsLarge && !areSmall;

  // The maps are blurred, so the zone is too wide. The defect itself ends where its contrast has fallen off.
  const contrast = planes.only(() => {
    if (!isLarge && !names.includes('patch')) return plain;
    // A highlight has contrast too, but it is less of a surprise.
    const weighted = planes.combine('multiply', plain, planes.root((figures.patch as Figure).map));
    return isLarge ? planes.clamp(weighted, 0, levelIn(surface, weighted, zone, outlierShare)) : weighted;
  });
  kernels.trimToHeight(zone, contrast, planes.width, planes.height, leastContrast, isLarge ? softEdge : sharpEdge);
  dropSoundParts(zone, surface, figures, model, scoreLimit);
  const tidied = isLarge ? planes.smooth(zone, [1, 2]) : zone;
  const withRim = rim > 0 ? planes.filter('fill', tidied, Array<number>(rim).fill(1)) : tidied;
  kernels.markDefects(defects, planes.window, withRim, surface.objects, surface.number);
}
