// A frame as the verdict sees it: cells of 2 × 2 pixels, each with a tone and up to three channels of colour.
import { findValidPixels } from '../../segmentation/frame.ts';
import { FrameCopy } from '../../segmentation/frame-copy.ts';
import { checkImage } from '../../segmentation/samples.ts';
import type { Raster, TreeOptions } from '../../segmentation/types.ts';
import { inWorkspace, type Workspace } from '../planes/workspace.ts';
import { copyIn, padded } from '../workspace.ts';
import { type Colour, channelCount } from './model.ts';

/** Tone is the logarithm of brightness plus this share of white, and colour is divided by that sum. It keeps the noise of black small. */
export const darkness = 0.08;
/** How many directions of the spectrum a model keeps, the flat one included. */
export const mostDirections = 8;
/** By channel. Light and shade change the tone far more than the colours, so a step in colour counts for more. */
export const lookWeights = [1, 4, 4, 4];
/** A cube is copied to the kernels a strip at a time, so that it is never held twice. */
const stripSamples = 2 ** 17;

/** What makes a pixel invalid, beside the image's own fields. */
export type Validity = Pick<TreeOptions, 'mask' | 'nodata'>;

export interface Cells {
  width: number;
  height: number;
  channels: Float32Array[];
  /** 1 for a cell with any valid pixel, and 0 for the others. */
  valid: Uint8Array;
}

/** Visits an even number of rows at a time, with their valid pixels found. `top` is the first of the rows. */
export function eachStrip(
  image: Raster,
  { mask, nodata = image.nodata ?? Number.NaN }: Validity,
  visit: (strip: FrameCopy, top: number, workspace: Workspace) => void,
): void {
  checkImage(image, mask);
  const { width, bands } = image;
  const stripRows = 2 * Math.ceil(stripSamples / (2 * width * bands));
  for (let top = 0; top < image.height; top += stripRows) {
    const height = Math.min(stripRows, image.height - top);
    const [first, end] = [top * width, (top + height) * width];
    const data = image.data.subarray(first * bands, end * bands);
    inWorkspace((width * image.height) / 4, (workspace) => {
      const strip = new FrameCopy(workspace, { width, height, bands, data, valid: image.valid?.subarray(first, end) });
      findValidPixels(strip, nodata, mask?.subarray(first, end));
      visit(strip, top, workspace);
    });
  }
}

export function readCells(image: Raster, colour: Colour, validity: Validity = {}): Cells {
  const { bands } = image;
  const [width, height] = [Math.ceil(image.width / 2), Math.ceil(image.height / 2)];
  const channels = Array.from({ length: channelCount(bands) }, () => new Float32Array(width * height));
  const valid = new Uint8Array(width * height);

  const directions = new Float32Array(mostDirections * padded(bands));
  const explained = new Float32Array(mostDirections);
  for (const [index, direction] of colour.directions.entries()) {
    directions.set(direction.spectrum, index * padded(bands));
    explained[index] = direction.explained;
  }

  eachStrip(image, validity, (strip, top, workspace) => {
    const { kernels } = workspace;
    const [firstCell, count] = [(top / 2) * width, Math.ceil(strip.view.height / 2) * width];
    const pitch = padded(count);
    const [values, validCells] = [kernels.reserve(16 * pitch), kernels.reserve(count)];
    kernels.readCells(
      values,
      validCells,
      pitch,
      strip.address,
      copyIn(workspace, directions),
      copyIn(workspace, explained),
      colour.black,
      colour.white,
      darkness,
    );
    for (const [index, channel] of channels.entries()) {
      channel.set(workspace.view(Float32Array, values + 4 * index * pitch, count), firstCell);
    }
    valid.set(workspace.view(Uint8Array, validCells, count), firstCell);
  });
  return { width, height, channels, valid };
}
