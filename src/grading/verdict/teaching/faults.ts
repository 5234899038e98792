// Learns what the defects of faulty examples look like.
import { measure, scoreOf } from '../figures.ts';
import type { Limits, Sound } from '../model.ts';
import type { Mixture } from '../../statistics/schemas.ts';
import type { Plane } from '../../planes/planes.ts';
import { type Surface, surfaceFeatures } from '../surface.ts';
import { copyIn } from '../../workspace.ts';
import { type Frame, type FrameCells, mapObjects } from './frames.ts';
import { fitMixture, shifted } from '../../statistics/mixture.ts';
import { type Sample, sampleCells } from '../../statistics/samples.ts';

const samplesPerFrame = 200;
const leastSamples = 60;
const components = 4;
/** In nats. It keeps the figure `known` over 0 on most sound objects, so that its spread there can be measured. */
const headStart = 3;
/** Without a mark, a defect is taken to be at least this many cells. */
const leastCells = 8;

/** The marked cells; or else the least likely, as many as are past the limit of a patch or of a large part. */
function defectCells(
  surface: Surface,
  cells: FrameCells,
  sound: Sound,
  limits: Limits,
): { within: Plane; score: number } {
  const { planes } = surface;
  if (cells.unmarked) return { within: planes.crop(copyIn(planes.workspace, cells.unmarked)), score: Infinity };
  const figures = measure(surface, sound);
  const [large, small] = [scoreOf(figures.surface?.value, limits.surface), scoreOf(figures.patch?.value, limits.patch)];
  const name = large > small ? 'surface' : 'patch';
  const map = figures[name]?.map ?? 0;
  const level = Math.min(limits[name]?.limit ?? Infinity, planes.levelExceededBy(map, leastCells));
  return { within: planes.between(map, level, Infinity), score: Math.max(large, small) };
}

/** A mixture on the features of `sound`, with a zero that matches. None where the examples show too few cells of defects. */
export async function learnFaults(frames: Frame[], sound: Sound, limits: Limits): Promise<Mixture | undefined> {
  const byFrame = await mapObjects(frames, (surface, _count, cells) => {
    const { within, score } = defectCells(surface, cells, sound, limits);
    return { score, samples: sampleCells(surface.planes, surfaceFeatures(surface), samplesPerFrame, within) };
  });
  // The other objects of a faulty frame may be sound.
  const samples: Sample[] = byFrame.flatMap((objects) => {
    const worst = Math.max(...objects.map(({ score }) => score));
    return objects.filter(({ score }) => score === worst).flatMap((object) => object.samples);
  });
  return samples.length < leastSamples ? undefined : shifted(fitMixture(samples, components), sound.shift - headStart);
}
