// The items in view: begins their tracks, gives each its view of a picture, and ends those that have left.
import type { InspectedObject } from '../grading/types.ts';
import { match } from './match.ts';
import {
  centreOf,
  confine,
  extentOf,
  lengthOf,
  move,
  type Place,
  type PlaceGrid,
  placeOf,
  plus,
  scaled,
  shareInView,
  still,
  type Usual,
} from './places.ts';
import {
  absorb,
  addView,
  arePieces,
  isAlone,
  isClear,
  isWhole,
  shareViews,
  type Track,
  viewOf,
  worstOf,
} from './track.ts';
import type { Passage, Point, Seen, Size, View } from './types.ts';

export interface TracksState {
  tracks: Track[];
  /** For each of the latest pictures in which the belt had moved: the shift that led to it. */
  shifts: Point[];
  /** For each of the latest items that were sound in their whole views: whether a cut view scored far higher. */
  cutAlarms: boolean[];
  pictureCount: number;
  trackCount: number;
}

export const noTracks = (): TracksState => ({ tracks: [], shifts: [], cutAlarms: [], pictureCount: 0, trackCount: 0 });

/** A picture, and how the belt came to it. */
interface Step {
  seen: Seen;
  objects: PlaceGrid;
  shift: Point;
  isMoving: boolean;
  velocity: Point;
  /** Once it is known. */
  heading?: Point;
  usual: Usual;
  changes: number[];
}

const cutTrust = { alarmScore: 1.5, mostShare: 0.1, leastItems: 5, remembered: 100 };
const rememberedShifts = 100;
/** What shows in less than this share of the pictures that it had the chance to is no item. */
const leastSeenShare = 0.2;
/** On a belt that stands, what had so few views is forgotten after so many pictures without it. */
const [fewViews, mostMisses] = [5, 30];
/** Until the belt's direction is known, an item has gone after so many pictures without it. */
const undirectedMisses = 3;

const rounded = ({ x, y }: Point): Point => ({ x: Number(x.toFixed(2)) + 0, y: Number(y.toFixed(2)) + 0 });
const isSliver = ({ views }: Track) => views.every(({ verdict }) => verdict === 'partial');

function isItem({ sightings, chances, place, views }: Track, usual: Usual): boolean {
  // A shadow shows now and then, by itself or as part of its item.
  if (sightings < chances / 2 && views.some(({ sharedWith }) => sharedWith?.length)) return false;
  const isSpeckSeenOnce = sightings === 1 && chances > 1 && place.area < usual.area / 3;
  return sightings >= leastSeenShare * chances && !isSpeckSeenOnce;
}

export class Tracks {
  readonly #state: TracksState;
  readonly #passages: Passage[] = [];

  constructor(state: TracksState) {
    this.#state = state;
  }

  /** Those of the items that have ended since the last call. */
  takePassages = () => this.#passages.splice(0);

