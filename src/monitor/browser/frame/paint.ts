// Draws a frame. Contours are found at the screen's own pixels, so they stay thin at any zoom and cost the same at any level.
import type { InspectedObject } from '../../../grading/types.ts';
import { type Patch, patchesOf } from '../../../imaging/pictures/patches.ts';
import type { Shape } from '../../../segmentation/types.ts';
import { rem } from '../parts/axes.ts';
import { colourOf } from '../parts/colours.ts';
import { inks, inksFor, type Marks } from './inks.ts';
import type { Partition } from './layers.ts';

/** Where the frame's corner lies on the canvas, and how many of the canvas's pixels one of the frame's takes. */
export interface Placement {
  left: number;
  top: number;
  scale: number;
}

export interface Scene {
  size: Pick<Shape, 'width' | 'height'>;
  backdrop?: ImageBitmap;
  partition?: Partition;
  marks: Marks;
  /** The labels to light up. */
  chosen: number[];
  /** The object to draw a frame round. */
  chosenObject?: InspectedObject;
}

const fewRings = 8;
// In widths of a line.
const hatchSpacing = 11;

/** The label under a point of the frame, or 0. */
export function labelAt({ size, partition }: Scene, x: number, y: number): number {
  if (!partition || x < 0 || y < 0 || x >= size.width || y >= size.height) return 0;
  const { width, height, labels } = partition.map;
  const pixel = Math.floor((y * height) / size.height) * width + Math.floor((x * width) / size.width);
  return partition.relabel[labels[pixel] as number] as number;
}

/** The canvas's pixels along one axis that the frame covers: the first, and the label map's index under each. */
function coverage(start: number, shownLength: number, canvasLength: number, mapLength: number) {
  const first = Math.max(0, Math.round(start));
  const length = Math.max(0, Math.min(canvasLength, Math.round(start + shownLength)) - first);
  const indexAt = (_: unknown, at: number) =>
    Math.min(mapLength - 1, ((first + at + 0.5 - start) * mapLength) / shownLength);
  return { first, indices: Int32Array.from({ length }, indexAt) };
}

function outlines(scene: Scene, { map, relabel }: Partition, columns: Int32Array, rows: Int32Array, lineWidth: number) {
  const { fills, hatches, between } = inksFor(scene.marks, scene.chosen, map.regionCount);
  const width = columns.length;
  const image = new ImageData(width, rows.length);
  const pixels = new Uint32Array(image.data.buffer);
  /** Between the pixel `at`, of `label`, and the one `stride` before it. */
  function drawBorder(at: number, stride: number, label: number, other: number): void {
    const ink = between(label, other);
    if (ink === 0) return;
    for (let step = 1; step <= lineWidth; step++) pixels[at - step * stride] = ink;
    pixels[at] = ink === inks.contour ? inks.shadow : ink;
  }

  let [above, row] = [new Uint32Array(width), new Uint32Array(width)];
  for (let y = 0, at = 0; y < rows.length; y++) {
    const rowStart = (rows[y] as number) * map.width;
    for (let x = 0; x < width; x++, at++) {
      const label = relabel[map.labels[rowStart + (columns[x] as number)] as number] as number;
      row[x] = label;
      const isOnHatch = (x + y) % (hatchSpacing * lineWidth) <= lineWidth;
      pixels[at] = (isOnHatch && hatches[label]) || (fills[label] as number);
      if (x >= lineWidth && row[x - 1] !== label) drawBorder(at, 1, label, row[x - 1] as number);
      if (y >= lineWidth && above[x] !== label) drawBorder(at, width, label, above[x] as number);
    }
    [above, row] = [row, above];
  }
  return image;
}

function drawRing(
  context: CanvasRenderingContext2D,
  { box }: Pick<Patch, 'box'>,
  { left, top, scale }: Placement,
  unit: number,
) {
  const radius = (Math.hypot(box.width, box.height) / 2) * scale + 9 * unit;
  context.beginPath();
  context.arc(left + (box.x + box.width / 2) * scale, top + (box.y + box.height / 2) * scale, radius, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: '#0005', lineWidth: 5 * unit }).stroke();
  Object.assign(context, { strokeStyle: colourOf('salient'), lineWidth: 2.5 * unit }).stroke();
}

