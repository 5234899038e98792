// Learns the surface of sound goods, and measures each sound object against a fit that left it out.
import { measure } from '../figures.ts';
import { type Belt, type FigureName, figureNames, type Sound } from '../model.ts';
import { findObjects } from '../objects.ts';
import { mapSurfaces, type Surface, surfaceFeatures } from '../surface.ts';
import { inWorkspace } from '../workspace.ts';
import { type Frame, mapFrames } from './frames.ts';
import { findMistakes, type Values } from './limits.ts';
import { fitMixture, shifted } from './mixture.ts';
import { type Sample, sampleCells, surpriseOf } from './samples.ts';
import { median, quantile } from './statistics.ts';

const sampleCount = 80_000;
const leastPerObject = 50;
const commonComponents = 6;
/** A stalk is too small a part of a fruit to get a component, so the least likely samples get some of their own. */
const rareShare = 0.03;
const rareComponents = 4;
/** Frames that follow each other are alike, so each fold is a run of them. */
export const foldCount = 4;
/** The share of the objects that the search for mistakes leaves out of its fit, so that mistakes cannot vouch for each other. */
const suspectShare = 0.1;

export interface SoundObject {
  frame: Frame;
  fold: number;
  area: number;
  samples: Sample[];
}

export async function mapObjects<Result>(
  frames: Frame[],
  belt: Belt | undefined,
  visit: (surface: Surface, frame: Frame, count: number) => Result,
): Promise<Result[]> {
  const byFrame = await mapFrames(frames, (cells, frame) => {
    const objects = findObjects(cells, belt);
    return inWorkspace(cells.labels.length, (workspace) =>
      mapSurfaces(workspace, cells, objects, (surface) => visit(surface, frame, objects.list.length)),
    );
  });
  return byFrame.flat();
}

export const sampleObjects = (frames: Frame[], belt: Belt | undefined): Promise<SoundObject[]> =>
  mapObjects(frames, belt, (surface, frame, count) => ({
    frame,
    fold: Math.floor((foldCount * frames.indexOf(frame)) / frames.length),
    area: surface.area,
    samples: sampleCells(
      surface.planes,
      surfaceFeatures(surface),
      Math.max(sampleCount / frames.length / count, leastPerObject),
    ),
  }));

function fitSurface(objects: SoundObject[], usualArea: number): Sound {
  const samples = objects.flatMap((object) => object.samples);
  const common = fitMixture(samples, commonComponents);
  const surprises = surpriseOf(samples, common);
  const level = quantile(surprises, 1 - rareShare);
  const rare = fitMixture(
    samples.filter((_, index) => (surprises[index] as number) >= level),
    rareComponents,
  );
  // Surprise has no zero of its own. The median sample gets what it would have under one Gaussian, counted from the peak.
  const shift = (samples[0]?.length ?? 0) / 2 - median(surprises);
  return { common: shifted(common, shift), rare: shifted(rare, shift - Math.log(rareShare)), usualArea };
}

function withoutSuspects(objects: SoundObject[]): SoundObject[] {
  const rough = fitMixture(
    objects.flatMap(({ samples }) => samples),
    1,
  );
  const oddness = objects.map(({ samples }) => quantile(surpriseOf(samples, rough), 0.75));
  const level = quantile(oddness, 1 - suspectShare);
  return objects.filter((_, index) => !((oddness[index] as number) > level));
}

export const valuesOf = (figures: ReturnType<typeof measure>) =>
  Object.fromEntries(figureNames.map((name) => [name, figures[name].value])) as Values;

export async function learnSound(frames: Frame[], objects: SoundObject[], belt: Belt | undefined) {
  const usualArea = belt ? median(objects.map(({ area }) => area)) : 0;
  const measureHeldOut = (fitted: SoundObject[], withRare: boolean) => {
    const mixtures = Array.from({ length: foldCount }, (_, fold) => {
      const others = fitted.filter((object) => object.fold !== fold);
      const fit = fitSurface(others.length > 0 ? others : fitted, usualArea);
      return withRare ? fit : { ...fit, rare: fit.common };
    });
    let index = 0;
    return mapObjects(frames, belt, (surface) =>
      valuesOf(measure(surface, mixtures[objects[index++]?.fold ?? 0] as Sound)),
    );
  };

  const mistakes: (FigureName | undefined)[] = findMistakes(await measureHeldOut(withoutSuspects(objects), false));
  const kept = objects.filter((_, index) => !mistakes[index]);
  const values = await measureHeldOut(kept, true);
  return { surface: fitSurface(kept, usualArea), kept, values, mistakes };
}
