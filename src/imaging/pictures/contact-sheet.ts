// What teaching took for objects, picture by picture, so that a wrong belt shows at a glance.
import type { Image } from '../image.ts';
import type { Colour } from './class-colours.ts';
import { displayPicture, type Picture } from './display.ts';
import { black, blend, fillBox, forEachBorder, stamp, white } from './draw.ts';
import { lettering, longestText } from './lettering.ts';
import { resample, resized } from './resize.ts';

/** It covers the whole picture, at any resolution. */
export interface ObjectMap {
  width: number;
  height: number;
  /** 0 on the belt, or the object's number. */
  numbers: ArrayLike<number>;
}

const tileSide = 240;
const captionHeight = 14;
/** Of a column, so that a narrow picture has room for its caption. */
const leastWidth = 160;
const gap = 4;
const mostColumns = 8;

const beltColour: Colour = [25, 35, 70];
/** Neighbours differ, so that a cut between touching objects shows. */
const outlineColours: Colour[] = [
  [0, 230, 180],
  [255, 32, 160],
  [255, 220, 0],
  [80, 170, 255],
  [255, 130, 30],
];

/** The picture in small, with the belt dimmed and each object outlined. */
export async function objectsTile(image: Image, objects: ObjectMap): Promise<Picture> {
  const scale = tileSide / Math.max(image.width, image.height);
  const size = { width: Math.round(image.width * scale) || 1, height: Math.round(image.height * scale) || 1 };
  const rgb = await resized(displayPicture(image), size);
  const labels = resample(new Uint32Array(objects.numbers), objects, new Uint32Array(size.width * size.height), size);
  labels.forEach((number, pixel) => number || blend(rgb, pixel, beltColour, 0.6));
  const outline = (edge: number, inward: number) => {
    const number = labels[edge] as number;
    const colour = outlineColours[(number - 1) % outlineColours.length];
    for (const pixel of [edge, edge + inward]) if (colour && labels[pixel] === number) blend(rgb, pixel, colour, 1);
  };
  forEachBorder({ ...size, rgb, labels, scale }, (first, second) => {
    outline(first, first - second);
    outline(second, second - first);
  });
  return { ...size, rgb };
}

/** The tiles in rows, each above the end of its caption. */
export async function contactSheet(tiles: (Picture & { caption?: string })[]): Promise<Picture> {
  const columns = Math.min(mostColumns, Math.ceil(Math.sqrt(tiles.length)));
  const [across, down] = [
    Math.max(leastWidth, ...tiles.map(({ width }) => width)) + gap,
    Math.max(...tiles.map(({ height }) => height)) + captionHeight + gap,
  ];
  const [width, height] = [columns * across + gap, Math.ceil(tiles.length / columns) * down + gap];
  const sheet = { width, height, rgb: new Uint8Array(3 * width * height) };
  for (const [index, tile] of tiles.entries()) {
    const [x, y] = [gap + (index % columns) * across, gap + Math.floor(index / columns) * down];
    for (let row = 0; row < tile.height; row++)
      sheet.rgb.set(tile.rgb.subarray(3 * row * tile.width, 3 * (row + 1) * tile.width), 3 * ((y + row) * width + x));
    // A long caption of the tile before may reach this far.
    fillBox(sheet, { x: x - gap, y: y + tile.height, width: across, height: captionHeight }, black);
    stamp(sheet, await lettering(tile.caption?.slice(-longestText) ?? '', captionHeight), x, y + tile.height, white);
  }
  return sheet;
}
