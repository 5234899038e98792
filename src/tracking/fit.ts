// How well a shift of the belt takes one picture's objects to those of the next.
import {
  centreOf,
  distance,
  isCut,
  median,
  mostStray,
  areaInCommon,
  clumpSize,
  offsetBetween,
  type Place,
  type PlaceGrid,
  plus,
  scaled,
  shareInView,
  still,
  strayOf,
  type Usual,
} from './places.ts';
import type { Point, Size } from './types.ts';

export interface PicturePair {
  before: Place[];
  /** Items that the earlier picture missed. They can explain an object, and are not asked for. */
  missed: Place[];
  sizeBefore: Size;
  after: PlaceGrid;
  sizeAfter: Size;
  usual: Usual;
  /** For each of a place's `looks`: by what share it usually changes from one view of an item to the next. */
  changes: number[];
  /** The same from one item to another. Without it, `sameness` is 0. */
  variety?: number[];
}

export interface Fit {
  shift: Point;
  /** How many usual objects both pictures should show, counted in each. */
  evidence: number;
  /** The mean over those, from 0 for the same looks in the same place to 1 for no counterpart. */
  misfit: number;
  /** The parts of `evidence` that have no counterpart: in the later picture, and in the earlier. */
  lost: number;
  gained: number;
  /** In nats: how much likelier the whole objects' looks are if each is the same item in both pictures than if none is. */
  sameness: number;
}

/** Items of one kind can be told apart only so far, so looks never outweigh a place. */
const weightOfLooks = 0.7;
/** The likeness of two places that the edge cuts differently. */
const unknownLikeness = 0.7;
/** So many times the usual change of looks halves the likeness. */
const halvingChange = 4;

/** The usual changes of looks, until they have been measured. */
export const firstChanges = [0.06, 0.04, 0.04];
/** Outlines are no more exact than this. */
export const leastChange = 0.01;

export const changesBetween = (a: Place, b: Place) =>
  a.looks.map((value, at) => Math.abs(Math.log(value / (b.looks[at] as number))));

/** From 0 to 1. */
export function likenessOf(a: Place, b: Place, changes: number[]): number {
  // On a belt that stands, the edge cuts an item the same way each time.
  if ((isCut(a) || isCut(b)) && !(isCut(a) && isCut(b) && distance(centreOf(a), centreOf(b)) <= 1))
    return unknownLikeness;
  let sum = 0;
  for (let at = 0; at < changes.length; at++) {
    sum += Math.abs(Math.log((a.looks[at] as number) / (b.looks[at] as number))) / (changes[at] as number);
  }
  return 1 / (1 + (sum / changes.length / halvingChange) ** 2);
}

/** In nats. One outline may simply be wrong, so it counts no more than this against a shift. */
const mostAgainst = 3;

/** Changes of looks fall off exponentially. The area follows from the box, so the three looks count as two. */
function samenessOf(a: Place, b: Place, { changes, variety }: PicturePair): number {
  if (!variety || isCut(a) || isCut(b)) return 0;
  const sum = changesBetween(a, b).reduce((total, change, at) => {
    const same = changes[at] as number;
    const other = Math.max(variety[at] as number, same);
    return total + Math.log(other / same) - change / same + change / other;
  }, 0);
  return Math.max((2 * sum) / changes.length, -mostAgainst);
}

/** The misfit of a shift that no object speaks for or against. */
export const neutralMisfit = 0.4;

/** Goods join into clumps and break into pieces, so objects that may share an item say little about the belt. */
function mayShareItem(earlier: Place, later: Place, shift: Point, usual: Usual): boolean {
  const [small, large] = [Math.min(earlier.area, later.area), Math.max(earlier.area, later.area)];
  if (large < clumpSize * Math.min(small, usual.area)) return false;
  return areaInCommon(earlier, later, shift) > Math.min(small, usual.area) / 2;
}

/** The shift that the objects near this one agree on. */
function refine({ before, after, usual, changes }: PicturePair, guess: Point): Point {
  const offsets: Point[] = [];
  for (const place of before) {
    let [nearest, least] = [undefined as Place | undefined, mostStray];
    after.eachNear(place, guess, (other) => {
      const stray = strayOf(place, other, guess);
      if (stray < least) [nearest, least] = [other, stray];
    });
    // The middle of a clump is not that of its parts, and a speck may be anything.
    const [small, large] = [Math.min(place.area, nearest?.area ?? 0), Math.max(place.area, nearest?.area ?? 0)];
    if (!nearest || large > clumpSize * small || small < usual.area / 8) continue;
    if (large < clumpSize * usual.area || likenessOf(place, nearest, changes) > 0.8)
      offsets.push(offsetBetween(place, nearest));
  }
  // The guess settles a tie, as between one item that moves and one part of the machine that does not.
  if (offsets.length % 2 === 0) offsets.push(guess);
  return { x: median(offsets.map(({ x }) => x)), y: median(offsets.map(({ y }) => y)) };
}

