// YOLO's text files: a line for each box or polygon, in shares of the picture's size, after its class's number.
import * as z from 'zod/mini';
import { UsageError } from '../../shared/contracts/errors.ts';
import type { Annotation } from './annotation.ts';
import { cornersOf, type Drawing, fillPolygon, fillThroughPixels, type Point, pairsOf } from './shapes.ts';

/** A shape may reach a little past the picture's edge. */
const isShare = (value: number) => value > -0.1 && value < 1.1;

function draw(drawing: Drawing, shares: number[]): void {
  // A last number on its own is a detector's confidence.
  const points = pairsOf(shares).map(([x, y]): Point => [x * drawing.width, y * drawing.height]);
  if (points.length > 2) return fillThroughPixels(drawing, points);
  const [[x, y], [width, height]] = points as [Point, Point];
  fillPolygon(drawing, cornersOf(x - width / 2, y - height / 2, x + width / 2, y + height / 2));
}

const linesOf = (text: string) => text.split(/\r\n?|\n/).map((line) => line.trim());

/** Nothing for a text of another kind. One that starts as YOLO's and goes on otherwise is refused. */
export function readYolo(text: string, address: string, names: Record<number, string> = {}): Annotation | undefined {
  const shapes: Annotation['shapes'] = [];
  for (const [index, line] of linesOf(text).entries()) {
    if (line === '') continue;
    const [number = -1, ...shares] = line.split(/\s+/).map(Number);
    if (Number.isInteger(number) && number >= 0 && shares.length >= 4 && shares.every(isShare))
      shapes.push({ label: names[number] ?? number, draw: (drawing) => draw(drawing, shares) });
    else if (shapes.length === 0) return undefined;
    else throw new UsageError(`${address}, line ${index + 1}: ${yoloForm}.`);
  }
  return { shapes };
}

export const yoloForm =
  "expected a class's number, and then a box or a polygon in shares from 0 to 1, such as 0 0.5 0.5 0.2 0.1";

export const isClassList = (path: string) => /(^|\/)(classes\.txt|[^/]*\.(names|ya?ml))$/i.test(path);

const nameSchema = z.pipe(z.union([z.string(), z.number()]), z.coerce.string<string | number>());
const dataSchema = z.object({ names: z.union([z.array(nameSchema), z.record(z.string(), nameSchema)]) });

/** By number. Nothing for YAML that has no `names`. */
export async function readClassList(text: string, path: string): Promise<Record<number, string> | undefined> {
  if (!/\.ya?ml$/i.test(path)) return linesOf(text).filter(Boolean);
  const { parseDocument } = await import('yaml');
  if (!/\bnames\b/.test(text)) return undefined;
  const document = parseDocument(text.replace(/\r\n?/g, '\n'));
  const [error] = document.errors;
  if (error) throw new UsageError(`${path}: ${error.message.replace(/:?\n[^]*/, '')}.`);
  return dataSchema.safeParse(document.toJS()).data?.names;
}
