// Takes frames in order, measures the belt's shift between their pictures, and moves the tracks along by it.
import { changesBetween, firstChanges, fitNear, leastChange, type PicturePair } from './fit.ts';
import {
  expectedShift,
  isKnown,
  type Motion,
  measureShift,
  measureVelocity,
  unknownMotion,
  updateMotion,
} from './motion.ts';
import { isCut, lengthOf, type Place, PlaceGrid, placeOf, scaled, type Usual, usualOf, varietyOf } from './places.ts';
import { noTracks, Tracks, type TracksState } from './tracks.ts';
import type { Passage, Picture, Point, Seen, Sighting, Size } from './types.ts';

/** Plain JSON. A tracker that is made from it goes on exactly as the one that it came from. */
export interface TrackerState extends TracksState {
  motion: Motion;
  /** Pictures that wait for the velocity to be known, or that did not fit the one before them. */
  held: Seen[];
  /** Frames without a picture since the last with one. */
  skipped: number;
  /** The last picture that was followed. */
  last?: Size & { places: Place[] };
  /** Of the latest whole objects. */
  sizes: Usual[];
  /** As in `PicturePair`. */
  changes: number[];
}

/** The first velocity is measured on so many pictures with a whole object, or else on the second number of any. */
const [wholeForVelocity, mostForVelocity] = [5, 30];
/** So many pictures in a row that fit no shift show other goods. Fewer were spoilt. */
const picturesForBreak = 3;
const rememberedSizes = 200;

/** The `rules` of the frames that a state holds. */
export const rulesIn = ({ tracks, held }: TrackerState) =>
  [...tracks.flatMap(({ views }) => views), ...held].map(({ rules = 0 }) => rules);

const sizesOf = (objects: Picture['objects']) =>
  objects.map(({ box: { width, height }, area }) => ({ width, height, area }));

export class Tracker {
  readonly state: TrackerState;
  readonly #tracks: Tracks;
  #usual: Usual;

  constructor(state?: TrackerState) {
    this.state = state ?? {
      ...noTracks(),
      motion: unknownMotion(),
      held: [],
      skipped: 0,
      sizes: [],
      changes: [...firstChanges],
    };
    this.#tracks = new Tracks(this.state);
    this.#usual = usualOf(this.state.sizes);
  }

  /** Takes the next frame, and gives the items that it shows to have gone. */
  add(sighting: Sighting): Passage[] {
    const { state } = this;
    const { picture, steps = 1 } = sighting;
    if (picture) {
      const seen = { ...sighting, picture, steps: state.skipped + steps };
      state.skipped = 0;
      state.sizes = [...state.sizes, ...sizesOf(picture.objects.filter(({ touchesEdge }) => !touchesEdge))].slice(
        -rememberedSizes,
      );
      this.#measureUsual([seen, ...state.held]);
      this.#take(seen);
    } else state.skipped += steps;
    return this.#tracks.takePassages();
  }

  /**
   * Gives the items that are still in view, once there are no more frames. With `goesOn`, another tracker has the
   * frames that follow, and is left the items that it will see well enough.
   */
  finish({ goesOn = false } = {}): Passage[] {
    const { state } = this;
    this.#measureUsual(state.held);
    this.#followHeld();
    if (state.last) this.#tracks.finish(this.#usual, state.last, goesOn ? expectedShift(state.motion, 1) : undefined);
    return this.#tracks.takePassages();
  }

  /** Until an object has been seen whole, cut ones must do. */
  #measureUsual(pictures: Seen[]): void {
    const { sizes } = this.state;
    this.#usual = usualOf(sizes.length > 0 ? sizes : pictures.flatMap(({ picture }) => sizesOf(picture.objects)));
  }

  #take(seen: Seen): void {
    const { held, motion } = this.state;
    const hasObjects = seen.picture.objects.length > 0;
    if (seen.shift) {
      const pair = this.#pairFor(seen);
      const { shift } = fitNear(pair, seen.shift);
      if (lengthOf(shift) > 0) Object.assign(motion, { heading: shift, velocity: scaled(shift, 1 / seen.steps) });
      return this.#follow(seen, shift, pair);
    }
    if (!isKnown(motion, this.#usual) && (hasObjects || held.length > 0)) {
      held.push(seen);
      const withWhole = held.filter(({ picture }) => picture.objects.some(({ touchesEdge }) => !touchesEdge));
      if (withWhole.length >= wholeForVelocity || held.length >= mostForVelocity || !hasObjects) this.#followHeld();
      return;
    }
    const steps = held.reduce((sum, other) => sum + other.steps, seen.steps);
    if (this.#followIfFitting({ ...seen, steps })) held.length = 0;
    else if (held.push(seen) >= picturesForBreak) {
      this.#tracks.endAll(this.#usual);
      Object.assign(this.state, { last: undefined, motion: unknownMotion() });
    }
  }

  #followHeld(): void {
    const { motion, last } = this.state;
    const held = this.state.held.splice(0);
    if (!isKnown(motion, this.#usual)) {
      const pairs = held.flatMap((seen, at) => {
        const earlier = held[at - 1]?.picture;
        const before = earlier ? { ...earlier, places: this.#placesIn(earlier) } : last;
        return before ? { ...this.#pairFor(seen, before), missed: [], steps: seen.steps } : [];
      });
      Object.assign(motion, { velocity: measureVelocity(pairs) ?? motion.velocity, isStopped: false });
    }
    for (const seen of held) {
      if (!this.#followIfFitting(seen)) this.#follow(seen, expectedShift(motion, seen.steps), this.#pairFor(seen));
    }
  }

  #placesIn = (picture: Picture) => picture.objects.map((object) => placeOf(object, picture, this.#usual));

  #pairFor({ picture, steps }: Seen, before = this.state.last ?? { width: 0, height: 0, places: [] }): PicturePair {
    const { tracks, changes } = this.state;
    const missed = tracks.filter(({ misses }) => misses > 0).map(({ place }) => place);
    const after = new PlaceGrid(this.#placesIn(picture), picture);
    return {
      before: before.places,
      missed,
      sizeBefore: before,
      after,
      sizeAfter: picture,
      usual: this.#usual,
      changes,
      // It is slow to measure, and only a gap needs it.
      variety: steps > 1 ? varietyOf(this.state.sizes, this.#usual) : undefined,
    };
  }

  #followIfFitting(seen: Seen): boolean {
    const pair = this.#pairFor(seen);
    const fit = measureShift(pair, this.state.motion, seen.steps);
    if (!fit) return false;
    updateMotion(this.state.motion, fit, seen.steps, pair);
    this.#follow(seen, fit.shift, pair);
    return true;
  }

  #follow(seen: Seen, shift: Point, { after, usual, changes }: PicturePair): void {
    const { motion } = this.state;
    const isDirected = seen.shift !== undefined || isKnown(motion, usual);
    const isMoving = !motion.isStopped && lengthOf(shift) > usual.width / 50;
    const step = { seen, shift, objects: after, usual, changes, isMoving, velocity: motion.velocity };
    const matched = this.#tracks.follow({ ...step, heading: isDirected ? motion.heading : undefined });
    this.state.last = { width: seen.picture.width, height: seen.picture.height, places: after.places };
    for (const [before, now] of isMoving ? matched : []) {
      if (isCut(before) || isCut(now)) continue;
      changesBetween(before, now).forEach((change, which) => {
        const usual = changes[which] as number;
        changes[which] = Math.max(leastChange, usual + 0.05 * (Math.min(change, 4 * usual) - usual));
      });
    }
  }
}
