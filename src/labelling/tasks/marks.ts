// The tasks that marking needs. Marks lie on the whole picture, whatever is cropped or binned for teaching.
import { writeFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { findExamples } from '../../examples/find.ts';
import { readMarks } from '../../examples/load.ts';
import { encodeMark } from '../../examples/marks/paint.ts';
import type { Size } from '../../examples/types.ts';
import { encodePng } from '../../imaging/encode.ts';
import { displayPicture } from '../../imaging/pictures/display.ts';
import { resample } from '../../imaging/pictures/resize.ts';
import { optionsOf, prepareImage } from '../../pipeline/prepare.ts';
import { buildHierarchy } from '../../segmentation/index.ts';
import { packTree } from '../../shared/contracts/label-tree.ts';
import { mergesAbove } from '../../worker/pool/rebuild-frame.ts';
import type { Marks } from '../api.ts';
import { maskOfRuns, runsOf } from '../marking/runs.ts';
import { type Order, planOf, prepare } from './order.ts';

// What a browser can redraw at each turn of the wheel.
const mostPixels = 2048 * 2048;
const mostRegions = 12_000;

async function wholePicture(order: Order) {
  const settings = { ...order.settings, crop: undefined, bin: undefined };
  const { image, inputSize } = await prepare({ ...order, settings });
  const bin = Math.ceil(Math.sqrt((image.width * image.height) / mostPixels));
  const recipe = { ...(await planOf(settings)).recipe, bin };
  return { image: bin > 1 ? prepareImage(image, recipe) : image, inputSize, recipe };
}

const resized = (mask: Uint8Array, from: Size, to: Size) =>
  resample(mask, from, new Uint8Array(to.width * to.height), to);

/** As a PNG. */
export async function picture(order: Order): Promise<Uint8Array> {
  const { width, height, rgb } = displayPicture((await wholePicture(order)).image);
  return encodePng({ width, height, bands: 3, data: rgb });
}

/** A packed `LabelTree`, gzipped. */
export async function tree(order: Order): Promise<Uint8Array> {
  const { image, recipe } = await wholePicture(order);
  const hierarchy = await buildHierarchy(image, optionsOf(recipe));
  const base = await hierarchy.cut({ regions: mostRegions });
  return gzipSync(packTree({ ...base, merges: mergesAbove(base, hierarchy) }), { level: 1 });
}

/** Those of the example that the order's frame is. */
export async function marks(order: Order & { folder: string; stack: boolean }): Promise<Marks> {
  const { examples } = await findExamples(order.folder, { stack: order.stack });
  const example = examples.find(({ frame }) => frame.input === order.frame.input);
  if (!example) return {};
  const { image, inputSize } = await wholePicture(order);
  const byClass = [...(await readMarks(example, inputSize))];
  return Object.fromEntries(byClass.map(([name, mask]) => [name, runsOf(resized(mask, inputSize, image))]));
}

/** Writes a mask, white on black, to `draft`. */
export async function draftMark({ runs, draft, ...order }: Order & { runs: number[]; draft: string }): Promise<void> {
  const { image, inputSize } = await wholePicture(order);
  const mask = resized(maskOfRuns(runs, image.width * image.height), image, inputSize);
  await writeFile(draft, encodeMark(mask, inputSize));
}
