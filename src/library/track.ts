// The library's way from the inspections of successive frames to items.
import * as z from 'zod/mini';
import { GradingError } from '../grading/errors.ts';
import type { Inspection } from '../grading/types.ts';
import { checkModel, type Model } from '../pipeline/model.ts';
import { recipeOf, recipeSettings } from '../pipeline/recipe.ts';
import { itemRulesOf, pictureOf, whyUntrackable } from '../pipeline/tracking.ts';
import { judgeItem } from '../tracking/item.ts';
import { Tracker } from '../tracking/tracker.ts';
import type { Item, Passage } from '../tracking/types.ts';
import { checkOptions } from './checks.ts';
import type { InspectOptions } from './grading.ts';

/** What `inspect` gave for a frame, and what its items are to say of it. */
export interface TrackedFrame extends Pick<Inspection, 'width' | 'height' | 'objects' | 'camera'> {
  /** Default: its place among the frames, from 0. */
  id?: string;
  time?: string;
  tags?: Record<string, string>;
}

export type TrackOptions = Pick<InspectOptions, 'scoreLimit' | 'mmPerPixel' | 'grades'>;

const { scoreLimit, mmPerPixel } = recipeSettings;
const optionsSchema = z.strictObject({ scoreLimit, mmPerPixel });
const invalid = (message: string) => new GradingError('invalid', message);

/**
 * Yields each item as it leaves the view, and after the last frame those that are still in it. `frames` are in the
 * order of capture, with `undefined` for one that was lost.
 */
export async function* track(
  frames: Iterable<TrackedFrame | undefined> | AsyncIterable<TrackedFrame | undefined>,
  given: Model,
  { grades, ...options }: TrackOptions = {},
): AsyncGenerator<Item> {
  const model = checkModel(given, 'The model');
  if (whyUntrackable({}, model)) throw invalid('Tracking needs a model with a belt. Teach it with `empty` images too.');
  const rules = itemRulesOf(recipeOf(checkOptions(optionsSchema, options, invalid)), { model, grades });
  const judge = (passage: Passage) => judgeItem(passage, () => rules);
  const tracker = new Tracker();
  let place = 0;
  for await (const frame of frames) {
    if (frame && !Array.isArray(frame.objects))
      throw invalid(`Frame ${place} has no \`objects\`. Give what inspect returns.`);
    const { id = String(place), time = '', tags = {} } = frame ?? {};
    yield* tracker.add({ id, time, tags, picture: frame && pictureOf(frame) }).map(judge);
    place++;
  }
  yield* tracker.finish().map(judge);
}
