// The shape of a set of places on a grid.
import type { Single } from '../belt/model.ts';
import type { Box } from '../planes/planes.ts';
import { convexHull, type Point } from './calipers.ts';

/** Of the usual item's area: anything larger may be two. */
export const oversize = 1.4;
/** Two round things together fill less than this share of their hull, even with their shadows. */
const convex = 0.95;

/** One item, or what may be one. */
export interface Part extends Box {
  /** Rising indices on the grid. */
  places: Uint32Array;
  area: number;
  /** The places in its convex hull. */
  hull: Uint32Array;
  /** The ratio of length to width of the ellipse with the same moments as that hull. */
  elongation: number;
}

export function countIn(places: Iterable<number>, isCounted: (at: number) => unknown): number {
  let count = 0;
  for (const at of places) if (isCounted(at)) count++;
  return count;
}

function elongationOf(places: Uint32Array, width: number): number {
  let [sumX, sumY, xx, xy, yy] = [0, 0, 0, 0, 0];
  for (const at of places) {
    const x = at % width;
    const y = (at - x) / width;
    sumX += x;
    sumY += y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
  }
  const { length } = places;
  [xx, xy, yy] = [xx - sumX ** 2 / length, xy - (sumX * sumY) / length, yy - sumY ** 2 / length];
  // A place has a spread of its own.
  const [mean, spread] = [(xx + yy) / 2 + length / 12, Math.hypot((xx - yy) / 2, xy)];
  return Math.sqrt((mean + spread) / (mean - spread));
}

/** The places within the convex hull of these, which are in rising order. */
function hullOf(places: Uint32Array, width: number): Uint32Array {
  const rowAt = (index: number) => Math.floor((places[index] as number) / width);
  const rowEnds: Point[] = [];
  for (let index = 0; index < places.length; index++) {
    const y = rowAt(index);
    if (rowAt(index - 1) !== y) rowEnds.push([(places[index] as number) - y * width, y]);
    if (rowAt(index + 1) !== y) rowEnds.push([(places[index] as number) - y * width, y]);
  }
  const top = rowAt(0);
  const rows = rowAt(places.length - 1) + 1 - top;
  const [lefts, rights] = [new Float64Array(rows).fill(width), new Float64Array(rows)];
  const corners = convexHull(rowEnds);
  for (const [index, [fromX, fromY]] of corners.entries()) {
    const [toX, toY] = corners[(index + 1) % corners.length] as Point;
    for (let y = Math.min(fromY, toY); y <= Math.max(fromY, toY); y++) {
      const x = fromX + ((toX - fromX) * (y - fromY)) / (toY - fromY || 1);
      lefts[y - top] = Math.min(lefts[y - top] as number, x);
      rights[y - top] = Math.max(rights[y - top] as number, x);
    }
  }
  const hull: number[] = [];
  for (let row = 0; row < rows; row++) {
    for (let x = Math.ceil(lefts[row] as number); x <= (rights[row] as number); x++) hull.push((top + row) * width + x);
  }
  return new Uint32Array(hull);
}

/** There must be a place. */
export function partOf(places: Uint32Array, width: number): Part {
  const hull = hullOf(places, width);
  let [left, right] = [width, 0];
  for (const at of places) {
    left = Math.min(left, at % width);
    right = Math.max(right, (at % width) + 1);
  }
  const [top, bottom] = [Math.floor((places[0] as number) / width), Math.floor((places.at(-1) as number) / width) + 1];
  return { places, area: places.length, hull, elongation: elongationOf(hull, width), left, top, right, bottom };
}

/** Whether it has the outline of one item, even if it is as large as two. Two together never have. */
export function isSingle({ area, elongation, hull }: Part, single: Single): boolean {
  const [least = 1, most = 1] = single.elongation;
  const solidity = area > oversize * single.area ? Math.max(single.solidity, convex) : single.solidity;
  return area < 2.5 * single.area && elongation >= least && elongation <= most && area >= solidity * hull.length;
}
