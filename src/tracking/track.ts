// What is known of one item while it is followed.
import type { InspectedObject } from '../grading/types.ts';
import { clumpSize, median, type Place, type Usual } from './places.ts';
import type { ItemPosition, Sighting, View } from './types.ts';

export interface Track {
  serial: number;
  id: string;
  /** Where the belt has taken it since it was last seen. */
  place: Place;
  /** Where it lies within `place`, since that suddenly grew as if another item had joined it. */
  core?: Place;
  /** Its measures when it was last seen whole and by itself. */
  whole?: Usual;
  views: View[];
  viewCount: number;
  /** While the belt moved: how many pictures had its place in view, and how many of those showed it. */
  chances: number;
  sightings: number;
  /** How many pictures have missed it since the last that showed it. */
  misses: number;
  /** How far the belt has moved since then. */
  moved: number;
  position: ItemPosition;
  /** It has been given out. It is followed on, so that its last sliver is not taken for a new item. */
  hasEnded?: boolean;
}

const mostViews = 100;

export function viewOf(object: InspectedObject, { id, rules = 0 }: Sighting, order: number, moved: number): View {
  const { box: _box, centroid: _centroid, mean: _mean, reason: _reason, grade: _grade, ...measures } = object;
  return { ...measures, frame: id, order, rules, moved };
}

export const isAlone = ({ sharedWith, isPiece }: View) => !sharedWith?.length && !isPiece;
export const isWhole = (view: View) => isAlone(view) && !view.touchesEdge;
export const isClear = (view: View) => isAlone(view) && view.verdict !== 'partial';

export const worstOf = (views: View[]) => views.reduce((worst, view) => (view.score > worst.score ? view : worst));

/** A belt that stands gives views without end. Those in which it moved least make room: sound ones first, and never the worst. */
function thin(views: View[]): void {
  while (views.length > mostViews) {
    const worst = [views, views.filter(isClear), views.filter(isWhole)].filter(({ length }) => length > 0).map(worstOf);
    const others = views.slice(1, -1).filter((view) => !worst.includes(view));
    const sound = others.filter(({ score }) => score <= 1);
    const spare = (sound.length > 0 ? sound : others).reduce((a, b) => (b.moved <= a.moved ? b : a));
    const at = views.indexOf(spare);
    views.splice(at, 1);
    (views[at] as View).moved += spare.moved;
  }
}

export function addView(track: Track, view: View): void {
  track.viewCount++;
  track.views.push(view);
  thin(track.views);
}

/** The views of a track that turn out to have shown a second one too: the latest, from the picture `since` on, as far back as they were large enough. */
export function shareViews(parent: Track, serial: number, areaOfBoth: number, since: number): View[] {
  const shared: View[] = [];
  for (const view of parent.views.toReversed()) {
    if (view.order < since || (!view.touchesEdge && view.area < 0.75 * areaOfBoth)) break;
    shared.unshift({ ...view, sharedWith: [...(view.sharedWith ?? []), parent.serial] });
    view.sharedWith = [...(view.sharedWith ?? []), serial];
  }
  return shared;
}

/** Two items together are so many times as large as the larger of them, at least. */
const leastPair = 1.25;

/** Whether two tracks are pieces of one item: they mostly showed as one object, which was too small for two. */
export function arePieces(a: Track, b: Track, usual: Usual): boolean {
  const joined = a.views.filter(({ sharedWith }) => sharedWith?.includes(b.serial));
  const pictures = new Set(b.views.map(({ order }) => order));
  const apart = a.views.filter(({ order }) => pictures.has(order)).length - joined.length;
  if (joined.length === 0 || joined.length < apart) return false;
  const areasOf = (views: View[]) => views.map(({ area }) => area);
  const whole = joined.filter(({ touchesEdge }) => !touchesEdge);
  // The frame's edge can cut one item into two slivers, so slivers alone are no proof of two.
  if (whole.length > 0 && ![a, b].every(({ views }) => views.some(isClear))) return true;
  const area = whole.length > 0 ? median(areasOf(whole)) : a.place.area + b.place.area;
  const larger = Math.max(0, ...areasOf([...a.views, ...b.views].filter(isAlone)));
  return area < Math.max(clumpSize * usual.area, leastPair * larger);
}

/** Makes `piece` part of `track`. */
export function absorb(track: Track, piece: Track): void {
  const byOrder = new Map<number, View>();
  for (const view of [...track.views, ...piece.views]) {
    const other = byOrder.get(view.order);
    const sharedWith = view.sharedWith?.filter((serial) => serial !== track.serial && serial !== piece.serial);
    const largest = other && other.area > view.area ? other : { ...view, sharedWith };
    byOrder.set(view.order, other && other.number !== view.number ? { ...largest, isPiece: true } : largest);
  }
  track.views = [...byOrder.values()].sort((a, b) => a.order - b.order);
  track.sightings = Math.max(track.sightings, piece.sightings);
  track.viewCount = Math.max(track.viewCount, piece.viewCount, track.views.length);
  thin(track.views);
  if (piece.serial < track.serial) track.id = piece.id;
}
