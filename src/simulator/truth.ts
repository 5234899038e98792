// The true measures of each fruit in a frame.
import { outlineOf } from './blob.ts';
import type { Fruit } from './scene.ts';
import { truthValues } from './surface.ts';

export interface TrueFruit {
  /** The greatest caliper width of the whole fruit with its stalk, seen or not, from its formula. */
  length: number;
  /** The least caliper width, in the same way. */
  width: number;
  /** In pixels of the frame. */
  area: number;
  defectArea: number;
  touchesEdge: boolean;
}

const angles = 180;

function calipersOf(fruit: Fruit): Pick<TrueFruit, 'length' | 'width'> {
  const points = [...outlineOf(fruit, 2 * angles), ...(fruit.stalk ? outlineOf(fruit.stalk, 2 * angles) : [])];
  const widths = Array.from({ length: angles }, (_, step) => {
    const [cos, sin] = [Math.cos((Math.PI * step) / angles), Math.sin((Math.PI * step) / angles)];
    const along = points.map(({ x, y }) => x * cos + y * sin);
    return Math.max(...along) - Math.min(...along);
  });
  return { length: Math.max(...widths), width: Math.min(...widths) };
}

export function measureFruit(fruit: Fruit[], objects: Uint8Array, truth: Uint8Array, width: number): TrueFruit[] {
  const measures = fruit.map((one) => ({ ...calipersOf(one), area: 0, defectArea: 0, touchesEdge: false }));
  objects.forEach((number, pixel) => {
    if (number === 0) return;
    const one = measures[number - 1] as TrueFruit;
    one.area++;
    if (truth[pixel] === truthValues.defect) one.defectArea++;
    const column = pixel % width;
    one.touchesEdge ||= column === 0 || column === width - 1 || pixel < width || pixel >= objects.length - width;
  });
  return measures;
}
