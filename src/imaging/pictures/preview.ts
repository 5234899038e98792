// The picture with what was found in it: contours and salient regions, or what a model says.
import type { Inspection } from '../../grading/types.ts';
import type { Image } from '../image.ts';
import { drawLegend, tintClasses } from './classes.ts';
import { displayPicture, type Picture } from './display.ts';
import type { Canvas } from './draw.ts';
import { drawDefects, drawRegions } from './marks.ts';
import { resample, resized } from './resize.ts';
import { drawBadges, outlineObjects } from './verdicts.ts';

const longestSide = 2048;
/** What is drawn would hide a smaller picture, so that is enlarged. */
const shortestLongSide = { contours: 128, badges: 256, legend: 512 };

async function canvasFor(
  image: Image,
  { width, height, labels, regions, verdict, classShares }: Inspection,
): Promise<Canvas> {
  const hasInvalid = regions.reduce((sum, { area }) => sum + area, 0) < width * height;
  const picture = displayPicture(image, hasInvalid ? labels : 'all');
  const side = Math.max(width, height);
  const least = shortestLongSide[classShares ? 'legend' : verdict ? 'badges' : 'contours'];
  const scale = side < least ? Math.ceil(least / side) : Math.min(1, longestSide / side);
  if (scale === 1) return { ...picture, labels, scale };
  const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
  const pixels = size.width * size.height;
  const rgb =
    scale > 1 ? resample(picture.rgb, picture, new Uint8Array(3 * pixels), size) : await resized(picture, size);
  return { ...size, rgb, labels: resample(labels, picture, new Uint32Array(pixels), size), scale };
}

/** With a model, its defects are marked in place of the salient regions, and other contours are left out. */
export async function previewPicture(image: Image, inspection: Inspection): Promise<Picture> {
  const { regions, verdict, classShares } = inspection;
  const canvas = await canvasFor(image, inspection);
  if (classShares) tintClasses(canvas, regions, classShares);
  if (verdict) {
    drawDefects(canvas, regions);
    outlineObjects(canvas, inspection);
  } else if (!classShares) drawRegions(canvas, regions);
  if (classShares) await drawLegend(canvas, classShares);
  await drawBadges(canvas, inspection);
  return canvas;
}
