// Where objects lie, and how far one place is from another when the frame's edge may hide a side of either.
import type { InspectedObject } from '../grading/types.ts';
import type { Point, Size } from './types.ts';

/** An extent along one axis. On a side that the frame's edge cuts, it goes on to where the object probably ends. */
interface Span {
  from: number;
  to: number;
  isFromCut: boolean;
  isToCut: boolean;
  /** How much of it lies beyond the edge. */
  hidden: number;
}

export interface Place {
  x: Span;
  y: Span;
  /** Of all of it, seen or not. */
  area: number;
  /** What was seen: the area, and the box's width and height. */
  looks: number[];
}

/** The measures of a usual whole object. */
export interface Usual extends Size {
  area: number;
}

export const still: Point = { x: 0, y: 0 };
export const plus = (a: Point, b: Point, times = 1): Point => ({ x: a.x + times * b.x, y: a.y + times * b.y });
export const scaled = (point: Point, times: number) => plus(still, point, times);
export const lengthOf = ({ x, y }: Point) => Math.sqrt(x * x + y * y);
export const distance = (a: Point, b: Point) => lengthOf(plus(a, b, -1));

export function median(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

/** The medians of all but the specks. */
export function usualOf(sizes: Usual[]): Usual {
  const meanArea = sizes.reduce((sum, { area }) => sum + area, 0) / sizes.length;
  const goods = sizes.filter(({ area }) => area >= meanArea / 2);
  const middle = (name: keyof Usual) => median(goods.map((size) => size[name])) || 1;
  return { width: middle('width'), height: middle('height'), area: middle('area') };
}

/** By what share each of the looks usually differs between two items. For a bell curve that is 1.7 median deviations. */
export const varietyOf = (sizes: Usual[], usual: Usual) =>
  (['area', 'width', 'height'] as const).map(
    (name) => 1.7 * median(sizes.map((size) => Math.abs(Math.log(size[name] / usual[name])))) || 0,
  );

const sizeOf = ({ from, to }: Span) => to - from;
const middleOf = ({ from, to }: Span) => (from + to) / 2;
export const centreOf = ({ x, y }: Place): Point => ({ x: middleOf(x), y: middleOf(y) });
export const extentOf = ({ x, y, area }: Place): Usual => ({ width: sizeOf(x), height: sizeOf(y), area });
export const isCut = ({ x, y }: Place) => x.isFromCut || x.isToCut || y.isFromCut || y.isToCut;

function spanOf(from: number, size: number, frameSize: number, wholeSize: number): Span {
  const [isFromCut, isToCut] = [from <= 0, from + size >= frameSize];
  const hidden = isFromCut === isToCut ? 0 : Math.max(0, wholeSize - size);
  return {
    from: from - (isFromCut ? hidden : 0),
    to: from + size + (isToCut ? hidden : 0),
    isFromCut,
    isToCut,
    hidden,
  };
}

/** `whole` is how large the object is thought to be, should the edge cut it. */
export function placeOf({ box, area }: InspectedObject, frame: Size, whole: Usual): Place {
  const x = spanOf(box.x, box.width, frame.width, whole.width);
  const y = spanOf(box.y, box.height, frame.height, whole.height);
  return {
    x,
    y,
    area: (area * sizeOf(x) * sizeOf(y)) / (box.width * box.height),
    looks: [area, box.width, box.height],
  };
}

export function move(place: Place, { x, y }: Point): void {
  place.x.from += x;
  place.x.to += x;
  place.y.from += y;
  place.y.to += y;
}

/** Moves a place as little as brings it within another. */
export function confine(place: Place, within: Place): void {
  const push = (span: Span, { from, to, isFromCut, isToCut }: Span) =>
    (isFromCut ? 0 : Math.max(0, from - span.from)) - (isToCut ? 0 : Math.max(0, span.to - to));
  move(place, { x: push(place.x, within.x), y: push(place.y, within.y) });
}

/** By the sides that both show. */
function gapBetween(a: Span, b: Span): number {
  const [hasFrom, hasTo] = [!a.isFromCut && !b.isFromCut, !a.isToCut && !b.isToCut];
  if (hasFrom === hasTo) return middleOf(b) - middleOf(a);
  return hasFrom ? b.from - a.from : b.to - a.to;
}

export const offsetBetween = (a: Place, b: Place): Point => ({ x: gapBetween(a.x, b.x), y: gapBetween(a.y, b.y) });

/** How far `b` is from where `shift` takes `a`, in sizes of the larger. */
export function strayOf(a: Place, b: Place, shift = still): number {
  const x = (gapBetween(a.x, b.x) - shift.x) / Math.max(sizeOf(a.x), sizeOf(b.x));
  const y = (gapBetween(a.y, b.y) - shift.y) / Math.max(sizeOf(a.y), sizeOf(b.y));
  return Math.sqrt(x * x + y * y);
}

/** Beyond this stray, two places are not those of one item. */
export const mostStray = 0.6;

const overlapOf = (span: Span, from: number, to: number) =>
  Math.max(0, Math.min(span.to, to) - Math.max(span.from, from)) / sizeOf(span);

/** The share of a place that lies in the frame, once it is shifted. */
export const shareInView = ({ x, y }: Place, { width, height }: Size, shift = still) =>
  overlapOf(x, -shift.x, width - shift.x) * overlapOf(y, -shift.y, height - shift.y);

/** Of the two boxes, once `a` is shifted. */
export const areaInCommon = (a: Place, { x, y }: Place, shift: Point) =>
  sizeOf(a.x) *
  overlapOf(a.x, x.from - shift.x, x.to - shift.x) *
  sizeOf(a.y) *
  overlapOf(a.y, y.from - shift.y, y.to - shift.y);

/** An object so many times as large as an item holds more than that one. */
export const clumpSize = 1.5;

/** A part lies in a whole whose box holds this much of it. */
const leastShare = 0.6;

/** For a part that lies in `whole`: the share of it that the frame showed when `whole` was seen. For any other, 0. */
export function portionIn(part: Place, whole: Place): number {
  let [shown, inside] = [1, 1];
  for (const axis of ['x', 'y'] as const) {
    const { from, to, isFromCut, isToCut, hidden } = whole[axis];
    const [seenFrom, seenTo] = [from + (isFromCut ? hidden : 0), to - (isToCut ? hidden : 0)];
    shown *= overlapOf(part[axis], isFromCut ? seenFrom : -Infinity, isToCut ? seenTo : Infinity);
    inside *= overlapOf(part[axis], seenFrom, seenTo);
  }
  return inside > leastShare * shown ? shown : 0;
}

/** Finds the places that lie near another without a look at all of them. */
export class PlaceGrid {
  readonly places: Place[];
  readonly #cells: number[][];
  readonly #side: number;
  readonly #frame: Size;
  /** For each place, the last search that found it. */
  readonly #foundBy: Int32Array;
  #searches = 0;

  constructor(places: Place[], frame: Size) {
    this.places = places;
    this.#frame = frame;
    this.#side = Math.ceil(Math.sqrt(places.length)) || 1;
    this.#cells = Array.from({ length: this.#side ** 2 }, () => []);
    this.#foundBy = new Int32Array(places.length);
    places.forEach((place, index) => this.#eachCell(place, still, (cell) => cell.push(index)));
  }

  /** Visits at least each place whose box meets this one's, once it is shifted. */
  eachNear(place: Place, shift: Point, visit: (other: Place, index: number) => void): void {
    const search = ++this.#searches;
    this.#eachCell(place, shift, (cell) => {
      for (const index of cell) {
        if (this.#foundBy[index] === search) continue;
        this.#foundBy[index] = search;
        visit(this.places[index] as Place, index);
      }
    });
  }

  #eachCell({ x, y }: Place, shift: Point, visit: (cell: number[]) => void): void {
    const [side, { width, height }] = [this.#side, this.#frame];
    const cellAt = (share: number) => Math.min(side - 1, Math.max(0, Math.floor(share * side)));
    const [left, right] = [cellAt((x.from + shift.x) / width), cellAt((x.to + shift.x) / width)];
    for (let row = cellAt((y.from + shift.y) / height); row <= cellAt((y.to + shift.y) / height); row++) {
      for (let column = left; column <= right; column++) visit(this.#cells[row * side + column] as number[]);
    }
  }
}
