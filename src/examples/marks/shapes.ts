// Shapes as one byte a pixel. Whatever falls outside the picture is left out.
import type { Size } from '../types.ts';

export interface Drawing extends Size {
  data: Uint8Array;
}

export type Point = [x: number, y: number];

export const blank = ({ width, height }: Size): Drawing => ({ width, height, data: new Uint8Array(width * height) });

export const pairsOf = (numbers: number[]) =>
  Array.from({ length: numbers.length >> 1 }, (_, at) => [numbers[2 * at], numbers[2 * at + 1]] as Point);

const sidesOf = (corners: Point[]) =>
  corners.map((from, at) => [from, corners[(at + 1) % corners.length] as Point] as const);

/** The pixels whose centres lie inside, where the top left pixel spans 0 to 1. */
export function fillPolygon({ width, height, data }: Drawing, corners: Point[]): void {
  const crossings = new Map<number, number[]>();
  for (const [[fromX, fromY], [toX, toY]] of sidesOf(corners)) {
    const bottom = Math.min(height, Math.max(fromY, toY));
    for (let y = Math.max(0, Math.ceil(Math.min(fromY, toY) - 0.5)); y + 0.5 < bottom; y++) {
      const x = fromX + ((y + 0.5 - fromY) * (toX - fromX)) / (toY - fromY);
      if (!crossings.get(y)?.push(x)) crossings.set(y, [x]);
    }
  }
  const column = (x: number) => Math.min(width, Math.max(0, Math.ceil(x - 0.5)));
  for (const [y, row] of crossings) {
    for (const [from, to] of pairsOf(row.sort((a, b) => a - b)))
      data.fill(1, y * width + column(from), y * width + column(to));
  }
}

export const cornersOf = (left: number, top: number, right: number, bottom: number) =>
  pairsOf([left, top, right, top, right, bottom, left, bottom]);

/** The pixels within `radius` of the line between two pixels. */
export function stroke(
  { width, height, data }: Drawing,
  [fromX, fromY]: Point,
  [toX, toY]: Point,
  radius: number,
): void {
  const [alongX, alongY] = [toX - fromX, toY - fromY];
  const [right, bottom] = [
    Math.min(width - 1, Math.max(fromX, toX) + radius),
    Math.min(height - 1, Math.max(fromY, toY) + radius),
  ];
  for (let y = Math.max(0, Math.ceil(Math.min(fromY, toY) - radius)); y <= bottom; y++) {
    for (let x = Math.max(0, Math.ceil(Math.min(fromX, toX) - radius)); x <= right; x++) {
      const share = ((x - fromX) * alongX + (y - fromY) * alongY) / (alongX ** 2 + alongY ** 2 || 1);
      const along = Math.min(1, Math.max(0, share));
      if ((x - fromX - along * alongX) ** 2 + (y - fromY - along * alongY) ** 2 <= radius ** 2) data[y * width + x] = 1;
    }
  }
}

/** The pixel that holds a point. Rounded decimals may fall just short of theirs. */
export const pixelAt = ([x, y]: Point): Point => [Math.floor(x + 0.01), Math.floor(y + 0.01)];

/** A polygon whose corners are pixels and whose outline is part of it, as PIL and OpenCV draw one. */
export function fillThroughPixels(drawing: Drawing, points: Point[]): void {
  const corners = points.map(pixelAt);
  fillPolygon(
    drawing,
    corners.map(([x, y]) => [x + 0.5, y + 0.5]),
  );
  for (const [from, to] of sidesOf(corners)) {
    const [across, down] = [Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])];
    // Half a pixel along the steeper axis gives a line one pixel thick.
    stroke(drawing, from, to, (0.5 * Math.max(across, down)) / (Math.hypot(across, down) || 1));
  }
}