  /** Gives the places, before and now, of the items that showed as one object of their own. */
  follow(step: Step): [Place, Place][] {
    const state = this.#state;
    const { seen, shift, objects } = step;
    const earlier = [...state.tracks];
    if (state.pictureCount++ > 0 && step.isMoving) state.shifts = [...state.shifts, shift].slice(-rememberedShifts);
    for (const track of earlier) {
      move(track.place, shift);
      if (track.core) move(track.core, shift);
      track.moved += lengthOf(shift);
      track.misses++;
    }
    const { tracksOf, parentOf } = match(earlier, objects, step.changes);
    const members = tracksOf.map((indices) => indices.map((index) => earlier[index] as Track));
    const matched = members.flatMap(([track, other], at): [Place, Place][] =>
      track && !other ? [[track.place, objects.places[at] as Place]] : [],
    );
    const tracksIn = members.map((tracks, at) => {
      if (tracks.length > 0) return tracks;
      const parent = earlier[parentOf.get(at) ?? -1];
      const sibling = parent && seen.picture.objects[members.findIndex((others) => others.includes(parent))];
      return [this.#begin(step, at, parent, sibling)];
    });
    seen.picture.objects.forEach((object, at) => this.#see(tracksIn[at] as Track[], object, step));
    state.tracks = state.tracks.filter((track) => this.#review(track, step));
    return matched;
  }

  /** The next picture shows other goods. */
  endAll(usual: Usual): void {
    for (const track of this.#state.tracks) this.#end(track, usual);
    Object.assign(this.#state, { tracks: [], shifts: [] });
  }

  /** There are no more pictures. What has only begun to enter is no item yet, nor what `next` leaves well in view. */
  finish(usual: Usual, frame: Size, next?: Point): void {
    this.#state.tracks = this.#state.tracks.filter(
      (track) => !(track.misses === 0 && isSliver(track)) && !(next && shareInView(track.place, frame, next) > 0.5),
    );
    this.endAll(usual);
  }

  #begin({ seen, usual, isMoving }: Step, at: number, parent?: Track, sibling?: InspectedObject): Track {
    const state = this.#state;
    const object = seen.picture.objects[at] as InspectedObject;
    const place = placeOf(object, seen.picture, usual);
    const serial = ++state.trackCount;
    let [back, chances, picturesInView] = [still, 0, 0];
    for (const shift of state.shifts.toReversed()) {
      const share = shareInView(place, seen.picture, (back = plus(back, shift, -1)));
      if (share === 0) break;
      picturesInView++;
      if (share >= 0.5) chances++;
    }
    const hasEntered = picturesInView < state.shifts.length && isMoving;
    const since = hasEntered ? state.pictureCount - picturesInView : 0;
    const views = parent ? shareViews(parent, serial, object.area + (sibling?.area ?? 0), since) : [];
    const counts = {
      viewCount: views.length,
      sightings: Math.min(views.length, chances),
      chances,
      misses: 0,
      moved: 0,
    };
    const track = {
      serial,
      id: `${seen.id}-${object.number}`,
      place,
      views,
      ...counts,
      hasEnded: parent?.hasEnded,
    } as Track;
    state.tracks.push(track);
    return track;
  }

  /** `tracks` all lie in this object. */
  #see(tracks: Track[], object: InspectedObject, { seen, usual, velocity }: Step): void {
    for (const track of tracks) {
      const place = placeOf(object, seen.picture, track.whole ?? usual);
      const view = viewOf(object, seen, this.#state.pictureCount, track.moved);
      if (tracks.length > 1) view.sharedWith = tracks.filter((other) => other !== track).map(({ serial }) => serial);
      const own = track.core ?? track.place;
      const hasGrown = object.area > own.area * (shareInView(own, seen.picture) + 0.4);
      track.core = tracks.length === 1 && hasGrown ? own : undefined;
      track.place = tracks.length === 1 ? place : own;
      if (track.core || tracks.length > 1) confine(own, place);
      if (isWhole(view)) track.whole = extentOf(place);
      if (!track.hasEnded) addView(track, view);
      const centroid = isWhole(view) ? object.centroid : rounded(centreOf(track.place));
      track.position = { frame: seen.id, time: seen.time, tags: seen.tags, centroid, velocity: rounded(velocity) };
      track.misses = track.moved = 0;
    }
  }

  /** Ends a track that has left. Says whether it may still show, and so must be followed on. */
  #review(track: Track, { seen, usual, heading, isMoving }: Step): boolean {
    const { place, misses } = track;
    const share = shareInView(place, seen.picture);
    if ((isMoving || track.sightings === 0) && (misses === 0 || share >= 0.5)) {
      track.chances++;
      if (misses === 0) track.sightings++;
    }
    // Joined strips show an item the same way each time, so its first whole view is all there is to see.
    if (seen.shift && track.views.some(isWhole)) this.#end(track, usual);
    if (misses === 0) {
      const hasRejoined =
        track.views.at(-mostMisses)?.sharedWith?.length && !track.views.slice(-mostMisses).some(isAlone);
      const rest = hasRejoined && this.#restOf(track, usual);
      if (rest) this.#end(track, usual);
      return !rest;
    }

    const shareAfter = (sizes: number) => {
      const way = heading ?? still;
      return shareInView(
        place,
        seen.picture,
        scaled(way, (sizes * Math.min(usual.width, usual.height)) / (lengthOf(way) || 1)),
      );
    };
    const hasLeft = share === 0 || (share < 0.5 && shareAfter(0.25) < 0.9 * share);
    const isForgotten =
      misses > mostMisses && (track.hasEnded || track.views.filter(isAlone).length < fewViews) && !isMoving;
    if (hasLeft || isForgotten || (!heading && misses >= undirectedMisses)) this.#end(track, usual, isForgotten);
    return !isForgotten && (share > 0 || shareAfter(-1) > 0);
  }

  /** A cut can itself look like a fault, which would reject every item. So the line must first show that it does not. */
  #trustsCutViews(views: View[]): boolean {
    const state = this.#state;
    const [whole, cut] = [views.filter(isWhole), views.filter((view) => isClear(view) && !isWhole(view))];
    const { cutAlarms } = state;
    if (whole.length > 0 && cut.length > 0 && worstOf(whole).score <= 1) {
      state.cutAlarms = [...cutAlarms, worstOf(cut).score > cutTrust.alarmScore].slice(-cutTrust.remembered);
    }
    return (
      cutAlarms.length >= cutTrust.leastItems &&
      cutAlarms.filter(Boolean).length <= cutTrust.mostShare * cutAlarms.length
    );
  }

  /** The track of which this one is only a piece. */
  #restOf(track: Track, usual: Usual): Track | undefined {
    const serials = new Set(track.views.flatMap(({ sharedWith = [] }) => sharedWith));
    const isRest = (other: Track) => serials.has(other.serial) && !other.hasEnded && arePieces(track, other, usual);
    return serials.size > 0 ? this.#state.tracks.find(isRest) : undefined;
  }

  #end(track: Track, usual: Usual, isForgotten = false): void {
    if (track.hasEnded) return;
    track.hasEnded = true;
    const { id, views, viewCount, position } = track;
    const rest = this.#restOf(track, usual);
    // What was already leaving in the first picture belongs to the frames before.
    const wasLeaving = views[0]?.order === 1 && isSliver(track);
    if (rest) absorb(rest, track);
    else if (isItem(track, usual) && !wasLeaving && !isForgotten)
      this.#passages.push({ id, views, viewCount, position, trustsCutViews: this.#trustsCutViews(views) });
    track.views = [];
  }
}
