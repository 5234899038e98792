// Says which of a picture's objects each followed item is, or lies in, or has broken into.
import { likenessOf } from './fit.ts';
import { mostStray, type Place, type PlaceGrid, shareWithin, still, strayOf } from './places.ts';

export interface Matching {
  /** For each object: its tracks. Several make a clump, and none a new item. */
  tracksOf: number[][];
  /** For each object without a track: the one that it broke from, if any. */
  parentOf: Map<number, number>;
}

/** Parts belong to a whole whose box holds this much of each, and whose area is at least this share of their sum. */
const leastShare = 0.6;
const leastRoom = 0.72;

/** `tracks` are where the belt has taken them. */
export function match(tracks: Place[], objects: PlaceGrid, changes: number[]): Matching {
  const pairs: { track: number; object: number; stray: number; cost: number }[] = [];
  tracks.forEach((place, track) =>
    objects.eachNear(place, still, (other, object) => {
      const stray = strayOf(place, other);
      if (stray >= mostStray && shareWithin(place, other) === 0) return;
      const unlike = Math.abs(Math.log(place.area / other.area)) + 1 - likenessOf(place, other, changes);
      pairs.push({ track, object, stray, cost: stray + 0.1 * unlike });
    }),
  );
  pairs.sort((a, b) => a.cost - b.cost);

  const tracksOf = objects.places.map((): number[] => []);
  const objectsOf = tracks.map((): number[] => []);
  const parentOf = new Map<number, number>();
  const holds = (whole: Place, part: Place, others: Place[]) =>
    shareWithin(part, whole) > leastShare &&
    whole.area > leastRoom * others.reduce((sum, { area }) => sum + area, part.area);

  const passes = ['same', 'joined', 'split'] as const;
  for (const pass of passes) {
    for (const { track, object, stray } of pairs) {
      const [members, pieces] = [tracksOf[object] as number[], objectsOf[track] as number[]];
      const [trackPlace, objectPlace] = [tracks[track] as Place, objects.places[object] as Place];
      const isFree = members.length === 0 && !parentOf.has(object);
      const isMatch =
        pass === 'same'
          ? isFree && pieces.length === 0 && stray < mostStray
          : pass === 'joined'
            ? pieces.length === 0 &&
              holds(
                objectPlace,
                trackPlace,
                members.map((at) => tracks[at] as Place),
              )
            : isFree &&
              holds(
                trackPlace,
                objectPlace,
                pieces.map((at) => objects.places[at] as Place),
              );
      if (!isMatch) continue;
      if (pieces.push(object) === 1) members.push(track);
      else parentOf.set(object, track);
    }
  }
  return { tracksOf, parentOf };
}
