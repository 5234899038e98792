// Follows objects from frame to frame, and gives each item's passage once it has left the view.
import type { InspectedObject } from '../grading/types.ts';
import { changesBetween, fitNear, firstChanges, type PicturePair } from './fit.ts';
import { match } from './match.ts';
import {
  expectedShift,
  isKnown,
  type Motion,
  measureShift,
  measureVelocity,
  unknownMotion,
  updateMotion,
} from './motion.ts';
import {
  centreOf,
  confine,
  extentOf,
  isCut,
  lengthOf,
  move,
  type Place,
  PlaceGrid,
  placeOf,
  plus,
  scaled,
  shareInView,
  still,
  type Usual,
  usualOf,
} from './places.ts';
import { absorb, addView, arePieces, isWhole, shareViews, type Track, viewOf } from './track.ts';
import type { Passage, Point, Sighting, Size } from './types.ts';

type Seen = Sighting & Required<Pick<Sighting, 'picture' | 'steps'>>;

/** Plain JSON. A tracker that is made from it goes on exactly as the one that it came from. */
export interface TrackerState {
  tracks: Track[];
  motion: Motion;
  /** Pictures that wait for the velocity to be known, or that did not fit the one before them. */
  held: Seen[];
  /** Frames without a picture since the last with one. */
  skipped: number;
  /** Of the last picture that was followed. */
  size?: Size;
  /** For each of the latest pictures: the shift that led to it. */
  shifts: Point[];
  /** Of the latest whole objects. */
  sizes: Usual[];
  changes: number[];
  pictureCount: number;
  trackCount: number;
}

/** So many pictures give the first velocity. */
const picturesForVelocity = 6;
/** So many pictures in a row that fit no shift show other goods. Fewer were spoilt. */
const picturesForBreak = 3;
const rememberedSizes = 200;
const rememberedShifts = 100;
/** What shows in less than this share of the pictures that had its place in view is no item. */
const leastSeenShare = 0.2;
/** Where the belt does not carry it off, what is no item is forgotten after so many pictures without it. */
const mostMisses = 30;
const leastChange = 0.01;

const isItem = ({ viewCount, chances }: Track) => viewCount >= leastSeenShare * chances;
const rounded = ({ x, y }: Point): Point => ({ x: Number(x.toFixed(2)) + 0, y: Number(y.toFixed(2)) + 0 });

/** The `rules` of the frames that a state holds. */
export const rulesIn = ({ tracks, held }: TrackerState) =>
  [...tracks.flatMap(({ views }) => views), ...held].map(({ rules = 0 }) => rules);

export class Tracker {
  readonly state: TrackerState;
  #passages: Passage[] = [];
  #usual: Usual = { width: 1, height: 1, area: 1 };

  constructor(state?: TrackerState) {
    this.state = state ?? {
      tracks: [],
      motion: unknownMotion(),
      held: [],
      skipped: 0,
      shifts: [],
      sizes: [],
      changes: [...firstChanges],
      pictureCount: 0,
      trackCount: 0,
    };
    this.#measureUsual();
  }

  /** Takes the next frame, and gives the items that it shows to have gone. */
  add(sighting: Sighting): Passage[] {
    const { state } = this;
    const { picture, steps = 1 } = sighting;
    if (picture) {
      const seen = { ...sighting, picture, steps: state.skipped + steps };
      state.skipped = 0;
      this.#noteSizes(picture.objects);
      this.#take(seen);
    } else state.skipped += steps;
    return this.#passages.splice(0);
  }

  /**
   * Gives the items that are still in view, once there are no more frames. With `goesOn`, another tracker has the
   * frames that follow, and is left the items that it will see well enough.
   */
  finish({ goesOn = false } = {}): Passage[] {
    const { state } = this;
    if (state.held.length > 0) this.#followHeld();
    const next = expectedShift(state.motion, 1);
    for (const track of state.tracks) {
      const isLeft = goesOn && shareInView(track.place, state.size as Size, next) > 0.5;
      const isSliver = track.misses === 0 && track.views.every(({ verdict }) => verdict === 'partial');
      if (!isLeft && !isSliver) this.#end(track);
    }
    state.tracks = [];
    return this.#passages.splice(0);
  }

