// Teaches a model from sound examples: the scale, then the belt, then the surface of sound goods, and last the limits.
import { segment } from '../../segmentation/index.ts';
import type { SegmentOptions } from '../../segmentation/types.ts';
import { GradingError } from '../errors.ts';
import type { Example } from '../examples.ts';
import { causes, measure } from './figures.ts';
import type { Belt, FigureName, VerdictModel } from './model.ts';
import { learnBelt } from './teaching/belt.ts';
import { learnColour, sampleSpectra } from './teaching/colour.ts';
import { learnFaults } from './teaching/faults.ts';
import { type Frame, framesOf, mapFrames, mapObjects } from './teaching/frames.ts';
import { capMistakes, findMistakes, setLimits, valuesOf } from './teaching/limits.ts';
import {
  fitSound,
  foldCount,
  measureHeldOut,
  type SoundObject,
  sampleObjects,
  withoutSuspects,
} from './teaching/sound.ts';
import { spaced } from './teaching/statistics.ts';

const leastObjects = 20;
/** How many sound frames show the scale and the colours. */
const surveyedFrames = 12;
/** Of the usual object. Less than this in an empty frame is no news. */
const sliverShare = 0.25;

interface Unlike {
  name: string;
  reason: string;
}

export interface TaughtVerdict {
  model: VerdictModel;
  /** The scale that the examples were segmented at, and that frames should be. */
  fullScale: number;
  /** Examples that look like mistakes. Teaching left out what is odd in them. */
  unlike: Unlike[];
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
    spectra.push(sampleSpectra(image, segmentation.labels));
  }

  return { fullScale, colour: learnColour(spectra) };
}

async function withMarks(frames: Frame[]): Promise<Frame[]> {
  const isMarked = await mapFrames(frames, ({ unmarked }) => unmarked !== undefined);
  return frames.filter((_, index) => isMarked[index]);
}

function oddSound(frames: Frame[], objects: SoundObject[], mistakes: (FigureName | undefined)[]): Unlike[] {
  const reasons = new Map<Frame, string | undefined>();
  for (const [index, { frame }] of objects.entries()) {
    const figure = mistakes[index];
    reasons.set(frame, figure ? causes[figure] : reasons.get(frame));
  }
  return frames.flatMap((frame) => {
    const reason = reasons.has(frame) ? reasons.get(frame) : 'it shows no goods';
    return reason ? [{ name: frame.name, reason }] : [];
  });
}

async function oddEmpty(frames: Frame[], belt: Belt | undefined, usualArea: number): Promise<Unlike[]> {
  const areas = await mapObjects(frames, belt, ({ area }) => area);
  return frames
    .filter((_, index) => areas[index]?.some((area) => area > sliverShare * usualArea))
    .map(({ name }) => ({ name, reason: 'it shows more than the belt' }));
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
  const frames = framesOf(examples, colour, { ...options, fullScale });
  const ofKind = (kind: Example['kind']) => frames.filter((frame) => frame.kind === kind);
  const [sound, empty, faulty] = [ofKind('sound'), ofKind('empty'), ofKind('faulty')];

  const belt = empty.length > 0 ? await learnBelt(sound, empty) : undefined;
  const objects = await sampleObjects(sound, belt);
  // Twenty frames are enough even if a few of them turn out to show nothing.
  if (objects.length < (sound.length < leastObjects ? leastObjects : leastObjects / 2))
    throw tooFew(`the ${sound.length} sound frames hold ${objects.length}`);

  const screened = await measureHeldOut(objects, withoutSuspects(objects), belt);
  const mistakes = findMistakes(screened);
  const kept = objects.filter((_, index) => !mistakes[index]);
  const surface = fitSound(kept, belt);

  const firstLimits = setLimits(capMistakes(screened, mistakes), [], falseRejects);
  const faults = await learnFaults([...faulty, ...(await withMarks(ofKind('other')))], belt, surface, firstLimits);
  const values = await measureHeldOut(objects, kept, belt, faults);
  const faultyValues = await mapObjects(faulty, belt, (object) => valuesOf(measure(object, surface, faults)));
  const limits = setLimits(capMistakes(values, mistakes), faultyValues, falseRejects);
  return {
    model: { colour, ...(belt && { belt }), sound: surface, ...(faults && { faults }), limits },
    fullScale,
    unlike: [...oddSound(sound, objects, mistakes), ...(await oddEmpty(empty, belt, surface.usualArea))],
    soundObjects: kept.length,
  };
}
