// Salient regions and defects on a preview: an outline for each, and a ring round those that the eye would miss.
import type { InspectedRegion } from '../../grading/types.ts';
import type { Colour } from './class-colours.ts';
import { black, blend, type Canvas, drawRing, forEachBorder, longSide, shadow, white } from './draw.ts';
import { type Patch, patchesOf } from './patches.ts';

const markColour: Colour = [255, 32, 160];
/** More rings than this would hide the picture, so only the largest marks get one. */
const mostRings = 40;
/** A defect with less than this share of the area of its object's largest one gets no ring. */
const leastRingedShare = 0.25;

function byLabel(regions: InspectedRegion[], marked: InspectedRegion[]): Uint8Array {
  const isMarked = new Uint8Array(regions.length + 1);
  for (const { label } of marked) isMarked[label] = 1;
  return isMarked;
}

/**
 * A marked region's line lies outside it, so that it stays in view, and has a white one beside it, so that it looks
 * drawn on any colour. Other contours are a light line with a dark one beside it.
 */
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
    if (isMarked[a] !== isMarked[b]) {
      const [inside, outside] = isMarked[a] ? [first, second] : [second, first];
      const beyond = 2 * outside - inside;
      if (labels[beyond] === labels[outside]) draw(beyond, 3, white, 1);
      return draw(outside, 4, markColour, 1);
    }
    if (!showsOthers) return;
    draw(first, 2, white, 0.9);
    draw(second, 1, black, shadow);
  });
}

function drawRings(canvas: Canvas, patches: Patch[]): void {
  for (const { box } of patches.slice(0, mostRings)) drawRing(canvas, box, markColour);
}

/** Every region's contour, with the salient ones marked. */
export function drawRegions(canvas: Canvas, regions: InspectedRegion[]): void {
  const salient = regions.filter((region) => region.salient);
  drawContours(canvas, byLabel(regions, salient), true);
  drawRings(canvas, patchesOf(salient));
}

/**
 * Thin lines across a defect tell it from the sound skin that it surrounds, and leave it in view. They have no colour,
 * which in a thumbnail would mix with the skin's into that of a stain.
 */
function hatch(canvas: Canvas, isMarked: Uint8Array): void {
  const { width, height, rgb, labels } = canvas;
  const spacing = Math.max(8, Math.round(longSide(canvas) / 48));
  for (let y = 0; y < height; y++) {
    for (let pixel = y * width + (y % spacing); pixel < (y + 1) * width; pixel += spacing) {
      if (isMarked[labels[pixel] as number]) blend(rgb, pixel, white, 1);
      if (isMarked[labels[pixel + 1] as number]) blend(rgb, pixel + 1, black, 0.8);
    }
  }
}

export function drawDefects(canvas: Canvas, regions: InspectedRegion[]): void {
  const defects = regions.filter((region) => region.defect);
  if (defects.length === 0) return;
  const isDefect = byLabel(regions, defects);
  hatch(canvas, isDefect);
  drawContours(canvas, isDefect, false);
  const patches = patchesOf(defects);
  const largest = new Map(patches.toReversed().map(({ object, area }) => [object, area]));
  drawRings(
    canvas,
    patches.filter(({ object, area }) => area >= leastRingedShare * (largest.get(object) as number)),
  );
}
