// Teaches a model from sound examples: the scale, then the belt, then the surface of sound goods, and last the limits.
import { fullScaleOf } from '../../segmentation/index.ts';
import type { SegmentOptions } from '../../segmentation/types.ts';
import { GradingError } from '../errors.ts';
import type { Example } from '../examples.ts';
import { causes, measure } from './figures.ts';
import type { FigureName, VerdictModel } from './model.ts';
import { learnScene } from '../scene/learn.ts';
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
import { spaced } from '../statistics/summaries.ts';

const leastObjects = 20;
/** How many sound frames show the scale. */
const surveyedFrames = 12;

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
  let fullScale = 0;
  for (const example of spaced(soundExamples, surveyedFrames))
    fullScale = Math.max(fullScale, fullScaleOf((await example.load()).image, options));
  const { model: scene, unlike } = await learnScene(examples, options);
  const frames = framesOf(examples, scene, options);
  const ofKind = (kind: Example['kind']) => frames.filter((frame) => frame.kind === kind);
  const [sound, faulty] = [ofKind('sound'), ofKind('faulty')];

  const { belt } = scene;
  const objects = await sampleObjects(sound);
  // Twenty frames are enough even if a few of them turn out to show nothing.
  if (objects.length < (sound.length < leastObjects ? leastObjects : leastObjects / 2))
    throw tooFew(`the ${sound.length} sound frames hold ${objects.length}`);

  const screened = await measureHeldOut(objects, withoutSuspects(objects), belt);
  const mistakes = findMistakes(screened);
  const kept = objects.filter((_, index) => !mistakes[index]);
  const surface = fitSound(kept, belt);

  const firstLimits = setLimits(capMistakes(screened, mistakes), [], falseRejects);
  const faults = await learnFaults([...faulty, ...(await withMarks(ofKind('other')))], surface, firstLimits);
  const values = await measureHeldOut(objects, kept, belt, faults);
  const faultyValues = await mapObjects(faulty, (object) => valuesOf(measure(object, surface, faults)));
  const limits = setLimits(capMistakes(values, mistakes), faultyValues, falseRejects);
  return {
    model: { ...scene, sound: surface, ...(faults && { faults }), limits },
    fullScale,
    unlike: [...oddSound(sound, objects, mistakes), ...unlike],
    soundObjects: kept.length,
  };
}
