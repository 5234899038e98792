// LabelMe's JSON: one file for each picture.
import * as z from 'zod/mini';
import { decodeImage } from '../../imaging/decode.ts';
import { maskFor } from '../../imaging/valid-pixels.ts';
import { type Annotation, parseAs } from './annotation.ts';
import { cornersOf, type Drawing, fillThroughPixels, type Point, pixelAt, stroke } from './shapes.ts';

const kinds = ['polygon', 'rectangle', 'rotation', 'circle', 'line', 'linestrip', 'point', 'points', 'mask'] as const;

const shapeSchema = z.object({
  label: z.string(),
  shape_type: z.nullish(z.enum(kinds)),
  points: z.array(z.tuple([z.number(), z.number()])).check(z.minLength(1)),
  /** A PNG in base64, whose top left is at the first point. */
  mask: z.nullish(z.string()),
});

const fileSchema = z.object({
  shapes: z.array(shapeSchema),
  imagePath: z.nullish(z.string()),
  imageWidth: z.nullish(z.number()),
  imageHeight: z.nullish(z.number()),
});

/** Of lines and points, as in LabelMe's own masks. */
const penRadius = 5;

async function paste({ width, height, data }: Drawing, [left, top]: Point, png: string, name: string): Promise<void> {
  const patch = await decodeImage([{ name, bytes: Buffer.from(png, 'base64') }]);
  maskFor(patch, patch).forEach((isMarked, at) => {
    const [x, y] = [left + (at % patch.width), top + Math.floor(at / patch.width)];
    if (isMarked && x >= 0 && x < width && y >= 0 && y < height) data[y * width + x] = 1;
  });
}

async function draw(drawing: Drawing, shape: z.output<typeof shapeSchema>, address: string): Promise<void> {
  const { shape_type: kind, points, mask } = shape;
  const [first, last] = [points[0] as Point, points.at(-1) as Point];
  if (kind === 'mask') await paste(drawing, pixelAt(first), mask ?? '', `A mask in ${address}`);
  else if (kind === 'circle') stroke(drawing, first, first, Math.hypot(last[0] - first[0], last[1] - first[1]));
  else if (kind === 'point' || kind === 'points') for (const point of points) stroke(drawing, point, point, penRadius);
  else if (kind === 'line' || kind === 'linestrip')
    points.forEach((point, at) => stroke(drawing, points[at - 1] ?? point, point, penRadius));
  else fillThroughPixels(drawing, kind === 'rectangle' && points.length === 2 ? cornersOf(...first, ...last) : points);
}

export const isLabelMe = (value: object) => 'shapes' in value;

export function readLabelMe(value: unknown, address: string): Annotation {
  const { shapes, imagePath, imageWidth: width, imageHeight: height } = parseAs('LabelMe', fileSchema, value, address);
  return {
    picture: imagePath ?? undefined,
    size: width && height ? { width, height } : undefined,
    shapes: shapes.map((shape) => ({ label: shape.label, draw: (drawing) => draw(drawing, shape, address) })),
  };
}
