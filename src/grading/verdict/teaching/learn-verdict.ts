// Learns a verdict from the examples: the scene, then each measure, and last the calibration.
import { GradingError } from '../../errors.ts';
import type { Example } from '../../examples.ts';
import { measures } from '../../measures/index.ts';
import { learnScene } from '../../scene/learn.ts';
import type { SceneOptions } from '../../scene/read.ts';
import { median, rounded } from '../../statistics/summaries.ts';
import { type Calibration, scoreOf } from '../calibration.ts';
import type { VerdictModel } from '../model.ts';
import type { Values } from '../readings.ts';
import { calibrate } from './calibrate.ts';
import { type ExampleScene, scenesOf } from './example-scenes.ts';
import { foldCount } from './folds.ts';
import { type ExampleObject, fitMeasures, readHeldOut, sampleObjects } from './held-out.ts';
import { areAnotherKind, areFew, type Odd, oddParts, oddSurfaces } from './misfiled.ts';

const leastObjects = 20;

export interface TeachingHooks {
  /** Called now and then with the share of the work that is done. */
  onProgress?: (share: number) => void;
  /** Called once for each example with what was taken for its objects: a number for each cell of 2 × 2 pixels, and 0 on the belt. */
  onObjects?: (name: string, objects: { width: number; height: number; numbers: Uint32Array }) => void;
}

interface Unlike {
  name: string;
  reason: string;
}

export interface LearntVerdict {
  model: VerdictModel;
  /** Examples to check, and what was done with each. */
  unlike: Unlike[];
  /** How many sound objects the model stands on. */
  soundObjects: number;
  /** Each example's highest score, by a fit that left it out. */
  heldOut: Record<'sound' | 'faulty', { name: string; score: number }[]>;
}

type Read = Map<ExampleObject, Values>;

const measureNames = (needsFaulty: boolean) =>
  Object.keys(measures).filter((name) => Boolean(measures[name]?.needsFaulty) === needsFaulty);

const tooFew = (found: string) =>
  new GradingError(
    'examples',
    `Teaching needs at least ${leastObjects} sound objects in ${foldCount} frames or more, but ${found}. Add sound examples.`,
  );

function requireEnough(frameCount: number, objects: ExampleObject[]): void {
  const distinct = objects.filter(({ copyOf }) => !copyOf);
  const copies = objects.length - distinct.length;
  // Twenty frames are enough even if a few of them turn out to show nothing.
  const least = frameCount - copies < leastObjects ? leastObjects : leastObjects / 2;
  if (distinct.length >= least && new Set(distinct.map(({ example }) => example)).size >= foldCount) return;
  throw tooFew(
    `the ${frameCount} sound frames hold ${distinct.length}${copies > 0 ? `, and ${copies} copies of those` : ''}`,
  );
}

/** Shows each example's objects, and gives the areas of the sound ones. */
async function survey(scenes: ExampleScene[], { onObjects }: TeachingHooks) {
  const areas: number[] = [];
  const blank: Unlike[] = [];
  for (const example of scenes) {
    const { cells, objects, camera } = await example.read();
    onObjects?.(example.name, { width: cells.width, height: cells.height, numbers: objects.numbers });
    if (example.kind !== 'sound') continue;
    for (const { area } of objects.list) areas.push(area);
    if (objects.list.length === 0)
      blank.push({ name: example.name, reason: `set aside: ${camera?.cause ?? 'it shows no goods'}` });
  }
  return { areas, blank };
}

/** A faulty frame's other objects may be sound, so only its marked ones count, or else its worst. */
function faultyAmong(objects: ExampleObject[], read: Read, calibration: Calibration): ExampleObject[] {
  const score = (object: ExampleObject) => scoreOf(read.get(object) ?? {}, calibration);
  return [...new Set(objects.map(({ example }) => example))].flatMap((example) => {
    const own = objects.filter((object) => object.example === example);
    const marked = own.filter(({ isMarked }) => isMarked);
    return marked.length > 0 || example.kind !== 'faulty'
      ? marked
      : own.sort((a, b) => score(b) - score(a)).slice(0, 1);
  });
}

function scoresByExample(objects: ExampleObject[], read: Read, calibration: Calibration) {
  const scores = new Map<string, number>();
  for (const object of objects) {
    const { name } = object.example;
    scores.set(name, Math.max(scores.get(name) ?? 0, rounded(scoreOf(read.get(object) ?? {}, calibration))));
  }
  return Array.from(scores, ([name, score]) => ({ name, score }));
}

