// Teaches a model from sound examples: the scale, then the belt, then the surface of sound goods, and last the limits.
import { segment } from '../../segmentation/index.ts';
import type { SegmentOptions } from '../../segmentation/types.ts';
import { GradingError } from '../errors.ts';
import type { Example } from '../examples.ts';
import { causes } from './figures.ts';
import type { VerdictModel } from './model.ts';
import { learnBelt } from './teaching/belt.ts';
import { learnColour, sampleSpectra } from './teaching/colour.ts';
import { framesOf } from './teaching/frames.ts';
import { setLimits } from './teaching/limits.ts';
import { variancesOf } from './teaching/mixture.ts';
import { foldCount, learnSound, sampleObjects } from './teaching/sound.ts';
import { rounded, spaced } from './teaching/statistics.ts';

const leastObjects = 20;
/** How many sound frames show the scale and the colours. */
const surveyedFrames = 12;

export interface TaughtVerdict {
  model: VerdictModel;
  /** The scale that the examples were segmented at, and that frames should be. */
  fullScale: number;
  /** Examples that look like mistakes. Teaching left out what is odd in them. */
  unlike: { name: string; reason: string }[];
  /** How many sound objects the model stands on. */
  soundObjects: number;
}

async function survey(sound: Example[], options: SegmentOptions) {
  const spectra: number[][][] = [];
  let fullScale = 0;
  for (const example of spaced(sound, surveyedFrames)) {
    const { image } = await example.load();
    const segmentation = await segment(image, options);
    fullScale = Math.max(fullScale, segmentation.fullScale);
    if (segmentation.regionCount > 0) spectra.push(sampleSpectra(image, segmentation.labels));
  }
  if (spectra.length === 0) {
    throw new GradingError(
      'examples',
      'The sound frames have no valid pixel. Check their mask and their nodata value.',
    );
  }
  return { fullScale, colour: learnColour(spectra) };
}

const tooFew = (found: string) =>
  new GradingError(
    'examples',
    `Teaching needs at least ${leastObjects} sound objects in ${foldCount} frames or more, but ${found}. Add sound examples.`,
  );

export async function teachVerdict(
  given: Example[],
  { falseRejects, options }: { falseRejects: number; options: SegmentOptions },
): Promise<TaughtVerdict> {
  const examples = given.toSorted((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
  const soundExamples = examples.filter(({ kind }) => kind === 'sound');
  if (soundExamples.length < foldCount) throw tooFew(`there are ${soundExamples.length} sound frames`);
  const { fullScale, colour } = await survey(soundExamples, options);
  const { sound, empty } = framesOf(examples, colour, { ...options, fullScale });

  const belt = empty.length > 0 ? await learnBelt(sound, empty) : undefined;
  const objects = await sampleObjects(sound, belt);
  if (Math.max(objects.length, sound.length) < leastObjects)
    throw tooFew(`the ${sound.length} sound frames hold ${objects.length}`);
  const { surface, kept, values, mistakes } = await learnSound(sound, objects, belt);

  const unlike = objects.flatMap(({ frame }, index) => {
    const figure = mistakes[index];
    return figure ? [{ name: frame.name, reason: causes[figure] }] : [];
  });
  const contrasts = variancesOf(kept.flatMap(({ samples }) => samples))
    .filter((_, feature) => feature % 3 === 1)
    .map((variance) => rounded(Math.sqrt(variance)));
  const limits = setLimits(
    values.filter((_, index) => !mistakes[index]),
    falseRejects,
  );
  return {
    model: { colour, ...(belt && { belt }), sound: surface, contrasts, limits },
    fullScale,
    unlike,
    soundObjects: kept.length,
  };
}
