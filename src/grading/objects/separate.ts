// Tells touching objects apart by the outline of their mask alone.
import { copyIn, inGradingWorkspace } from '../workspace.ts';
import { directions, Extent, opposite } from './extent.ts';

/** Two lobes are two objects if both stick out past their border, on both sides, by this share of the narrower's half-width. */
const leastNotch = 0.3;
/** That is measured along the border, give or take the angle of this cosine. */
const alongCosine = 0.95;
/** The mask must narrow to this share of the thicker lobe, which a long and winding object does not. */
const thickestWaist = 0.8;
/** A lobe that is thinner than this share of its neighbour is a stalk or a tip of it. */
const leastThickness = 0.25;

interface Border {
  ends: [Lobe, Lobe];
  extent: Extent;
  /** The greatest distance to the background along it. */
  thickness: number;
}

interface Lobe {
  extent: Extent;
  /** The radius of the largest disc inside it. */
  thickness: number;
  borders: Map<Lobe, Border>;
  /** The lobe that it has become a part of. */
  joinedTo?: Lobe;
}

/** The arrays of `Lobes` in kernels/lobes.ts. */
interface LobeMap {
  pitch: number;
  labels: Int32Array;
  distances: Float32Array;
  /** The first is of label 1. */
  thicknesses: Float32Array;
  rim: Int32Array;
}

function describeLobes({ pitch, labels, distances, thicknesses, rim }: LobeMap, width: number, height: number) {
  const lobes = Array.from(thicknesses, (thickness): Lobe => ({ extent: new Extent(), thickness, borders: new Map() }));
  const borders: Border[] = [];

  function cross(lobe: Lobe, otherLabel: number, x: number, y: number, thickness: number): void {
    const other = lobes[otherLabel - 1] as Lobe;
    let border = lobe.borders.get(other);
    if (!border) {
      border = { ends: [lobe, other], extent: new Extent(), thickness };
      lobe.borders.set(other, border);
      other.borders.set(lobe, border);
      borders.push(border);
    }
    border.extent.addDisc(x, y, 0.5);
    border.thickness = Math.max(border.thickness, thickness);
  }

  for (const cell of rim) {
    const x = cell % pitch;
    const y = (cell - x) / pitch;
    const label = labels[cell] as number;
    const lobe = lobes[label - 1] as Lobe;
    const distance = distances[cell] as number;
    const right = labels[cell + 1] as number;
    const below = labels[cell + pitch] as number;
    // What the frame's edge cuts is taken to go on beyond it, as far as it is thick there.
    if (x === 0 || y === 0 || x === width - 1 || y === height - 1) lobe.extent.addDisc(x, y, distance - 1);
    else if (right !== label || labels[cell - 1] !== label) lobe.extent.addDisc(x, y, 0);
    if (right !== label && right !== 0) cross(lobe, right, x + 0.5, y, distance);
    if (below !== label && below !== 0) cross(lobe, below, x, y + 0.5, distance);
  }
  return { lobes, borders };
}

/** A bend, a bite or a hole leaves a notch on one side at most. Two objects that touch leave one on each. */
function partsObjects({ ends: [a, b], extent, thickness }: Border, least: number): boolean {
  const thicker = Math.max(a.thickness, b.thickness);
  if (Math.min(a.thickness, b.thickness) < leastThickness * thicker) return false;
  // A cell is the error of a thickness.
  if (thickness + 1 > thickestWaist * thicker) return false;
  const length = Math.max(...directions.map((direction) => extent.width(direction)));
  const notch = (direction: number) =>
    Math.min(a.extent.reach(direction), b.extent.reach(direction)) - extent.reach(direction);
  return directions.some((direction) => {
    const runsAlongBorder = extent.width(direction) + 1 > alongCosine * length;
    const halfWidth = Math.min(a.extent.width(direction), b.extent.width(direction)) / 2;
    return runsAlongBorder && Math.min(notch(direction), notch(opposite(direction))) > least * halfWidth;
  });
}

/** The lobe with more borders stays, so that no border is moved often. */
function join({ ends: [a, b] }: Border): void {
  const [kept, gone] = a.borders.size >= b.borders.size ? [a, b] : [b, a];
  gone.joinedTo = kept;
  kept.extent.add(gone.extent);
  kept.thickness = Math.max(kept.thickness, gone.thickness);
  kept.borders.delete(gone);
  gone.borders.delete(kept);
  for (const [other, border] of gone.borders) {
    other.borders.delete(gone);
    const known = kept.borders.get(other);
    if (known) {
      known.extent.add(border.extent);
      known.thickness = Math.max(known.thickness, border.thickness);
    } else {
      border.ends = [kept, other];
      kept.borders.set(other, border);
      other.borders.set(kept, border);
    }
  }
}

/** Joins lobes across every border that does not part two objects, the thickest border first. */
function joinLobes(borders: Border[], least: number): void {
  let left = borders.toSorted((a, b) => b.thickness - a.thickness);
  for (let before = Infinity; left.length < before; ) {
    before = left.length;
    left = left.filter((border) => {
      if (border.ends.some(({ joinedTo }) => joinedTo)) return false;
      if (partsObjects(border, least)) return true;
      join(border);
      return false;
    });
  }
}

function numberObjects(lobes: Lobe[]) {
  const objects = new Map<Lobe, number>();
  const numbers = new Uint32Array(lobes.length + 1);
  lobes.forEach((lobe, index) => {
    let whole = lobe;
    // Halving the path keeps a long string of lobes from being walked again and again.
    for (; whole.joinedTo; whole = whole.joinedTo) whole.joinedTo = whole.joinedTo.joinedTo ?? whole.joinedTo;
    if (!objects.has(whole)) objects.set(whole, objects.size + 1);
    numbers[index + 1] = objects.get(whole) as number;
  });
  return { numbers, thicknesses: [...objects.keys()].map(({ thickness }) => thickness) };
}

export interface Separated {
  labels: Uint32Array;
  count: number;
  /** The radius of the largest disc inside each object. The first is of object 1. */
  thicknesses: number[];
}

/**
 * Gives each cell of `mask` that is not 0 the number of its object, from 1 in order of first appearance.
 * Leave the mask's holes open: the gaps in a cluster are what parts its inner objects.
 */
export function separate(mask: Uint8Array, width: number, height: number): Separated {
  return inGradingWorkspace(17 * mask.length, (workspace) => {
    const found = workspace.kernels.findLobes(copyIn(workspace, mask), width, height);
    const [lobeCount = 0, pitch = 0, labelsAt = 0, distancesAt = 0, thicknessesAt = 0, rimAt = 0, rimCount = 0] =
      workspace.view(Uint32Array, found, 7);
    const map = {
      pitch,
      labels: workspace.view(Int32Array, labelsAt, pitch * (height + 1)),
      distances: workspace.view(Float32Array, distancesAt, pitch * height),
      thicknesses: workspace.view(Float32Array, thicknessesAt + 4, lobeCount),
      rim: workspace.view(Int32Array, rimAt, rimCount),
    };
    const { lobes, borders } = describeLobes(map, width, height);
    // The surest joins come first, since the pieces of an object with a hole stick out less than it does whole.
    for (const least of [leastNotch / 3, leastNotch]) joinLobes(borders, least);
    const { numbers, thicknesses } = numberObjects(lobes);
    const cells = workspace.kernels.numberCells(found, width, height, copyIn(workspace, numbers));
    return { labels: workspace.view(Uint32Array, cells, mask.length).slice(), count: thicknesses.length, thicknesses };
  });
}
