// Turns the outcomes of frames, in the order of capture, into items.
import { pictureOf } from '../../pipeline/tracking.ts';
import type { Run } from '../../runs/record/run-file.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { hasResult, type Outcome } from '../../shared/contracts/result.ts';
import { readDetails } from '../../shared/contracts/result-files.ts';
import { judgeItem } from '../../tracking/item.ts';
import { provenSteps } from '../../tracking/numbering.ts';
import { Tracker, type TrackerState } from '../../tracking/tracker.ts';
import type { Item, Passage, Picture, Point } from '../../tracking/types.ts';
import type { Patiently, RunRules } from './rules.ts';

export interface JoinerOptions {
  run: Run;
  rules: RunRules;
  patiently: Patiently;
}

export interface JoinerState {
  tracker: TrackerState;
  /** Of the last joined picture: how many strips ago it began, and how long each of them was. */
  strips?: { sinceStart: number; length: number };
}

export class Joiner {
  readonly state: JoinerState;
  readonly #options: JoinerOptions;
  readonly #tracker: Tracker;

  constructor(options: JoinerOptions, state?: JoinerState) {
    this.#options = options;
    this.#tracker = new Tracker(state?.tracker);
    this.state = { ...state, tracker: this.#tracker.state };
  }

  /** Reads what `add` needs. Gives nothing for a frame that showed nothing that can be followed. */
  async pictureOf(frame: Frame, outcome?: Outcome): Promise<Picture | undefined> {
    const { run, rules, patiently } = this.#options;
    if (!hasResult(outcome) || (run.recipe.strips && !frame.earlierStrips)) return undefined;
    await rules.load(frame.switch);
    const isBare = !outcome.objectCount && !outcome.partialCount;
    const details = isBare
      ? { objects: [] }
      : (outcome.details ?? (await patiently(() => readDetails(run.store, run.name, frame, outcome))));
    return pictureOf({ ...outcome, objects: details?.objects });
  }

  /** Gives the items that this frame shows to have gone. It is `steps` frames on from the last. */
  add(frame: Frame, picture: Picture | undefined, steps: number): Item[] {
    const { id, receivedAt: time, tags, switch: rules } = frame;
    const shift = this.#shiftOfStrips(frame, picture, steps);
    // Strips keep the full count, since an item across one that may be missing must not pass.
    return this.#judge(this.#tracker.add({ id, time, tags, picture, steps: provenSteps(frame, steps), shift, rules }));
  }

  finish = (options?: { goesOn: boolean }) => this.#judge(this.#tracker.finish(options));

  #judge = (passages: Passage[]) => passages.map((passage) => judgeItem(passage, this.#options.rules.get));

  /** The goods move back by the strips that the last joined picture had at its start, and this one lacks. */
  #shiftOfStrips({ earlierStrips }: Frame, picture: Picture | undefined, steps: number): Point | undefined {
    const { strips } = this.state;
    if (strips) strips.sinceStart += steps;
    if (!picture || !earlierStrips) return undefined;
    const isRight = this.#options.run.recipe.strips === 'right';
    const count = earlierStrips.length + 1;
    const moved = strips ? (count - strips.sinceStart) * strips.length : 0;
    this.state.strips = { sinceStart: count, length: (isRight ? picture.width : picture.height) / count };
    return isRight ? { x: moved, y: 0 } : { x: 0, y: moved };
  }
}
