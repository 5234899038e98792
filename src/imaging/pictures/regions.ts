// The papers' ways of showing a partition.
import type { Segmentation } from '../../segmentation/types.ts';
import type { Image } from '../image.ts';
import { checkShape } from '../limits.ts';

/** The lightest line, which is for two regions of the same mean. */
const faintestEdge = 225;

/** Borders on white, darker where the means on their sides differ more. The strongest is black. */
export function edgeImage({ width, height, labels, regions }: Segmentation) {
  const means = [[], ...regions.map(({ mean }) => mean)] as number[][];
  const steps = new Float32Array(labels.length).fill(-1);
  let strongest = 0;
  const cross = (pixel: number, next: number) => {
    const [here, there] = [labels[pixel] as number, labels[next] as number];
    if (here === there || here === 0 || there === 0) return;
    const [mean, other] = [means[here] as number[], means[there] as number[]];
    let squares = 0;
    for (let band = 0; band < mean.length; band++) squares += ((mean[band] as number) - (other[band] as number)) ** 2;
    const step = Math.sqrt(squares);
    steps[pixel] = Math.max(steps[pixel] as number, step);
    strongest = Math.max(strongest, step);
  };
  for (let pixel = 0; pixel < labels.length; pixel++) {
    if ((pixel + 1) % width) cross(pixel, pixel + 1);
    if (pixel + width < labels.length) cross(pixel, pixel + width);
  }
  const data = new Uint8Array(labels.length).fill(255);
  for (let pixel = 0; pixel < labels.length; pixel++) {
    const step = steps[pixel] as number;
    if (step >= 0) data[pixel] = Math.round(faintestEdge * (1 - step / (strongest || 1)));
  }
  return { width, height, bands: 1, data };
}

/** Fills each region with its row of `palette`, where row 0 is for invalid pixels. */
function fill(labels: Uint32Array, palette: Uint8Array | Float32Array, bands: number, data: typeof palette): void {
  for (let pixel = 0, at = 0; pixel < labels.length; pixel++) {
    const row = (labels[pixel] as number) * bands;
    for (let band = 0; band < bands; band++) data[at++] = palette[row + band] as number;
  }
}

/** Steps that spread successive labels evenly over the colour cube. */
const colourSteps = [0.8191725134, 0.6710436067, 0.5497004779];

/** A colour for each label, the same in every run. Only invalid pixels are black. */
export function randomColours({ width, height, labels, regionCount }: Segmentation) {
  const channelOf = (at: number) => 40 + 215 * ((Math.floor(at / 3) * (colourSteps[at % 3] as number)) % 1);
  const palette = new Uint8Array(3 * (regionCount + 1)).map((_, at) => (at < 3 ? 0 : channelOf(at)));
  const data = new Uint8Array(3 * labels.length);
  fill(labels, palette, 3, data);
  return { width, height, bands: 3, data };
}

/** The image with each pixel replaced by its region's mean, and NaN where it is invalid. */
export function meanImage(image: Image, { labels, regions }: Segmentation): Image {
  const { width, height, bands, wavelengths, georeferencing } = image;
  checkShape('means.tif', image, 'float32');
  const palette = new Float32Array(bands * (regions.length + 1)).fill(Number.NaN);
  for (const { label, mean } of regions) palette.set(mean, label * bands);
  const data = new Float32Array(bands * labels.length);
  fill(labels, palette, bands, data);
  return { width, height, bands, data, nodata: Number.NaN, wavelengths, georeferencing };
}