function drawFrame(
  context: CanvasRenderingContext2D,
  { box }: InspectedObject,
  { left, top, scale }: Placement,
  unit: number,
  colour: string,
) {
  const gap = 5 * unit;
  context.beginPath();
  context.roundRect(
    left + box.x * scale - gap,
    top + box.y * scale - gap,
    box.width * scale + 2 * gap,
    box.height * scale + 2 * gap,
    gap,
  );
  Object.assign(context, { strokeStyle: '#0008', lineWidth: 5 * unit }).stroke();
  Object.assign(context, { strokeStyle: colourOf(colour), lineWidth: 2.5 * unit }).stroke();
}

const colourFor = ({ verdict }: InspectedObject) => ({ pass: 'good', reject: 'alarm', partial: 'quiet' })[verdict];

/** An object's number and its grade or verdict, at the top of its box, so that colour is not all that tells. */
function drawTag(
  context: CanvasRenderingContext2D,
  object: InspectedObject,
  { left, top, scale }: Placement,
  unit: number,
) {
  const { number, grade, verdict, box } = object;
  context.font = `600 ${Math.round(13 * unit)}px Inter, sans-serif`;
  const whole = `${number} · ${grade ?? verdict}`;
  const text = context.measureText(whole).width < box.width * scale ? whole : `${number}`;
  const [width, height] = [context.measureText(text).width + 14 * unit, 21 * unit];
  const [x, y] = [left + (box.x + box.width / 2) * scale, Math.max(top, top + box.y * scale - height / 2)];
  context.beginPath();
  context.roundRect(x - width / 2, y, width, height, verdict === 'reject' ? 2 * unit : height / 2);
  Object.assign(context, { fillStyle: colourOf(colourFor(object)) }).fill();
  Object.assign(context, {
    fillStyle: verdict === 'reject' ? '#fff' : '#000',
    textAlign: 'center',
    textBaseline: 'middle',
  });
  context.fillText(text, x, y + height / 2 + unit);
}

export function paintBackdrop(
  canvas: HTMLCanvasElement,
  { size, backdrop }: Pick<Scene, 'size' | 'backdrop'>,
  { left, top, scale }: Placement,
) {
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.clearRect(0, 0, canvas.width, canvas.height);
  // Close up, each pixel is a square, as its label is.
  context.imageSmoothingEnabled = scale < 4;
  if (backdrop) context.drawImage(backdrop, left, top, size.width * scale, size.height * scale);
}

export function paintRegions(canvas: HTMLCanvasElement, scene: Scene, placement: Placement): void {
  const { size, partition } = scene;
  const { switches, regions, objects = [] } = scene.marks;
  const { left, top, scale } = placement;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const unit = (canvas.width / canvas.clientWidth) * (rem() / 14);
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (partition) {
    const across = coverage(left, size.width * scale, canvas.width, partition.map.width);
    const down = coverage(top, size.height * scale, canvas.height, partition.map.height);
    if (across.indices.length === 0 || down.indices.length === 0) return;
    const image = outlines(scene, partition, across.indices, down.indices, Math.max(1, Math.round(unit)));
    context.putImageData(image, across.first, down.first);
  }
  // Many rings would hide the picture, so then only regions that are easy to miss, or have no outline, get one.
  const salient = switches.salient ? regions.filter((region) => region.salient) : [];
  const defects = switches.defects ? patchesOf(regions.filter((region) => region.defect)) : [];
  const isTiny = ({ area }: Pick<Patch, 'area'>) => !partition || Math.sqrt(area) * scale < 8 * unit;
  const ringed = [
    ...(salient.length <= fewRings ? salient : salient.filter(isTiny)),
    ...(defects.length <= fewRings ? defects.filter(isTiny) : []),
  ];
  for (const region of ringed) drawRing(context, region, placement, unit);
  // Without a label map, an object's box is all that is known of its outline.
  if (switches.objects && !partition)
    for (const object of objects) drawFrame(context, object, placement, unit, colourFor(object));
  if (scene.chosenObject) drawFrame(context, scene.chosenObject, placement, unit, 'chosen');
  if (switches.objects) for (const object of objects) drawTag(context, object, placement, unit);
}
