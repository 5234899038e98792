// The picture with its regions' contours, and a ring round each small salient region.
import sharp from 'sharp';
import type { Region, Segmentation } from '../../segmentation/types.ts';
import type { Image } from '../image.ts';
import { displayPicture, type Picture } from './display.ts';

type Colour = readonly [number, number, number];

const contourColour: Colour = [255, 255, 255];
const salientColour: Colour = [255, 32, 160];
/** What is left of a pixel's brightness in the shadow beside a line, which makes the line show on white too. */
const shadowShare = 0.45;
/** A region whose ring would have a larger radius than this share of the picture catches the eye without one. */
const widestRing = 0.16;
const longestSide = 2048;
/** Contours would hide a smaller picture, so it is enlarged. */
const shortestLongSide = 256;

function scaleFor(width: number, height: number): number {
  const side = Math.max(width, height);
  return side < shortestLongSide ? Math.ceil(shortestLongSide / side) : Math.min(1, longestSide / side);
}

function resizeLabels({ labels, width, height }: Segmentation, to: Picture): Uint32Array {
  const resized = new Uint32Array(to.width * to.height);
  const columns = new Uint32Array(to.width).map((_, x) => ((x + 0.5) * width) / to.width);
  for (let y = 0, pixel = 0; y < to.height; y++) {
    const row = Math.floor(((y + 0.5) * height) / to.height) * width;
    for (let x = 0; x < to.width; x++) resized[pixel++] = labels[row + (columns[x] as number)] as number;
  }
  return resized;
}

async function resizePicture({ width, height, rgb }: Picture, scale: number): Promise<Picture> {
  const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
  const resized = sharp(rgb, { raw: { width, height, channels: 3 }, limitInputPixels: false }).resize({
    ...size,
    fit: 'fill',
    kernel: scale > 1 ? 'nearest' : 'linear',
  });
  return { ...size, rgb: await resized.raw().toBuffer() };
}

function blend(rgb: Uint8Array, pixel: number, colour: Colour, share: number): void {
  for (let channel = 0, at = pixel * 3; channel < 3; channel++, at++) {
    rgb[at] = (rgb[at] as number) * (1 - share) + (colour[channel] as number) * share;
  }
}

const black: Colour = [0, 0, 0];

/** A light line with a dark one beside it. A salient region's line lies outside it, so that it stays in view. */
function drawContours({ width, height, rgb }: Picture, labels: Uint32Array, regions: Region[]): void {
  const salient = new Uint8Array(regions.length + 1);
  for (const region of regions) salient[region.label] = Number(region.salient);
  const drawn = new Uint8Array(labels.length);
  const mark = (pixel: number, rank: number, colour: Colour, share: number) => {
    if ((drawn[pixel] as number) >= rank) return;
    drawn[pixel] = rank;
    blend(rgb, pixel, colour, share);
  };
  const drawBorder = (first: number, second: number) => {
    const [a, b] = [labels[first] as number, labels[second] as number];
    if (a === 0 || b === 0) return;
    if (salient[a] || salient[b]) return mark(salient[a] ? second : first, 3, salientColour, 1);
    mark(first, 2, contourColour, 0.9);
    mark(second, 1, black, 1 - shadowShare);
  };
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      const label = labels[pixel];
      if (x + 1 < width && labels[pixel + 1] !== label) drawBorder(pixel, pixel + 1);
      if (y + 1 < height && labels[pixel + width] !== label) drawBorder(pixel, pixel + width);
    }
  }
}

const clamped = (share: number) => Math.min(1, Math.max(0, share));

function drawRing({ width, height, rgb }: Picture, { box }: Region, scale: number): void {
  const unit = Math.max(1, Math.max(width, height) / 512);
  const [centreX, centreY] = [(box.x + box.width / 2) * scale - 0.5, (box.y + box.height / 2) * scale - 0.5];
  const radius = (Math.hypot(box.width, box.height) / 2) * scale + 7 * unit;
  if (radius > widestRing * Math.max(width, height)) return;
  const [halfLine, halfShadow] = [1.1 * unit, 2.1 * unit];
  const [inner, outer] = [radius - halfShadow - 1, radius + halfShadow + 1];
  for (let y = Math.max(0, Math.ceil(centreY - outer)); y <= Math.min(height - 1, centreY + outer); y++) {
    const down = (y - centreY) * (y - centreY);
    const [reach, hollow] = [Math.sqrt(outer * outer - down), Math.sqrt(Math.max(inner * inner - down, 0))];
    for (let x = Math.max(0, Math.ceil(centreX - reach)); x <= Math.min(width - 1, centreX + reach); x++) {
      const across = x - centreX;
      if (Math.abs(across) < hollow) continue;
      const nearness = 0.5 - Math.abs(Math.sqrt(across * across + down) - radius);
      blend(rgb, y * width + x, black, clamped(halfShadow + nearness) * (1 - shadowShare));
      blend(rgb, y * width + x, salientColour, clamped(halfLine + nearness));
    }
  }
}

export async function previewPicture(image: Image, segmentation: Segmentation): Promise<Picture> {
  const { width, height, regions } = segmentation;
  const hasInvalid = regions.reduce((sum, { area }) => sum + area, 0) < width * height;
  const scale = scaleFor(width, height);
  let picture = displayPicture(image, hasInvalid ? segmentation.labels : undefined);
  if (scale !== 1) picture = await resizePicture(picture, scale);
  drawContours(picture, scale === 1 ? segmentation.labels : resizeLabels(segmentation, picture), regions);
  for (const region of regions) if (region.salient) drawRing(picture, region, scale);
  return picture;
}
