// Each cell's colour, contrast and roughness, against mixtures of Gaussians that describe those of sound goods.
import * as z from 'zod/mini';
import type { Plane } from '../planes/planes.ts';
import { fitMixture, shifted } from '../statistics/mixture.ts';
import { type Sample, sampleCells, surpriseOf } from '../statistics/samples.ts';
import { hasFeatures, type Mixture, mixtureSchema } from '../statistics/schemas.ts';
import { quantile, spaced } from '../statistics/summaries.ts';
import type { Surface } from '../verdict/surface.ts';
import { type Measure, peakOf } from './measure.ts';

/** `surface` is the surprise that this share of the object exceeds. */
export const largeShare = 0.25;
/** In nats. Surprise has no zero of its own, and with this one a ratio means as much in grey as in colour. */
const usualSurface = 5.5;
const sampleCount = 30_000;
const components = 6;
/** A stalk is too small a part of a fruit to get a component, so these least likely shares of the samples get some of their own. */
const rareShare = 0.06;
const rarestShare = 0.01;

export interface ColourFit {
  /** Most of the surface of sound goods. */
  common: Mixture;
  /** What they show in small parts only. */
  rare: Mixture;
}

/** Each channel has three features. */
export const cellMixtureSchema = (channels: number) =>
  mixtureSchema.check(z.refine((mixture) => hasFeatures(mixture, 3 * channels), 'it does not fit the bands'));

export const sampleSurface = ({ planes, features }: Surface, count: number, within?: Plane) =>
  sampleCells(planes, features, Math.ceil(sampleCount / count), within);

export function splitByLikelihood(samples: Sample[], mixture: Mixture, unlikelyShare: number) {
  const surprises = surpriseOf(samples, mixture);
  const level = quantile(surprises, 1 - unlikelyShare);
  return {
    likely: samples.filter((_, index) => (surprises[index] as number) <= level),
    unlikely: samples.filter((_, index) => (surprises[index] as number) >= level),
  };
}

export function fitColour(objects: Sample[][]): ColourFit {
  const samples = objects.flat();
  const some = spaced(samples, 1500);
  const { likely, unlikely } = splitByLikelihood(samples, fitMixture(some, components), rareShare);
  const common = fitMixture(likely, components);
  const rare = shifted(fitMixture(unlikely, components / 2), -Math.log(rareShare));
  const { unlikely: least } = splitByLikelihood(unlikely, [...common, ...rare], rarestShare / rareShare);
  const rarest = shifted(fitMixture(least, components / 2), -Math.log(rarestShare));
  const shift = usualSurface - quantile(surpriseOf(some, common), 1 - largeShare);
  return { common: shifted(common, shift), rare: shifted([...rare, ...rarest], shift) };
}

export const colour: Measure<ColourFit, Sample[]> = {
  revision: 1,
  figures: {
    surface: {
      cause: 'its colour or roughness is unlike that of sound goods',
      extent: 'whole',
      isSharp: true,
      weight: 1.5,
    },
    patch: { cause: 'a patch is unlike sound goods', extent: 'part', isSharp: true, weight: 0.8 },
  },
  schema: (channels) => z.strictObject({ common: cellMixtureSchema(channels), rare: cellMixtureSchema(channels) }),
  sample: (surface, count) => sampleSurface(surface, count),
  fit: fitColour,
  read(surface, { common, rare }) {
    const { planes, features, area, seenShare } = surface;
    const surprise = planes.surprise(features, common);
    const patch = peakOf(surface, () => planes.smooth(planes.surprise(features, rare, surprise), [1]));
    // The sliver that shows of a cut fruit may be all shade, and is no large part of that fruit.
    return {
      surface: { value: planes.levelExceededBy(surprise, (largeShare * area) / seenShare), map: patch.map },
      patch,
    };
  },
};
