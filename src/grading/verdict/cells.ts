// A frame as the verdict sees it: cells of 2 × 2 pixels, each with a tone and up to three channels of colour.
import { copySamples } from '../../segmentation/samples.ts';
import type { Parts, Raster } from '../../segmentation/types.ts';
import type { Colour } from './model.ts';
import { copyIn, padded } from '../workspace.ts';
import { inWorkspace } from './workspace.ts';

/** Tone is the logarithm of brightness plus this share of white, and colour is divided by that sum. It keeps the noise of black small. */
export const darkness = 0.08;
/** How many directions of the spectrum a model keeps, the flat one included. */
export const mostDirections = 8;
/** A cube is copied to the kernels a strip at a time, so that it is never held twice. */
const stripSamples = 2 ** 17;

export type Regions = Pick<Parts, 'labels' | 'regionCount'>;

export interface Cells {
  width: number;
  height: number;
  channels: Float32Array[];
  /** The region that each cell lies in, and 0 for an invalid one. */
  labels: Uint32Array;
  regionCount: number;
}

export const channelCount = (bands: number) => Math.min(bands, 4);

export function readCells(image: Raster, { labels, regionCount }: Regions, colour: Colour): Cells {
  const { bands, data } = image;
  const [width, height] = [Math.ceil(image.width / 2), Math.ceil(image.height / 2)];
  const channels = Array.from({ length: channelCount(bands) }, () => new Float32Array(width * height));
  const cells = { width, height, channels, labels: new Uint32Array(width * height), regionCount };

  const directions = new Float32Array(mostDirections * padded(bands));
  const explained = new Float32Array(mostDirections);
  for (const [index, direction] of colour.directions.entries()) {
    directions.set(direction.spectrum, index * padded(bands));
    explained[index] = direction.explained;
  }

  const stripRows = 2 * Math.ceil(stripSamples / (2 * image.width * bands));
  for (let top = 0; top < image.height; top += stripRows) {
    const rows = Math.min(stripRows, image.height - top);
    const [first, end] = [top * image.width, (top + rows) * image.width];
    const [firstCell, count] = [(top / 2) * width, Math.ceil(rows / 2) * width];
    inWorkspace(cells.labels.length, (workspace) => {
      const { kernels } = workspace;
      const samples = copySamples(workspace, data.subarray(first * bands, end * bands));
      const pitch = padded(count);
      const [values, cellLabels] = [kernels.reserve(16 * pitch), kernels.reserve(4 * count)];
      kernels.readCells(
        values,
        cellLabels,
        pitch,
        samples.address,
        samples.type,
        copyIn(workspace, labels.subarray(first, end)),
        image.width,
        rows,
        bands,
        copyIn(workspace, directions),
        copyIn(workspace, explained),
        colour.black,
        colour.white,
        darkness,
      );
      for (const [index, channel] of channels.entries()) {
        channel.set(workspace.view(Float32Array, values + 4 * index * pitch, count), firstCell);
      }
      cells.labels.set(workspace.view(Uint32Array, cellLabels, count), firstCell);
    });
  }
  return cells;
}
