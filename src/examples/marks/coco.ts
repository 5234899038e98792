// COCO's JSON: one file for many pictures, with polygons, run lengths or boxes.
import * as z from 'zod/mini';
import { UsageError } from '../../shared/contracts/errors.ts';
import { type Annotation, parseAs } from './annotation.ts';
import { cornersOf, type Drawing, fillPolygon, fillThroughPixels, type Point, pairsOf } from './shapes.ts';

const id = z.coerce.string();
const runsSchema = z.object({ counts: z.union([z.string(), z.array(z.int().check(z.gte(0)))]) });

const entrySchema = z.object({
  image_id: id,
  category_id: id,
  segmentation: z.nullish(z.union([z.array(z.array(z.number())), runsSchema])),
  bbox: z.nullish(z.array(z.number())),
});
type Entry = z.output<typeof entrySchema>;

const fileSchema = z.object({
  images: z.array(z.object({ id, file_name: z.string(), width: z.nullish(z.number()), height: z.nullish(z.number()) })),
  annotations: z.array(entrySchema),
  categories: z.array(z.object({ id, name: z.string() })),
});

/** Each count is signed, in groups of 5 bits with a sixth for "more". From the fourth on it adds to the last but one. */
function unpackCounts(text: string): number[] {
  const counts: number[] = [];
  let [value, weight] = [0, 1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at) - 48;
    value += (code & 0x1f) * weight;
    weight *= 32;
    if (code & 0x20) continue;
    counts.push(value - (code & 0x10 ? weight : 0) + (counts.length > 2 ? (counts.at(-2) as number) : 0));
    [value, weight] = [0, 1];
  }
  return counts;
}

/** The runs go down each column, and are unmarked and marked by turns. */
function fillRuns({ width, height, data }: Drawing, counts: number[], address: string): void {
  if (counts.some((count) => count < 0) || counts.reduce((sum, count) => sum + count, 0) !== data.length)
    throw new UsageError(`${address} has run lengths that do not add up to its picture's ${width} × ${height} pixels.`);
  let start = 0;
  counts.forEach((count, run) => {
    if (run % 2)
      for (let at = start; at < start + count; at++) data[(at % height) * width + Math.floor(at / height)] = 1;
    start += count;
  });
}

/** COCO's polygons run along pixels' sides. One that was traced through pixels, as by OpenCV, is a pixel smaller than its box. */
function runsThroughPixels(corners: Point[], box: number[]): boolean {
  return [0, 1].every((axis) => {
    const sorted = Float64Array.from(corners, (corner) => corner[axis] as number).sort();
    return (sorted.at(-1) as number) - (sorted[0] as number) + 1 === box[2 + axis];
  });
}

function draw(drawing: Drawing, { segmentation, bbox }: Entry, address: string): void {
  if (segmentation && 'counts' in segmentation) {
    const { counts } = segmentation;
    return fillRuns(drawing, typeof counts === 'string' ? unpackCounts(counts) : counts, address);
  }
  const polygons = (segmentation ?? []).map(pairsOf).filter((corners) => corners.length > 0);
  const [x = 0, y = 0, width = 0, height = 0] = bbox ?? [];
  if (polygons.length === 0) return fillPolygon(drawing, cornersOf(x, y, x + width, y + height));
  const fill = runsThroughPixels(polygons.flat(), bbox ?? []) ? fillThroughPixels : fillPolygon;
  for (const corners of polygons) fill(drawing, corners);
}

export const isCoco = (value: object) => 'images' in value && 'annotations' in value;

export function readCoco(value: unknown, address: string): Annotation[] {
  const { images, annotations, categories } = parseAs('COCO', fileSchema, value, address);
  const labels = new Map(categories.map((category) => [category.id, category.name]));
  const byImage = new Map<string, Annotation>(
    images.map(({ id, file_name: picture, width, height }) => [
      id,
      { picture, size: width && height ? { width, height } : undefined, shapes: [] },
    ]),
  );
  for (const entry of annotations) {
    const [annotation, label] = [byImage.get(entry.image_id), labels.get(entry.category_id)];
    if (!annotation || label === undefined) {
      const missing = annotation ? `category ${entry.category_id}` : `image ${entry.image_id}`;
      throw new UsageError(`${address} has an annotation of the ${missing}, but does not list that.`);
    }
    annotation.shapes.push({ label, draw: (drawing) => draw(drawing, entry, address) });
  }
  return [...byImage.values()].filter(({ shapes }) => shapes.length > 0);
}
