import type { Box } from '../planes/planes.ts';
import { inWorkspace } from '../planes/workspace.ts';
import { copyIn } from '../workspace.ts';

/** A number for each cell or block, where 0 is the belt. Some of those up to `count` may be unused. */
export interface Numbered {
  width: number;
  height: number;
  numbers: Uint32Array;
  count: number;
}

export type Piece = Box & { number: number; area: number };

/** By rising number. */
export const piecesOf = ({ width, height, numbers, count }: Numbered): Piece[] =>
  inWorkspace(numbers.length, (workspace) => {
    const found = workspace.kernels.measureBoxes(copyIn(workspace, numbers), width, height, count);
    const boxes = workspace.view(Int32Array, found, 5 * (count + 1));
    const pieces: Piece[] = [];
    for (let number = 1; number <= count; number++) {
      const [left = 0, top = 0, right = 0, bottom = 0, area = 0] = boxes.subarray(5 * number, 5 * number + 5);
      if (area > 0) pieces.push({ number, left, top, right, bottom, area });
    }
    return pieces;
  });

/** Visits the index of each place in the box, row by row. */
export function eachIn({ left, top, right, bottom }: Box, width: number, visit: (at: number) => void): void {
  for (let y = top; y < bottom; y++) for (let at = y * width + left; at < y * width + right; at++) visit(at);
}

export const isCut = ({ left, top, right, bottom }: Box, { width, height }: { width: number; height: number }) =>
  left === 0 || top === 0 || right === width || bottom === height;

/** The indices of its places, row by row. */
export function placesOf(piece: Piece, { numbers, width }: Numbered): Uint32Array {
  const places = new Uint32Array(piece.area);
  let count = 0;
  eachIn(piece, width, (at) => {
    if (numbers[at] === piece.number) places[count++] = at;
  });
  return places;
}
