// Picks the marked pixels that classes are learnt from.
import type { Parts, Raster } from '../../segmentation/types.ts';
import { GradingError } from '../errors.ts';
import { beltMark, defectMark, type Example } from '../examples.ts';
import { unknownClass } from '../grades/measures.ts';
import { mostClasses } from './model.ts';

export type PartsOf = (image: Raster) => Promise<Parts>;

export interface MarkedPixel {
  example: Example;
  pixel: number;
  /** Its place in the order in which its picture's pixels are picked. */
  rank: number;
  spectrum: number[];
}

const fewestPixels = 5;
const mostPixels = 500;

/** Multiples of the golden ratio spread any first few picks evenly over a mark. */
const scattered = (index: number) => Math.imul(index, 0x9e3779b9) >>> 0;

/** A pixel that is invalid, or marked as two classes, teaches nothing. */
function pickPixels(mark: Uint8Array, others: Uint8Array[], labels: Uint32Array): number[] {
  const usable: number[] = [];
  for (let pixel = 0; pixel < mark.length; pixel++) {
    if (mark[pixel] && labels[pixel] && !others.some((other) => other[pixel])) usable.push(pixel);
  }
  const roughCut = (2 * mostPixels * 2 ** 32) / usable.length;
  return [...usable.keys()]
    .filter((index) => scattered(index) < roughCut)
    .sort((a, b) => scattered(a) - scattered(b))
    .slice(0, mostPixels)
    .map((index) => usable[index] as number);
}

function problemWith(name: string, pixels: MarkedPixel[]): string[] {
  if (name.toLowerCase() === unknownClass) {
    return [`A class is named "${name}", which is the word for what is like no class. Give it another name.`];
  }
  if (pixels.length >= fewestPixels) return [];
  return [
    `The class "${name}" has ${pixels.length} marked pixels that are valid and in no other class, but needs ${fewestPixels}. Paint it white on black, best in several places.`,
  ];
}

/** By class, in the order of the names. Each picture that shows a class gives about as many of its pixels. */
export async function markedPixels(examples: Example[], partsOf: PartsOf): Promise<Map<string, MarkedPixel[]>> {
  const classes = new Map<string, MarkedPixel[]>();
  for (const example of examples) {
    const { image, marks } = await example.load();
    const shown = Object.entries(marks).filter(([name]) => name !== defectMark && name !== beltMark);
    if (shown.length === 0) continue;
    const { labels } = await partsOf(image);
    const spectrumAt = (pixel: number) =>
      Array.from<number | bigint, number>(image.data.subarray(pixel * image.bands, (pixel + 1) * image.bands), Number);
    for (const [name, mark] of shown) {
      const others = shown.filter(([other]) => other !== name).map(([, other]) => other);
      const picked = pickPixels(mark, others, labels).map((pixel, rank) => ({
        example,
        pixel,
        rank,
        spectrum: spectrumAt(pixel),
      }));
      const all = [...(classes.get(name) ?? []), ...picked];
      classes.set(name, all.sort((a, b) => a.rank - b.rank).slice(0, mostPixels));
    }
  }
  const problems = [...classes].flatMap(([name, pixels]) => problemWith(name, pixels));
  if (classes.size > mostClasses)
    problems.push(`The marks show ${classes.size} classes, but a model holds ${mostClasses}.`);
  if (problems.length > 0) throw new GradingError('examples', problems.join('\n'));
  return new Map([...classes].sort(([a], [b]) => (a < b ? -1 : 1)));
}
