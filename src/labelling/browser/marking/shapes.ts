// Draws masks as paths, so that their outlines stay thin at any zoom.
import type { Size } from '../../../examples/types.ts';
import type { Placement } from '../../../monitor/browser/frame/paint.ts';

export type Point = readonly [x: number, y: number];

export interface Stroke {
  points: Point[];
  radius: number;
}

interface Shape {
  fill: Path2D;
  outline: Path2D;
}

export interface Layer {
  mask: Uint8Array;
  colour: string;
  /** It is what a click would take, and no mark yet. */
  isPreview?: boolean;
}

const shapes = new WeakMap<Uint8Array, Shape>();

/** The columns at which a row's runs of 1 begin and end. */
function edgesOf(row: Uint8Array): number[] {
  const edges: number[] = [];
  for (let x = row.indexOf(1); x >= 0; x = row.indexOf(1 - (edges.length % 2), x)) edges.push(x);
  return edges.length % 2 ? [...edges, row.length] : edges;
}

function shapeOf(mask: Uint8Array, { width, height }: Size): Shape {
  const [fill, outline] = [new Path2D(), new Path2D()];
  function addLine(x: number, y: number, toX: number, toY: number): void {
    outline.moveTo(x, y);
    outline.lineTo(toX, toY);
  }
  let above: number[] = [];
  for (let y = 0; y <= height; y++) {
    const edges = edgesOf(mask.subarray(y * width, (y + 1) * width));
    for (const [at, x] of edges.entries()) {
      addLine(x, y, x, y + 1);
      if (at % 2 === 0) fill.rect(x, y, (edges[at + 1] as number) - x, 1);
    }
    // Two rows differ between every other edge of the two together.
    const both = [...above, ...edges].sort((a, b) => a - b);
    for (let at = 0; at < both.length; at += 2) {
      if (both[at] !== both[at + 1]) addLine(both[at] as number, y, both[at + 1] as number, y);
    }
    above = edges;
  }
  return { fill, outline };
}

function drawStroke(context: CanvasPath & CanvasDrawPath & CanvasPathDrawingStyles, { points, radius }: Stroke): void {
  context.beginPath();
  // A stroke of one point is a dot only if it has some length.
  for (const [x, y] of points) context.lineTo(x, y);
  for (const [x, y] of points.slice(-1)) context.lineTo(x + 0.01, y);
  Object.assign(context, { lineWidth: 2 * radius, lineCap: 'round', lineJoin: 'round' }).stroke();
}

export function maskOfStroke(stroke: Stroke, { width, height }: Size): Uint8Array {
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  drawStroke(context, stroke);
  const { data } = context.getImageData(0, 0, width, height);
  const mask = new Uint8Array(width * height);
  for (let pixel = 0; pixel < mask.length; pixel++) mask[pixel] = (data[4 * pixel + 3] as number) >> 7;
  return mask;
}

interface Overlay {
  size: Size;
  layers: Layer[];
  /** The brush under the pointer, or the stroke that is being drawn. */
  brush?: Stroke & { colour: string };
}

export function paintMarks(canvas: HTMLCanvasElement, { size, layers, brush }: Overlay, placement: Placement): void {
  const { left, top, scale } = placement;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const unit = canvas.width / canvas.clientWidth / scale;
  context.reset();
  context.setTransform(scale, 0, 0, scale, left, top);
  for (const { mask, colour, isPreview } of layers) {
    const shape = shapes.get(mask) ?? shapeOf(mask, size);
    shapes.set(mask, shape);
    Object.assign(context, { fillStyle: colour, globalAlpha: isPreview ? 0.12 : 0.28 }).fill(shape.fill);
    const lineWidth = (isPreview ? 1 : 2) * unit;
    Object.assign(context, { strokeStyle: colour, globalAlpha: 1, lineWidth, lineCap: 'square' }).stroke(shape.outline);
  }
  if (brush) drawStroke(Object.assign(context, { strokeStyle: brush.colour, globalAlpha: 0.5 }), brush);
}
