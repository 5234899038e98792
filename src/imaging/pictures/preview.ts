// The picture with what was found in it: contours and salient regions, or what a model says.
import sharp from 'sharp';
import type { InspectedRegion, Inspection } from '../../grading/types.ts';
import type { Image } from '../image.ts';
import type { Colour } from './class-colours.ts';
import { drawLegend, tintClasses } from './classes.ts';
import { displayPicture, type Picture } from './display.ts';
import { black, blend, type Canvas, drawRing, forEachBorder, shadow, white } from './draw.ts';
import { drawBadges, outlineObjects } from './verdicts.ts';

const markColour: Colour = [255, 32, 160];
const longestSide = 2048;
/** What is drawn would hide a smaller picture, so that is enlarged. */
const shortestLongSide = { contours: 128, badges: 256, legend: 512 };
/** More rings than this would hide the picture, so only the largest regions get one. */
const mostRings = 40;

type Size = Pick<Picture, 'width' | 'height'>;

/** Fills `target` with the nearest pixels of `source`, which have `channels` each. */
function resample<Pixels extends Uint8Array | Uint32Array>(
  source: Pixels,
  from: Size,
  target: Pixels,
  to: Size,
): Pixels {
  const channels = source.length / (from.width * from.height);
  const rowLength = to.width * channels;
  const columns = new Uint32Array(rowLength);
  for (let at = 0; at < rowLength; at++) {
    columns[at] = Math.floor(((Math.floor(at / channels) + 0.5) * from.width) / to.width) * channels + (at % channels);
  }
  for (let y = 0, start = 0, last = -1; y < to.height; y++, start += rowLength) {
    const row = Math.floor(((y + 0.5) * from.height) / to.height) * from.width * channels;
    if (row === last) target.copyWithin(start, start - rowLength, start);
    else for (let at = 0; at < rowLength; at++) target[start + at] = source[row + (columns[at] as number)] as number;
    last = row;
  }
  return target;
}

function reduce({ width, height, rgb }: Picture, size: Size): Promise<Uint8Array> {
  return sharp(rgb, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .resize({ ...size, fit: 'fill', kernel: 'linear' })
    .raw()
    .toBuffer();
}

async function canvasFor(image: Image, { width, height, labels, verdict, classShares }: Inspection): Promise<Canvas> {
  const picture = displayPicture(image, labels);
  const side = Math.max(width, height);
  const least = shortestLongSide[classShares ? 'legend' : verdict ? 'badges' : 'contours'];
  const scale = side < least ? Math.ceil(least / side) : Math.min(1, longestSide / side);
  if (scale === 1) return { ...picture, labels, scale };
  const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
  const pixels = size.width * size.height;
  const rgb =
    scale > 1 ? resample(picture.rgb, picture, new Uint8Array(3 * pixels), size) : await reduce(picture, size);
  return { ...size, rgb, labels: resample(labels, picture, new Uint32Array(pixels), size), scale };
}

/** A marked region's line lies outside it, so that it stays in view. Other contours are a light line with a dark one beside it. */
function drawContours(canvas: Canvas, isMarked: Uint8Array, showsOthers: boolean): void {
  const { rgb, labels } = canvas;
  const drawn = new Uint8Array(labels.length);
  const draw = (pixel: number, rank: number, colour: Colour, share: number) => {
    if ((drawn[pixel] as number) >= rank) return;
    drawn[pixel] = rank;
    blend(rgb, pixel, colour, share);
  };
  forEachBorder(canvas, (first, second) => {
    const a = labels[first] as number;
    const b = labels[second] as number;
    if (a === 0 || b === 0) return;
    if (isMarked[a] !== isMarked[b]) return draw(isMarked[a] ? second : first, 3, markColour, 1);
    if (!showsOthers) return;
    draw(first, 2, white, 0.9);
    draw(second, 1, black, shadow);
  });
}

/** A defect of many regions gets one ring, round all of them. */
function boxesOfTouching(marked: InspectedRegion[]): InspectedRegion['box'][] {
  const waiting = new Map(marked.map((region) => [region.label, region]));
  const boxes = [];
  for (const [label, first] of waiting) {
    waiting.delete(label);
    let { x, y } = first.box;
    let [right, bottom] = [x, y];
    const group = [first];
    for (const { box, neighbours } of group) {
      [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
      [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
      for (const neighbour of neighbours) {
        const region = waiting.get(neighbour);
        if (region && waiting.delete(neighbour)) group.push(region);
      }
    }
    boxes.push({ x, y, width: right - x, height: bottom - y });
  }
  return boxes;
}

/** With a model, its defects are marked in place of the salient regions, and other contours are left out. */
export async function previewPicture(image: Image, inspection: Inspection): Promise<Picture> {
  const { regions, verdict, classShares } = inspection;
  const hasModel = Boolean(verdict ?? classShares);
  const marked = regions.filter((region) => (hasModel ? region.defect : region.salient));
  const isMarked = new Uint8Array(regions.length + 1);
  for (const { label } of marked) isMarked[label] = 1;

  const canvas = await canvasFor(image, inspection);
  if (classShares) tintClasses(canvas, regions, classShares);
  if (verdict) outlineObjects(canvas, inspection);
  if (!hasModel || marked.length > 0) drawContours(canvas, isMarked, !hasModel);
  const boxes = boxesOfTouching(marked).sort((a, b) => b.width * b.height - a.width * a.height);
  for (const box of boxes.slice(0, mostRings)) drawRing(canvas, box, markColour);
  if (classShares) await drawLegend(canvas, classShares);
  await drawBadges(canvas, inspection);
  return canvas;
}
