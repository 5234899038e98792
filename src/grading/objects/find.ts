// A frame's objects, on its cells.
import type { Belt } from '../belt/model.ts';
import { inBeltLight } from '../camera/light.ts';
import type { Cells } from '../scene/cells.ts';
import type { Colour } from '../scene/model.ts';
import { blocksOf, numbersOnCells } from './blocks.ts';
import { type Piece, piecesOf } from './boxes.ts';
import { findParts } from './parts.ts';
import { countIn, type Part } from './shape.ts';

export interface Objects {
  /** One a cell, and 0 on the belt. */
  numbers: Uint32Array;
  /** By rising number. */
  list: (Piece & {
    touchesOther: boolean;
    /** Next to none of it looks like the goods. It may be a stone, or dirt on the belt. */
    isForeign: boolean;
  })[];
  /** Otherwise the goods fill the frame, and have no outline. */
  onBelt: boolean;
}

export function wholeFrame({ width, height, valid }: Cells): Objects {
  const whole = {
    number: 1,
    left: 0,
    top: 0,
    right: width,
    bottom: height,
    area: valid.length,
    touchesOther: false,
    isForeign: false,
  };
  return { numbers: new Uint32Array(valid.length).fill(1), list: [whole], onBelt: false };
}

export const noObjects = ({ valid }: Cells, onBelt: boolean): Objects => ({
  numbers: new Uint32Array(valid.length),
  list: [],
  onBelt,
});

/** Within two blocks, since the seam between two items may belong to neither. */
function touchesOther({ places }: Part, number: number, numbers: Uint32Array, width: number): boolean {
  const isOther = (at: number) => Boolean(numbers[at]) && numbers[at] !== number;
  return places.some(
    (at) =>
      (at % width > 1 && isOther(at - 2)) ||
      (at % width < width - 2 && isOther(at + 2)) ||
      isOther(at - 2 * width) ||
      isOther(at + 2 * width),
  );
}

/** `leastArea` is in cells. */
export function findObjects(cells: Cells, colour: Colour, belt: Belt, leastArea = belt.leastArea): Objects {
  const { halvings = 0, look, goodsLook } = belt;
  const blocks = blocksOf(cells, halvings);
  const {
    numbers: ofBlocks,
    parts,
    cover,
  } = findParts(
    look ? inBeltLight(blocks, colour, look, goodsLook) : blocks,
    belt,
    Math.max(leastArea / 4 ** halvings, 1),
  );
  if (parts.length === 0) return noObjects(cells, true);
  const numbers = numbersOnCells(cells, blocks, ofBlocks, halvings);
  const isLikeGoods = (at: number) => (cover.unlikeGoods[at] as number) < Math.fround(belt.foreign);
  const list = piecesOf({ ...cells, numbers, count: parts.length }).map((piece) => {
    const part = parts[piece.number - 1] as Part;
    const touches = parts.length > 1 && touchesOther(part, piece.number, ofBlocks, blocks.width);
    return { ...piece, touchesOther: touches, isForeign: countIn(part.places, isLikeGoods) < part.area / 10 };
  });
  return { numbers, list, onBelt: true };
}
