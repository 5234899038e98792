// Parts what covers the belt into one part for each item, on the blocks.
import { type Cover, findCover, fixturesIn } from '../belt/cover.ts';
import type { Belt, Single } from '../belt/model.ts';
import { isShadowy } from '../belt/shadows.ts';
import { lookAt, meanLook } from '../camera/looks.ts';
import type { Cells } from '../scene/cells.ts';
import { piecesOf, placesOf } from './boxes.ts';
import { splitAtSeams } from './seams.ts';
import { separate } from './separate.ts';
import { countIn, isSingle, oversize, type Part, partOf } from './shape.ts';

/** Goods that fill less than this share of their convex hull have holes or bends. */
const hollow = 0.85;
/** Two roundish things side by side are longer than this for their width. */
const pairElongation = 1.35;

export interface Parts {
  /** One a block: 0 on the belt, and 1 on the first part. */
  numbers: Uint32Array;
  parts: Part[];
  cover: Cover;
}

function splitAtNotches(mask: Uint8Array, { width, height }: Cells, leastArea: number): Part[] {
  if (!mask.includes(1)) return [];
  const { labels: numbers, count } = separate(mask, width, height);
  const found = { width, height, numbers, count };
  return piecesOf(found)
    .filter(({ area }) => area >= leastArea)
    .map((piece) => partOf(placesOf(piece, found), width));
}

function numbered(parts: Part[], { valid }: Cells): Uint32Array {
  const numbers = new Uint32Array(valid.length);
  for (const [index, { places }] of parts.entries()) for (const at of places) numbers[at] = index + 1;
  return numbers;
}

/** The belt between goods can take on their colour. But it is smaller than an item, and darker than what is around it. */
function withoutPockets(parts: Part[], blocks: Cells, belt: Belt, single: Single): Part[] {
  if (parts.length < 2) return parts;
  const { width, valid } = blocks;
  const numbers = numbered(parts, blocks);
  return parts.filter(({ places, area }, index) => {
    const look = area < single.area && meanLook(blocks, places);
    if (!look || !isShadowy(look, belt)) return true;
    const around: number[] = [];
    for (const step of [-2, 2, -2 * width, 2 * width]) {
      for (const at of places) if (valid[at + step] && numbers[at + step] !== index + 1) around.push(at + step);
    }
    const brighter = countIn(around, (at) => (blocks.channels[0]?.[at] as number) > (look[0] as number));
    return 10 * countIn(around, (at) => numbers[at]) < around.length || 2 * brighter < around.length;
  });
}

/** Mould can look so like the belt that it parts a fruit in two. But the plain belt does not show between such parts. */
function joinFragments(parts: Part[], width: number, isPlain: (at: number) => boolean, single: Single): Part[] {
  const isWhole = (part: Part) => part.area > single.area / 2 && isSingle(part, single);
  const joined: Part[] = [];
  for (let part of parts.toSorted((a, b) => b.area - a.area)) {
    for (let index = 0; index < joined.length; index++) {
      const other = joined[index] as Part;
      const gap = Math.max(
        part.left - other.right,
        other.left - part.right,
        part.top - other.bottom,
        other.top - part.bottom,
      );
      if (gap > Math.sqrt(single.area) / 3 || (isWhole(part) && isWhole(other))) continue;
      const both = partOf(Uint32Array.from([...part.places, ...other.places]).sort(), width);
      const area = countIn(both.hull, (at) => !isPlain(at)) + countIn(both.places, isPlain);
      const isPair =
        both.elongation > pairElongation || both.area < hollow * both.hull.length || isWhole(part) || isWhole(other);
      const mayBeTwo = area > oversize * single.area && Math.min(part.area, other.area) > single.area / 3 && isPair;
      if (mayBeTwo || !isSingle({ ...both, area }, single)) continue;
      joined.splice(index, 1);
      [part, index] = [both, -1];
    }
    joined.push(part);
  }
  return joined;
}

/** Gives an object the basins in its convex hull, unless they show the plain belt, as a hole or the bend of a banana does. */
function fillBites({ numbers, parts, cover: { basins } }: Parts, isPlain: (at: number) => boolean): void {
  const sizes = new Uint32Array(numbers.length + 1);
  for (let at = 0; at < numbers.length; at++) if (!numbers[at]) (sizes[basins[at] as number] as number)++;
  for (const [index, { hull }] of parts.entries()) {
    const open = hull.filter((at) => !numbers[at] && basins[at]);
    const votes = new Map<number | undefined, number>();
    for (const at of open) if (!isPlain(at)) votes.set(basins[at], (votes.get(basins[at]) ?? 0) + 1);
    for (const at of open)
      if (2 * (votes.get(basins[at]) ?? 0) > (sizes[basins[at] as number] as number)) numbers[at] = index + 1;
  }
}

/** `leastArea` is in blocks. */
export function findParts(blocks: Cells, belt: Belt, leastArea: number): Parts {
  const { single, plain = -Infinity, specks } = belt;
  const cover = findCover(blocks, belt, leastArea);
  // Goods with holes or bends show the belt in shadow there, which is then no blemish.
  const isHollow = single !== undefined && single.solidity < hollow;
  const isPlain = (at: number) => (isHollow ? !cover.mask[at] : (cover.unlikeBelt[at] as number) < plain);
  let parts = splitAtNotches(cover.mask, blocks, leastArea);
  if (single) {
    const isShade = (at: number) => isShadowy(lookAt(blocks, at), belt);
    parts = parts.flatMap((part) => splitAtSeams(part, blocks, cover.gradient, single, isShade));
    parts = joinFragments(withoutPockets(parts, blocks, belt, single), blocks.width, isPlain, single);
  }
  for (const { places } of parts.length > 0 ? fixturesIn(blocks, belt) : []) {
    // A bolt or a glint on a part of the machine has another look than that part.
    const own = new Set(places);
    parts = parts.filter((part) => part.area > (single?.area ?? 0) / 2 || part.places.some((at) => !own.has(at)));
  }
  if (specks) {
    const isStranger = (at: number) => (cover.unlikeBelt[at] as number) > specks.surprise;
    parts = parts.filter(({ area, places }) => area >= specks.area || 3 * countIn(places, isStranger) > area);
  }
  const found = { numbers: numbered(parts, blocks), parts, cover };
  if (parts.length > 0) fillBites(found, isPlain);
  return found;
}
