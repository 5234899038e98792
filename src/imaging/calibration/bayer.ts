// A colour camera's raw frame has one colour a pixel, in a pattern of 2 × 2.
import type { Raster } from '../../segmentation/types.ts';
import { pickBands } from '../bands.ts';
import { ImageError } from '../errors.ts';
import type { Image } from '../image.ts';
import { checkShape, describeShape } from '../limits.ts';
import { allocate, asNumbers, bytesOf, type Numbers, typeOf } from '../samples.ts';
import { scratchOf } from '../scratch.ts';
import { validPixels } from '../valid-pixels.ts';
import type { BayerPattern, Box } from './selection.ts';

/** How far the filters reach. */
const margin = 2;
const stripRows = 32;
const slackBytes = 64;

/** The one band of a grey image, which some programs save as three equal ones. */
function greyOf(image: Raster): Numbers | undefined {
  const { bands, data } = image;
  if (bands === 1) return asNumbers(data);
  if (bands !== 3) return undefined;
  for (let at = 0; at < data.length; at += 3)
    if (data[at] !== data[at + 1] || data[at] !== data[at + 2]) return undefined;
  return asNumbers(pickBands(image, [0]));
}

/** Mirroring about the edge's own pixel keeps each colour in its place. */
const mirrored = (at: number, length: number) => (at < 0 ? -at : at < length ? at : 2 * (length - 1) - at);

/** Unsigned samples of 8 and 16 bits keep their type, and others become float32. `role` names the image in an error. */
export function demosaic<Picture extends Image>(image: Picture, pattern: BayerPattern, role = 'the image'): Picture {
  const { width, height } = image;
  const mosaic = Math.min(width, height) > margin ? greyOf(image) : undefined;
  if (!mosaic) {
    const finding = `A Bayer mosaic is one grey band of at least 3 × 3 pixels, but ${role} is ${describeShape(image)}`;
    throw new ImageError('mismatch', `${finding}. Leave --bayer out for frames that have their colours already.`);
  }
  const type = mosaic instanceof Uint8Array || mosaic instanceof Uint16Array ? typeOf(mosaic) : 'float32';
  checkShape(`Demosaiced, ${role}`, { width, height, bands: 3 }, type);
  const data = allocate(type, 3 * mosaic.length);
  const [size, bytes] = [data.BYTES_PER_ELEMENT, bytesOf(data)];
  const highest = type === 'float32' ? Infinity : (image.fullScale ?? 256 ** size - 1);
  const [stride, rowBytes] = [width + 2 * margin, 3 * width * size];
  const stripLength = (stripRows + 2 * margin) * stride;
  const { kernels, memory, start } = scratchOf(4 * stripLength + stripRows * rowBytes + 2 * slackBytes);
  const strip = new Float32Array(memory.buffer, start, stripLength);
  const target = start + strip.byteLength + slackBytes;
  for (let top = 0; top < height; top += stripRows) {
    const rows = Math.min(stripRows, height - top);
    for (let row = 0; row < rows + 2 * margin; row++) {
      const [from, to] = [mirrored(top + row - margin, height) * width, row * stride + margin];
      strip.set(mosaic.subarray(from, from + width), to);
      for (const x of [-2, -1, width, width + 1]) strip[to + x] = mosaic[from + mirrored(x, width)] as number;
    }
    for (let row = 0; row < rows; row++) {
      const colours = (top + row) % 2 ? pattern.slice(2) : pattern.slice(0, 2);
      const [source, line] = [start + 4 * ((row + margin) * stride + margin), target + row * rowBytes];
      kernels.demosaicRow(source, 4 * stride, width, colours[0] === 'G', colours.includes('R'), size, highest, line);
    }
    bytes.set(memory.subarray(target, target + rows * rowBytes), top * rowBytes);
  }
  return { ...image, bands: 3, data, valid: validPixels(image), nodata: undefined, wavelengths: undefined };
}

/** Pixels in a row or column whose alternation is summed. */
const runLength = 16;
const mostRunsEachWay = 32;
/** A picture has less detail with a period of 2 pixels than of 4, and noise has as much. */
const leastMosaicRatio = 1.5;

/** A sentence for an image that is grey and looks like a mosaic. */
export function mosaicNote(image: Raster & { crop?: Box }): string | undefined {
  const { width, height, crop } = image;
  const grey = greyOf(image);
  if (!grey) return undefined;
  const corners: number[] = [];
  const spacing = (length: number) => 2 * Math.ceil(length / 2 / mostRunsEachWay);
  for (let y = 0; y + runLength <= height; y += spacing(height)) {
    for (let x = 0; x + runLength <= width; x += spacing(width)) corners.push(y * width + x);
  }
  const summed = (measure: (corner: number) => number) =>
    corners.reduce((sum, at) => sum + (Math.abs(measure(at)) || 0), 0);
  const ripple = (start: number, step: number, period: number) =>
    summed((corner) => {
      let sum = 0;
      for (let at = 0; at < runLength; at++)
        sum += (at % period < period / 2 ? 1 : -1) * (grey[corner + start + at * step] as number);
      return sum;
    });
  const alternates = (step: number, aside: number) =>
    [0, aside].some((start) => ripple(start, step, 2) > leastMosaicRatio * ripple(start, step, 4));
  if (!alternates(1, width) || !alternates(width, 1)) return undefined;

  // The two greens of a block are alike. Nothing tells red from blue.
  const unlikeness = (first: number, second: number) =>
    summed((corner) => {
      let sum = 0;
      for (let at = corner; at < corner + runLength; at += 2)
        sum += (grey[at + first] as number) - (grey[at + second] as number);
      return sum;
    });
  const startsGreen = unlikeness(0, width + 1) < unlikeness(1, width);
  const isShifted = ((crop?.x ?? 0) + (crop?.y ?? 0)) % 2 === 1;
  const patterns = startsGreen === isShifted ? 'RGGB or BGGR' : 'GRBG or GBRG';
  return `It looks like a colour camera's raw mosaic. Give --bayer ${patterns}, as the camera's manual says.`;
}