/** The same examples in the same order give the same model. */
export async function learnVerdict(
  examples: Example[],
  { falseRejects, options, hooks = {} }: { falseRejects: number; options: SceneOptions; hooks?: TeachingHooks },
): Promise<LearntVerdict> {
  const soundCount = examples.filter(({ kind }) => kind === 'sound').length;
  if (soundCount < foldCount) throw tooFew(`there are ${soundCount} sound frames`);
  let steps = 0;
  const stepDone = () => hooks.onProgress?.(Math.min(++steps / (foldCount + 5), 1));

  const { model: scene, unlike } = await learnScene(examples, options);
  const scenes = scenesOf(examples, scene, options);
  const { areas, blank } = await survey(scenes, hooks);
  const usualArea = scene.usualArea ?? median(areas);
  stepDone();

  const sample = (kinds: string[]) =>
    sampleObjects(
      scenes.filter(({ kind }) => kinds.includes(kind)),
      usualArea,
      areas.length,
    );
  const [found, suspected] = [await sample(['sound']), await sample(['faulty', 'other'])];
  requireEnough(soundCount, found);
  const distinct = found.filter(({ copyOf }) => !copyOf);
  let sound = distinct;
  const notes = [...blank, ...unlike];
  for (const { example, copyOf } of found)
    if (copyOf) notes.push({ name: example.name, reason: `counted once: it is a copy of ${copyOf.name}` });
  const areFewWith = (odd: Odd[]) => areFew(distinct.length - sound.length + odd.length, distinct.length);
  /** Names the odd objects, and gives the others, or all if they are no mistakes. */
  function without(odd: Odd[], areMistakes: boolean, done: string): ExampleObject[] {
    const outcome = areMistakes ? done : `taught as sound, since ${odd.length} look like this`;
    for (const { object, cause } of odd) {
      const isAlone = found.every(({ example, number }) => example !== object.example || number === object.number);
      notes.push({
        name: object.example.name,
        reason: `${isAlone ? '' : 'one of its objects is '}${outcome}: ${cause}`,
      });
    }
    return sound.filter((object) => !areMistakes || !odd.some((each) => each.object === object));
  }
  stepDone();

  // Many faulty ones hide the fainter among them, which show once the plain ones are gone.
  for (let before = Infinity; !areFew(before - sound.length, distinct.length); ) {
    const odd = await oddSurfaces(sound, usualArea);
    const isKind = odd.length > 0 && !areFewWith(odd) && (await areAnotherKind(odd, sound, usualArea));
    // A kind that was added as a batch lies in one fold. Held out whole, it would raise the limit for all.
    if (isKind) for (const [index, { object }] of odd.entries()) object.fold = index % foldCount;
    before = sound.length;
    sound = without(odd, !isKind, 'set aside');
  }
  stepDone();

  const read: Read = new Map();
  const valuesOf = (objects: ExampleObject[]) => objects.map((object) => read.get(object) ?? {});
  async function readAlso(objects: ExampleObject[], names: string[], faulty: ExampleObject[], onFold?: () => void) {
    const values = await readHeldOut(objects, usualArea, { names, sound, faulty }, onFold);
    for (const [index, object] of objects.entries()) read.set(object, { ...read.get(object), ...values[index] });
  }
  const candidates = suspected.filter(({ copyOf }) => !copyOf);
  await readAlso([...distinct, ...candidates], measureNames(false), [], stepDone);
  // A rare kind of sound goods must still be learnt, and one odd place teaches little else.
  const spotted = oddParts(sound, valuesOf(sound));
  const plain = without(spotted, areFewWith(spotted), 'left out of the limit');
  const faulty = faultyAmong(candidates, read, calibrate(valuesOf(plain), [], falseRejects));
  if (faulty.length > 0) await readAlso([...distinct, ...faulty], measureNames(true), faulty);
  stepDone();

  const calibration = calibrate(valuesOf(plain), valuesOf(faulty), falseRejects, distinct.length - plain.length);
  const names = Object.keys(measures).filter((name) =>
    Object.keys(measures[name]?.figures ?? {}).some((figure) => calibration.scales[figure]),
  );
  const fits = fitMeasures({ names, sound, faulty });
  const held = Object.keys(fits).flatMap((name) => Object.keys(measures[name]?.figures ?? {}));
  calibration.scales = Object.fromEntries(
    Object.entries(calibration.scales).filter(([figure]) => held.includes(figure)),
  );
  stepDone();
  return {
    model: { scene, usualArea, measures: fits, calibration },
    unlike: notes.filter((note, index) => notes.findIndex(({ name }) => name === note.name) === index),
    soundObjects: sound.length,
    heldOut: {
      sound: scoresByExample(distinct, read, calibration),
      faulty: scoresByExample(faulty, read, calibration),
    },
  };
}