  #noteSizes(objects: InspectedObject[]): void {
    const { sizes } = this.state;
    for (const { box, area, touchesEdge } of objects)
      if (!touchesEdge) sizes.push({ width: box.width, height: box.height, area });
    sizes.splice(0, sizes.length - rememberedSizes);
    this.#measureUsual();
  }

  #measureUsual(): void {
    const { sizes, held, tracks } = this.state;
    const cut = () => [
      ...tracks.map(({ place }) => extentOf(place)),
      ...held.flatMap(({ picture }) => picture.objects.map(({ box, area }) => ({ ...box, area }))),
    ];
    this.#usual = usualOf(sizes.length > 0 ? sizes : cut());
  }

  #take(seen: Seen): void {
    const { held, motion, tracks } = this.state;
    const hasObjects = seen.picture.objects.length > 0;
    if (seen.shift) return this.#follow(seen, fitNear(this.#pairFor(seen), seen.shift).shift);
    if (!isKnown(motion, this.#usual) && (hasObjects || held.length > 0)) {
      if (held.push(seen) >= picturesForVelocity || !hasObjects) this.#followHeld();
      return;
    }
    const steps = held.reduce((sum, other) => sum + other.steps, seen.steps);
    if (this.#followIfFitting({ ...seen, steps })) held.length = 0;
    else if (held.push(seen) >= picturesForBreak) {
      for (const track of tracks) this.#end(track);
      Object.assign(this.state, { tracks: [], size: undefined, shifts: [], motion: unknownMotion() });
    }
  }

  #followHeld(): void {
    const { state } = this;
    this.#measureUsual();
    const held = state.held.splice(0);
    if (!isKnown(state.motion, this.#usual)) {
      const pairs = held.map((seen, at) => {
        const earlier = held[at - 1]?.picture;
        const pair = this.#pairFor(seen);
        return {
          ...pair,
          steps: seen.steps,
          ...(earlier && { before: this.#placesIn(earlier), missed: [], sizeBefore: earlier }),
        };
      });
      state.motion.velocity = measureVelocity(state.size ? pairs : pairs.slice(1)) ?? state.motion.velocity;
      state.motion.isStopped = false;
    }
    for (const seen of held)
      if (!this.#followIfFitting(seen)) this.#follow(seen, expectedShift(state.motion, seen.steps));
  }

  #placesIn = (picture: Seen['picture']) => picture.objects.map((object) => placeOf(object, picture, this.#usual));

  #pairFor({ picture }: Seen): PicturePair {
    const { tracks, size, changes } = this.state;
    const places = (wasSeen: boolean) =>
      tracks.filter(({ misses }) => (misses === 0) === wasSeen).map(({ place }) => place);
    const after = new PlaceGrid(this.#placesIn(picture), picture);
    const sizeBefore = size ?? { width: 0, height: 0 };
    return {
      before: places(true),
      missed: places(false),
      sizeBefore,
      after,
      sizeAfter: picture,
      usual: this.#usual,
      changes,
    };
  }

  #followIfFitting(seen: Seen): boolean {
    const pair = this.#pairFor(seen);
    const fit = measureShift(pair, this.state.motion, seen.steps);
    if (!fit) return false;
    updateMotion(this.state.motion, fit, seen.steps, pair);
    this.#follow(seen, fit.shift, pair.after);
    return true;
  }

  #follow(seen: Seen, shift: Point, objects = new PlaceGrid(this.#placesIn(seen.picture), seen.picture)): void {
    const { state } = this;
    const { picture } = seen;
    const earlier = [...state.tracks];
    if (seen.shift && lengthOf(shift) > 0) state.motion.heading = state.motion.velocity = scaled(shift, 1 / seen.steps);
    if (state.size && state.shifts.push(shift) > rememberedShifts) state.shifts.shift();
    state.size = { width: picture.width, height: picture.height };
    state.pictureCount++;
    for (const track of earlier) {
      move(track.place, shift);
      track.moved += lengthOf(shift);
      track.misses++;
    }
    const { tracksOf, parentOf } = match(
      earlier.map(({ place }) => place),
      objects,
      state.changes,
    );
    const members = tracksOf.map((indices) => indices.map((index) => earlier[index] as Track));
    const born = members.map((tracks, at) => {
      if (tracks.length > 0) return undefined;
      const parent = earlier[parentOf.get(at) ?? -1];
      const sibling = parent && picture.objects[members.findIndex((others) => others.includes(parent))];
      return this.#begin(seen, at, objects.places[at] as Place, parent, sibling);
    });
    if (!state.motion.isStopped) this.#learnChanges(members, objects.places);
    picture.objects.forEach((object, at) => {
      const track = born[at];
      this.#see(track ? [track] : (members[at] as Track[]), object, seen);
    });
    for (const track of state.tracks) this.#review(track, seen);
  }

  #begin(seen: Seen, at: number, place: Place, parent?: Track, sibling?: InspectedObject): Track {
    const { state } = this;
    const { number, area } = seen.picture.objects[at] as InspectedObject;
    const serial = ++state.trackCount;
    const views = parent ? shareViews(parent, serial, area + (sibling?.area ?? 0)) : [];
    let [chances, back] = [0, still];
    for (const shift of state.shifts.toReversed()) {
      back = plus(back, shift, -1);
      if (shareInView(place, seen.picture, back) < 0.5) break;
      chances++;
    }
    const id = `${seen.id}-${number}`;
    const track = { serial, id, place, views, viewCount: views.length, chances, misses: 0, moved: 0 } as Track;
    if (parent?.hasEnded) track.hasEnded = true;
    state.tracks.push(track);
    return track;
  }

  #learnChanges(members: Track[][], places: Place[]): void {
    const { changes } = this.state;
    members.forEach(([track, other], at) => {
      const place = places[at] as Place;
      if (!track || other || isCut(track.place) || isCut(place)) return;
      changesBetween(track.place, place).forEach((change, which) => {
        const usual = changes[which] as number;
        changes[which] = Math.max(leastChange, usual + 0.05 * (Math.min(change, 4 * usual) - usual));
      });
    });
  }

  /** `tracks` all lie in this object. */
  #see(tracks: Track[], object: InspectedObject, seen: Seen): void {
    const { pictureCount, motion } = this.state;
    const velocity = rounded(motion.velocity);
    for (const track of tracks) {
      const place = placeOf(object, seen.picture, track.whole ?? this.#usual);
      const view = viewOf(object, seen, pictureCount, track.moved);
      if (tracks.length > 1) {
        view.sharedWith = tracks.filter((other) => other !== track).map(({ serial }) => serial);
        confine(track.place, place);
      } else track.place = place;
      if (isWhole(view)) track.whole = extentOf(place);
      if (!track.hasEnded) addView(track, view);
      const centroid = isWhole(view) ? object.centroid : rounded(centreOf(track.place));
      track.position = { frame: seen.id, time: seen.time, tags: seen.tags, centroid, velocity };
      track.misses = track.moved = 0;
    }
  }

  /** Ends a track that has left, and forgets one that can show no more. */
  #review(track: Track, { picture, shift }: Seen): void {
    const { state } = this;
    const { place, misses } = track;
    const share = shareInView(place, picture);
    if (misses === 0 || share >= 0.5) track.chances++;
    // Joined strips show an item the same way each time, so its first whole view is all there is to see.
    if (misses === 0) return shift && track.views.some(isWhole) ? this.#end(track) : undefined;

    const hasDirection = shift !== undefined || isKnown(state.motion, this.#usual);
    const ahead = scaled(
      state.motion.heading,
      Math.min(this.#usual.width, this.#usual.height) / 4 / (lengthOf(state.motion.heading) || 1),
    );
    const isLeaving = share < 0.5 && shareInView(place, picture, ahead) < 0.9 * share;
    const isForgotten = misses > mostMisses && (track.hasEnded || !isItem(track));
    if (share === 0 || isLeaving || isForgotten || (!hasDirection && misses >= picturesForBreak)) this.#end(track);
    const isFar = shareInView(place, picture, scaled(ahead, -2)) === 0 && share === 0;
    if (isFar || isForgotten) state.tracks = state.tracks.filter((other) => other !== track);
  }

  #end(track: Track): void {
    if (track.hasEnded) return;
    track.hasEnded = true;
    const serials = new Set(track.views.flatMap(({ sharedWith = [] }) => sharedWith));
    const rest =
      serials.size > 0 &&
      this.state.tracks.find(
        (other) => serials.has(other.serial) && !other.hasEnded && arePieces(track, other, this.#usual),
      );
    const { id, views, viewCount, position } = track;
    // An item that was already leaving in the first picture belongs to the frames before.
    const wasLeaving = views[0]?.order === 1 && views.every(({ verdict }) => verdict === 'partial');
    if (rest) absorb(rest, track);
    else if (isItem(track) && !wasLeaving) this.#passages.push({ id, views, viewCount, position });
    track.views = [];
  }
}
