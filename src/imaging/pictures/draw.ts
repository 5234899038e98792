// Lines, boxes and rings on a picture. Whatever falls outside it is left out.
import type { Box } from '../calibration/selection.ts';
import { scratchOf } from '../scratch.ts';
import type { Colour } from './class-colours.ts';
import type { Picture } from './display.ts';

export const black: Colour = [0, 0, 0];
export const white: Colour = [255, 255, 255];
/** How dark the shadow beside a line is, which makes the line show on white too. */
export const shadow = 0.55;

/** A picture of a segmentation, which may be of another size. */
export interface Canvas extends Picture {
  /** One for each pixel of the picture. */
  labels: Uint32Array;
  /** The picture's pixels for each of the segmentation's. */
  scale: number;
}

/** How much of each pixel a shape covers, from 0 to 255. */
export interface Stencil {
  width: number;
  height: number;
  cover: Uint8Array;
}

export const clamped = (share: number) => Math.min(1, Math.max(0, share));
export const longSide = ({ width, height }: Picture) => Math.max(width, height);

export function blend(rgb: Uint8Array, pixel: number, colour: Colour, share: number): void {
  for (let channel = 0, at = pixel * 3; channel < 3; channel++, at++) {
    rgb[at] = (rgb[at] as number) * (1 - share) + (colour[channel] as number) * share;
  }
}

const batchPixels = 2 ** 15;

/** Calls `visit` with each two pixels of different labels that share a side, the left or upper one first. */
export function forEachBorder({ width, labels }: Canvas, visit: (first: number, second: number) => void): void {
  const { kernels, memory, start } = scratchOf(4 * (2 * batchPixels + width) + 16);
  const batch = new Uint32Array(memory.buffer, start, batchPixels + width);
  const found = new Uint32Array(memory.buffer, start + batch.byteLength + 16, batchPixels);
  for (let from = 0; from < labels.length; from += batchPixels) {
    batch.set(labels.subarray(from, from + batch.length));
    for (const isAcross of [true, false]) {
      const step = isAcross ? 1 : width;
      const count = kernels.findChanges(
        start,
        Math.min(batchPixels, labels.length - from - step),
        step,
        found.byteOffset,
      );
      for (let index = 0; index < count; index++) {
        const pixel = from + (found[index] as number);
        // A row's last pixel is no neighbour of the next row's first.
        if (!isAcross || (pixel + 1) % width > 0) visit(pixel, pixel + step);
      }
    }
  }
}

export function fillBox({ width, height, rgb }: Picture, box: Box, colour: Colour, share = 1): void {
  const [right, bottom] = [Math.min(width, box.x + box.width), Math.min(height, box.y + box.height)];
  for (let y = Math.max(0, box.y); y < bottom; y++) {
    for (let x = Math.max(0, box.x); x < right; x++) blend(rgb, y * width + x, colour, share);
  }
}

export function stamp(
  { width, height, rgb }: Picture,
  stencil: Stencil,
  left: number,
  top: number,
  colour: Colour,
): void {
  const [right, bottom] = [Math.min(width, left + stencil.width), Math.min(height, top + stencil.height)];
  for (let y = Math.max(0, top); y < bottom; y++) {
    for (let x = Math.max(0, left); x < right; x++) {
      const cover = stencil.cover[(y - top) * stencil.width + x - left] as number;
      if (cover) blend(rgb, y * width + x, colour, cover / 255);
    }
  }
}

/** A region whose ring would have a larger radius than this share of the picture catches the eye without one. */
const widestRing = 0.16;

/** `box` is in the segmentation's pixels. */
export function drawRing(canvas: Canvas, box: Box, colour: Colour): void {
  const { width, height, rgb, scale } = canvas;
  const unit = Math.max(1, longSide(canvas) / 512);
  const [centreX, centreY] = [(box.x + box.width / 2) * scale - 0.5, (box.y + box.height / 2) * scale - 0.5];
  const radius = (Math.hypot(box.width, box.height) / 2) * scale + 7 * unit;
  if (radius > widestRing * longSide(canvas)) return;
  const [halfLine, halfShadow] = [1.1 * unit, 2.1 * unit];
  const [inner, outer] = [radius - halfShadow - 1, radius + halfShadow + 1];
  for (let y = Math.max(0, Math.ceil(centreY - outer)); y <= Math.min(height - 1, centreY + outer); y++) {
    const down = (y - centreY) * (y - centreY);
    const [reach, hollow] = [Math.sqrt(outer * outer - down), Math.sqrt(Math.max(inner * inner - down, 0))];
    for (let x = Math.max(0, Math.ceil(centreX - reach)); x <= Math.min(width - 1, centreX + reach); x++) {
      if (Math.abs(x - centreX) < hollow) x = Math.ceil(centreX + hollow);
      if (x >= width) break;
      const across = x - centreX;
      const nearness = 0.5 - Math.abs(Math.sqrt(across * across + down) - radius);
      blend(rgb, y * width + x, black, clamped(halfShadow + nearness) * shadow);
      blend(rgb, y * width + x, colour, clamped(halfLine + nearness));
    }
  }
}
