// Goods that lie side by side leave no notch in their outline. Their cores, which end at any edge, lie apart all the same.
import type { Single } from '../belt/model.ts';
import { separate } from './separate.ts';
import { isSingle, type Part, partOf } from './shape.ts';

type Size = { width: number; height: number };

/** Of the usual item's area: a smaller part is left alone. */
const clumpShare = 1.2;
/** Of the usual item's area, and of the thickness of its core: the least that makes the core of an item. */
const [coreArea, coreThickness] = [0.15, 0.5];
/** Of the usual core's thickness: how far an item reaches past its core into what may be shade. */
const shadedRim = 0.4;

/** Gives the number of each place's core, or 0 where the gradient is over `seam`. The first thickness is of core 1. */
export function coresOf({ places, ...box }: Part, { width, height }: Size, gradient: Float32Array, seam: number) {
  // With a margin of belt, except beyond the frame's edge.
  const [left, top] = [Math.max(box.left - 1, 0), Math.max(box.top - 1, 0)];
  const [columns, rows] = [Math.min(box.right + 1, width) - left, Math.min(box.bottom + 1, height) - top];
  const inBox = places.map((at) => (Math.floor(at / width) - top) * columns + (at % width) - left);
  const mask = new Uint8Array(columns * rows);
  for (let index = 0; index < places.length; index++)
    mask[inBox[index] as number] = Number((gradient[places[index] as number] as number) < seam);
  const { labels, thicknesses } = separate(mask, columns, rows);
  return { cores: inBox.map((at) => labels[at] as number), thicknesses };
}

/** Grows the cores over the other places, the lowest gradient first. Gives how many steps each place lies from its core. */
function flood(cores: Uint32Array, places: Uint32Array, { width, height }: Size, gradient: Float32Array): Uint16Array {
  const first = places[0] as number;
  const indices = new Int32Array(Math.min((places.at(-1) as number) + 1, width * height) - first).fill(-1);
  const steps = new Uint16Array(places.length);
  const levels = Array.from({ length: 64 }, (): number[] => []);
  for (let index = 0; index < places.length; index++) {
    indices[(places[index] as number) - first] = index;
    if (cores[index]) levels[0]?.push(index);
  }
  for (const [level, queue] of levels.entries()) {
    for (const index of queue) {
      const at = places[index] as number;
      for (const near of [at % width ? at - 1 : at, (at + 1) % width ? at + 1 : at, at - width, at + width]) {
        const next = indices[near - first] ?? -1;
        if (next < 0 || cores[next]) continue;
        cores[next] = cores[index] as number;
        steps[next] = (steps[index] as number) + 1;
        const own = Math.floor((levels.length / 2) * Math.sqrt(gradient[near] as number));
        levels[Math.min(Math.max(level, own), levels.length - 1)]?.push(next);
      }
    }
  }
  return steps;
}

export function splitAtSeams(
  part: Part,
  size: Size,
  gradient: Float32Array,
  single: Single,
  isShade: (at: number) => boolean,
): Part[] {
  if (part.area <= clumpShare * single.area || isSingle(part, single)) return [part];
  const { cores, thicknesses } = coresOf(part, size, gradient, single.seam);
  const areas = new Uint32Array(thicknesses.length + 1);
  for (const core of cores) (areas[core] as number)++;
  const items = new Map<number, number[]>();
  for (const [index, thickness] of thicknesses.entries()) {
    if (thickness >= coreThickness * single.thickness && (areas[index + 1] as number) > coreArea * single.area)
      items.set(index + 1, []);
  }
  if (items.size === 0) return [part];
  const owners = cores.map((core) => (items.has(core) ? core : 0));
  const steps = flood(owners, part.places, size, gradient);
  const reach = Math.max(shadedRim * single.thickness, 2);
  for (let index = 0; index < steps.length; index++) {
    const at = part.places[index] as number;
    if ((steps[index] as number) <= reach || !isShade(at)) items.get(owners[index] as number)?.push(at);
  }
  return Array.from(items.values(), (places) => partOf(new Uint32Array(places), size.width));
}
