// What the page shows of a frame beyond its stored files. Runs in a pool process.
import { gzipSync } from 'node:zlib';
import { decodeImage } from '../../imaging/decode.ts';
import type { ImageFile } from '../../imaging/image.ts';
import { loadSharp } from '../../imaging/load-sharp.ts';
import { displayPicture } from '../../imaging/pictures/display.ts';
import { optionsOf } from '../../pipeline/prepare.ts';
import { buildHierarchy } from '../../segmentation/index.ts';
import type { Hierarchy, MergeTree, Segmentation } from '../../segmentation/types.ts';
import { type LabelTree, packTree } from '../../shared/contracts/label-tree.ts';
import { type FrameOrder, loadFrame } from './frame-tasks.ts';

// What a browser handles with ease.
const mostPixels = 3072 * 3072;
const mostRegions = 2000;

function shownSize({ width, height }: { width: number; height: number }) {
  const scale = Math.min(1, Math.sqrt(mostPixels / (width * height)));
  return { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
}

function compressed(tree: LabelTree): Uint8Array {
  const { width, height } = shownSize(tree);
  const labels = new Uint32Array(width * height);
  for (let y = 0, pixel = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * tree.height) / height) * tree.width;
    for (let x = 0; x < width; x++) {
      labels[pixel++] = tree.labels[row + Math.floor(((x + 0.5) * tree.width) / width)] as number;
    }
  }
  return gzipSync(packTree({ ...tree, width, height, labels }), { level: 1 });
}

/** The published label map, gzipped, as a tree with no merges. A browser would read it with only 8 of its bits. */
export async function frameLabels({ file, regionCount }: { file: ImageFile; regionCount: number }) {
  const { width, height, data } = await decodeImage([file]);
  const labels = new Uint32Array(data as Uint16Array | Uint32Array);
  return compressed({ width, height, labels, regionCount, merges: new Uint32Array() });
}

/** The picture with nothing drawn on it, as a PNG. */
export async function framePicture(order: FrameOrder): Promise<Uint8Array> {
  const { image } = await loadFrame(order);
  const { width, height, rgb } = displayPicture(image);
  const sharp = await loadSharp();
  return sharp(rgb, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .resize({ ...shownSize(image), fit: 'fill' })
    .png({ compressionLevel: 1 })
    .toBuffer();
}

// Each move of the slider asks about the same frame again.
let latest: { key: string; hierarchy: Hierarchy } | undefined;

async function hierarchyOf(order: FrameOrder): Promise<Hierarchy> {
  const key = JSON.stringify(order);
  if (latest?.key !== key) {
    latest = undefined;
    const { image } = await loadFrame(order);
    latest = { key, hierarchy: await buildHierarchy(image, optionsOf(order.recipe)) };
  }
  return latest.hierarchy;
}

/** The merges that remain after `base`, each by one label of `base` from either side. */
export function mergesAbove(base: Segmentation, { startLabels, startCount, children }: MergeTree): Uint32Array {
  const labelIn = new Uint32Array(startCount + children.length / 2);
  startLabels.forEach((start, pixel) => {
    if (start > 0) labelIn[start - 1] = base.labels[pixel] as number;
  });
  for (let merge = 0; 2 * merge < children.length; merge++) {
    labelIn[startCount + merge] = labelIn[children[2 * merge] as number] as number;
  }
  return children.subarray(2 * (startCount - base.regionCount)).map((node) => labelIn[node] as number);
}

/** The top of the hierarchy, gzipped. */
export async function frameTree(order: FrameOrder): Promise<Uint8Array> {
  const hierarchy = await hierarchyOf(order);
  const base = await hierarchy.cut({ regions: mostRegions });
  const { width, height, labels, regionCount } = base;
  return compressed({ width, height, labels, regionCount, merges: mergesAbove(base, hierarchy) });
}

/** The exact measures of one level, as JSON. */
export async function frameLevel({ order, regions }: { order: FrameOrder; regions: number }): Promise<string> {
  const level = await (await hierarchyOf(order)).cut({ regions: Math.min(regions, mostRegions) });
  return JSON.stringify({ regionCount: level.regionCount, S: level.S, regions: level.regions });
}
