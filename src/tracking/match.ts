// Says which of a picture's objects each followed item is, or lies in, or has broken into.
import { likenessOf } from './fit.ts';
import { mostStray, type Place, type PlaceGrid, portionIn, still, strayOf } from './places.ts';

export interface Matching {
  /** For each object: its tracks. Several make a clump, and none a new item. */
  tracksOf: number[][];
  /** For each object without a track: the one that it broke from, if any. */
  parentOf: Map<number, number>;
}

/** A whole's area is at least this share of the sum of its parts'. */
const leastRoom = 0.72;

/** Whether `whole` has room for `part` beside the `others`. */
function holds(whole: Place, part: Place, others: Place[]): boolean {
  const areaIn = (one: Place) => one.area * portionIn(one, whole);
  const seenArea = whole.looks[0] as number;
  return areaIn(part) > 0 && seenArea > leastRoom * others.reduce((sum, other) => sum + areaIn(other), areaIn(part));
}

/** `tracks` are where the belt has taken them. */
export function match(tracks: { place: Place; core?: Place }[], objects: PlaceGrid, changes: number[]): Matching {
  const pairs: { track: number; object: number; isNear: boolean; cost: number }[] = [];
  tracks.forEach(({ place, core }, track) =>
    objects.eachNear(place, still, (other, object) => {
      // Of a clump's parts, the one that was followed keeps the track.
      const stray = core
        ? Math.min(strayOf(core, other), strayOf(place, other) + mostStray / 3)
        : strayOf(place, other);
      if (stray >= mostStray && portionIn(place, other) + portionIn(other, place) === 0) return;
      const likeness = likenessOf(place, other, changes);
      const cost = stray + 0.1 * (Math.abs(Math.log(place.area / other.area)) + 1 - likeness);
      // The less it looks like the item, the nearer it must be.
      pairs.push({ track, object, isNear: stray < (mostStray * (1 + likeness)) / 2, cost });
    }),
  );
  pairs.sort((a, b) => a.cost - b.cost);

  const tracksOf = objects.places.map((): number[] => []);
  const objectsOf = tracks.map((): number[] => []);
  const parentOf = new Map<number, number>();
  const trackAt = (index: number) => (tracks[index] as { place: Place }).place;
  const objectAt = (index: number) => objects.places[index] as Place;
  for (const pass of ['same', 'joined', 'split'] as const) {
    for (const { track, object, isNear } of pairs) {
      const [members, pieces] = [tracksOf[object] as number[], objectsOf[track] as number[]];
      const [isObjectFree, isTrackFree] = [members.length === 0 && !parentOf.has(object), pieces.length === 0];
      const isMatch =
        (pass === 'same' && isObjectFree && isTrackFree && isNear) ||
        (pass === 'joined' && isTrackFree && holds(objectAt(object), trackAt(track), members.map(trackAt))) ||
        (pass === 'split' && isObjectFree && holds(trackAt(track), objectAt(object), pieces.map(objectAt)));
      if (!isMatch) continue;
      if (pieces.push(object) === 1) members.push(track);
      else parentOf.set(object, track);
    }
  }
  return { tracksOf, parentOf };
}
