// The outlines of a label map's regions, along the sides of its pixels.
import type { Segmentation } from '../segmentation/types.ts';

/** The x and y of each corner in turn, counted from the top left corner of the first pixel. The first is not repeated. */
export type Ring = number[];

/** East, south, west and north: each is a right turn from the one before. */
const stepX = [1, 0, -1, 0];
const stepY = [0, 1, 0, -1];
/** From a corner to the pixel that lies ahead on the right, for each direction. */
const aheadX = [0, -1, -1, 0];
const aheadY = [0, 0, -1, -1];

/**
 * By label less 1: the region's outer ring, and then its holes. A ring keeps its region on its right. Where a region
 * touches itself at a corner, the ring goes on along the other pixel. Regions are 4-connected, so no ring then touches itself.
 */
export function traceOutlines({
  width,
  height,
  labels,
  regionCount,
}: Pick<Segmentation, 'width' | 'height' | 'labels' | 'regionCount'>): Ring[][] {
  const outlines = Array.from({ length: regionCount }, (): Ring[] => []);
  const isTopTraced = new Uint8Array(labels.length);
  const labelAhead = (cornerX: number, cornerY: number, direction: number) => {
    const x = cornerX + (aheadX[direction] as number);
    const y = cornerY + (aheadY[direction] as number);
    return x >= 0 && x < width && y >= 0 && y < height ? labels[y * width + x] : 0;
  };
  const trace = (startX: number, startY: number, label: number) => {
    const ring: Ring = [startX, startY];
    for (let x = startX, y = startY, direction = 0; ; ) {
      if (direction === 0) isTopTraced[y * width + x] = 1;
      x += stepX[direction] as number;
      y += stepY[direction] as number;
      if (x === startX && y === startY) return ring;
      const left = (direction + 3) & 3;
      if (labelAhead(x, y, left) === label) direction = left;
      else if (labelAhead(x, y, direction) !== label) direction = (direction + 1) & 3;
      else continue;
      ring.push(x, y);
    }
  };
  // Every ring runs along the top of some pixel of its region, and the outer one along that of the first.
  for (let pixel = 0; pixel < labels.length; pixel++) {
    const label = labels[pixel] as number;
    if (label === 0 || isTopTraced[pixel] || (pixel >= width && labels[pixel - width] === label)) continue;
    outlines[label - 1]?.push(trace(pixel % width, Math.floor(pixel / width), label));
  }
  return outlines;
}
