// Learns a line's colours, belt and camera from its sound and empty examples.
import { learnBelt } from '../belt/learn.ts';
import type { Example } from '../examples.ts';
import { findObjects } from '../objects/find.ts';
import { median, spaced } from '../statistics/summaries.ts';
import { readCells } from './cells.ts';
import { learnColour, sampleSpectra } from './colour.ts';
import type { SceneModel } from './model.ts';
import type { SceneOptions } from './read.ts';

/** How many sound frames show the colours. */
const surveyedFrames = 12;
const mostFrames = 60;
/** Of the usual object. Less than this in an empty frame is no news. */
const sliverShare = 0.25;

export interface LearntScene {
  model: SceneModel;
  /** Examples that look misfiled. */
  unlike: { name: string; reason: string }[];
}

/** There must be a sound example. The same examples in the same order give the same model. */
export async function learnScene(examples: Example[], options: SceneOptions = {}): Promise<LearntScene> {
  const ofKind = (kind: Example['kind']) => examples.filter((example) => example.kind === kind);
  const spectra: number[][][] = [];
  for (const example of spaced(ofKind('sound'), surveyedFrames))
    spectra.push(sampleSpectra((await example.load()).image, options));
  const colour = learnColour(spectra);
  if (ofKind('empty').length === 0) return { model: { colour }, unlike: [] };

  async function framesOf(kind: Example['kind']) {
    const frames = [];
    for (const example of spaced(ofKind(kind), mostFrames))
      frames.push({ name: example.name, ...readCells((await example.load()).image, colour, options) });
    return frames;
  }
  const [sound, empty] = [await framesOf('sound'), await framesOf('empty')];
  const belt = learnBelt(sound, empty);
  const usualArea = median(sound.flatMap((cells) => findObjects(cells, belt).list.map(({ area }) => area)));
  const unlike = empty
    .filter((cells) => findObjects(cells, belt).list.some(({ area }) => area > sliverShare * usualArea))
    .map(({ name }) => ({ name, reason: 'it shows more than the belt' }));
  return { model: { colour, belt, usualArea }, unlike };
}