/** The fit of the best shift near `guess`. */
export function fitNear(pair: PicturePair, guess: Point): Fit {
  const { before, missed, after, sizeBefore, sizeAfter, usual, changes } = pair;
  const shift = refine(pair, guess);
  const misfitsAfter = after.places.map(() => 1);
  const misfitOf = (place: Place) => {
    let [least, counterpart] = [1, undefined as Place | undefined];
    after.eachNear(place, shift, (other, index) => {
      const nearness = 1 - strayOf(place, other, shift) / mostStray;
      const asSame = nearness > 0 ? 1 - nearness * (1 - weightOfLooks * (1 - likenessOf(place, other, changes))) : 1;
      const misfit = asSame > neutralMisfit && mayShareItem(place, other, shift, usual) ? neutralMisfit : asSame;
      if (misfit < least) [least, counterpart] = [misfit, misfit === asSame ? other : undefined];
      misfitsAfter[index] = Math.min(misfitsAfter[index] as number, misfit);
    });
    return { misfit: least, counterpart };
  };
  const fit = { shift, evidence: 0, misfit: 0, lost: 0, gained: 0, sameness: 0 };
  const countOf = ({ area }: Place) => Math.min(1, area / usual.area);
  const add = (place: Place, inOther: number, misfit: number, unmatched: 'lost' | 'gained') => {
    // A sliver at the edge may well go unseen.
    const weight = countOf(place) * Math.min(1, Math.max(0, 2 * inOther - 0.4));
    fit.evidence += weight;
    fit.misfit += weight * misfit;
    if (misfit === 1) fit[unmatched] += weight;
  };
  for (const place of missed) misfitOf(place);
  for (const place of before) {
    const { misfit, counterpart } = misfitOf(place);
    add(place, shareInView(place, sizeAfter, shift), misfit, 'lost');
    if (counterpart) fit.sameness += countOf(place) * samenessOf(place, counterpart, pair);
  }
  const back = scaled(shift, -1);
  after.places.forEach((place, at) =>
    add(place, shareInView(place, sizeBefore, back), misfitsAfter[at] as number, 'gained'),
  );
  return { ...fit, misfit: fit.misfit / (fit.evidence || 1) };
}

/** Whether both pictures show the same objects in the same places, even if those are only slivers. */
export function isCopy({ before, after, changes }: PicturePair): boolean {
  const hasTwin = (place: Place) => {
    let isFound = false;
    after.eachNear(place, still, (other) => {
      const isAlike = isCut(place)
        ? changesBetween(place, other).every((change) => change < 0.3)
        : likenessOf(place, other, changes) > 0.8;
      isFound ||= isAlike && strayOf(place, other) < 0.1;
    });
    return isFound;
  };
  return before.length > 0 && before.length === after.places.length && before.every(hasTwin);
}

const mostAnchors = 4;
const mostCounterparts = 30;

/** The shifts that take a few of the earlier objects, from all over the picture, to the later ones that are most like them. */
export function guessShifts({ before, after, changes, usual }: PicturePair): Point[] {
  const telling = before.filter(({ area }) => area > usual.area / 4);
  const inOrder = telling.sort((a, b) => a.x.from + a.y.from - b.x.from - b.y.from);
  const count = Math.min(mostAnchors, inOrder.length);
  return Array.from(
    { length: count },
    (_, at) => inOrder[Math.floor(((at + 0.5) * inOrder.length) / count)] as Place,
  ).flatMap((anchor) =>
    after.places
      .map((other) => ({ other, likeness: likenessOf(anchor, other, changes) }))
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, mostCounterparts)
      .map(({ other }) => offsetBetween(anchor, other)),
  );
}

/** One of each few shifts that are much the same. */
export function distinct(shifts: Point[], { width, height }: Usual): Point[] {
  const cellOf = ({ x, y }: Point) => `${Math.round((4 * x) / width)},${Math.round((4 * y) / height)}`;
  return [...new Map(shifts.map((shift) => [cellOf(shift), shift])).values()];
}

/** How far two shifts are apart, in sizes of a usual object. */
export function sizesApart(a: Point, b: Point, { width, height }: Usual): number {
  const { x, y } = plus(a, b, -1);
  return Math.hypot(x / width, y / height);
}
