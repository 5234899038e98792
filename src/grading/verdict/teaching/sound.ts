// Learns the surface of sound goods, and measures each sound object against a fit that left it out.
import { measure } from '../figures.ts';
import type { Sound } from '../model.ts';
import type { Belt } from '../../scene/model.ts';
import type { Mixture } from '../../statistics/schemas.ts';
import { surfaceFeatures } from '../surface.ts';
import { type Frame, mapObjects } from './frames.ts';
import { type Values, valuesOf } from './limits.ts';
import { fitMixture, shifted } from '../../statistics/mixture.ts';
import { type Sample, sampleCells, surpriseOf } from '../../statistics/samples.ts';
import { median, quantile, rounded, spaced } from '../../statistics/summaries.ts';

const sampleCount = 60_000;
const leastPerObject = 50;
const commonComponents = 6;
/** A stalk is too small a part of a fruit to get a component, so the least likely samples get some of their own. */
const rareShare = 0.06;
const rarestShare = 0.01;
const rareComponents = 3;

/** A channel that never varied still has this much. */
const leastContrast = 1e-6;
export const foldCount = 4;
/** The share of the objects that is left out of the fit in the search for mistakes, so that they cannot vouch for each other. */
const suspectShare = 0.15;

export interface SoundObject {
  frame: Frame;
  /** Frames that follow each other are alike, so each fold is a run of them. */
  fold: number;
  area: number;
  samples: Sample[];
}

export async function sampleObjects(frames: Frame[]): Promise<SoundObject[]> {
  const byFrame = await mapObjects(frames, (surface, count) => {
    const wanted = Math.max(sampleCount / frames.length / count, leastPerObject);
    return { area: surface.area, samples: sampleCells(surface.planes, surfaceFeatures(surface), wanted) };
  });
  return frames.flatMap((frame, index) =>
    (byFrame[index] ?? []).map((object) => ({
      ...object,
      frame,
      fold: Math.floor((foldCount * index) / frames.length),
    })),
  );
}

const samplesOf = (objects: SoundObject[]) => objects.flatMap(({ samples }) => samples);

/** Surprise has no zero of its own. This gives the median sample what it would have under one Gaussian, counted from the peak. */
const shiftFor = (samples: Sample[], mixture: Mixture) =>
  (samples[0]?.length ?? 0) / 2 - median(surpriseOf(spaced(samples, 5000), mixture));

function splitByLikelihood(samples: Sample[], mixture: Mixture, unlikelyShare: number) {
  const surprises = surpriseOf(samples, mixture);
  const level = quantile(surprises, 1 - unlikelyShare);
  return {
    likely: samples.filter((_, index) => (surprises[index] as number) <= level),
    unlikely: samples.filter((_, index) => (surprises[index] as number) >= level),
  };
}

function fitSurface(objects: SoundObject[]): Pick<Sound, 'common' | 'rare' | 'shift'> {
  const samples = samplesOf(objects);
  const { likely, unlikely } = splitByLikelihood(
    samples,
    fitMixture(spaced(samples, 3000), commonComponents),
    rareShare,
  );
  const common = fitMixture(likely, commonComponents);
  const rare = shifted(fitMixture(unlikely, rareComponents), -Math.log(rareShare));
  const { unlikely: least } = splitByLikelihood(unlikely, [...common, ...rare], rarestShare / rareShare);
  const rarest = shifted(fitMixture(least, rareComponents), -Math.log(rarestShare));
  const shift = rounded(shiftFor(samples, common));
  return { shift, common: shifted(common, shift), rare: shifted([...rare, ...rarest], shift) };
}

const usualAreaOf = (objects: SoundObject[], belt: Belt | undefined) =>
  belt ? median(objects.map(({ area }) => area)) : 0;

export function fitSound(objects: SoundObject[], belt: Belt | undefined): Sound {
  const samples = spaced(samplesOf(objects), 5000);
  // Each channel has three features: its value, its contrast and its variation.
  return {
    ...fitSurface(objects),
    contrasts: (samples[0] ?? []).flatMap((_, feature) =>
      feature % 3 === 1
        ? [rounded(median(samples.map((sample) => Math.abs(sample[feature] as number))) + leastContrast)]
        : [],
    ),
    usualArea: usualAreaOf(objects, belt),
  };
}

export function withoutSuspects(objects: SoundObject[]): SoundObject[] {
  const rough = fitMixture(samplesOf(objects), 1);
  const oddness = objects.map(({ samples }) => quantile(surpriseOf(samples, rough), 0.75));
  const level = quantile(oddness, 1 - suspectShare);
  return objects.filter((_, index) => !((oddness[index] as number) > level));
}

/** The figures of all `objects`, each against those of `fitted` that are in other folds. */
export async function measureHeldOut(
  objects: SoundObject[],
  fitted: SoundObject[],
  belt: Belt | undefined,
  faults?: Mixture,
): Promise<Values[]> {
  const values: Values[] = [];
  for (const fold of new Set(objects.map((object) => object.fold))) {
    const others = fitted.filter((object) => object.fold !== fold);
    const sound = { ...fitSurface(others.length > 0 ? others : fitted), usualArea: usualAreaOf(objects, belt) };
    const frames = new Set(objects.filter((object) => object.fold === fold).map(({ frame }) => frame));
    const byFrame = await mapObjects([...frames], (surface) => valuesOf(measure(surface, sound, faults)));
    for (const object of byFrame.flat()) values.push(object);
  }
  return values;
}
