// Averages square blocks of pixels into one. Rows and columns that fill no whole block are left out.
import type { Raster, Samples, Shape } from '../../segmentation/types.ts';
import { ImageError } from '../errors.ts';
import { regridded } from '../georeferencing.ts';
import type { Image } from '../image.ts';
import { allocate, asNumbers, bytesOf, isFloat, type Numbers, typeOf } from '../samples.ts';
import { scratchOf } from '../scratch.ts';
import { validPixels } from '../valid-pixels.ts';
import { largestBin } from './selection.ts';

type Size = Pick<Shape, 'width' | 'height'>;

export const binnedSize = ({ width, height }: Size, bin = 1): Size => ({
  width: Math.floor(width / bin),
  height: Math.floor(height / bin),
});

function checkBin({ width, height }: Size, bin: number): void {
  const most = Math.min(largestBin, width, height);
  if (Number.isInteger(bin) && bin >= 1 && bin <= most) return;
  throw new ImageError(
    'mismatch',
    `The bin is ${bin}, but for ${width} × ${height} pixels it must be a whole number from 1 to ${most}.`,
  );
}

/** Every block's mean, valid pixels or not. `size` is as the kernel takes it. */
function fillMeans(target: Numbers, { width, height, bands, data }: Raster, bin: number, size: number): void {
  const stripBytes = bin * width * bands * data.BYTES_PER_ELEMENT;
  const rowBytes = 16 * Math.ceil((width * bands) / 4) + 64;
  const { kernels, memory, start } = scratchOf(2 * rowBytes + stripBytes + 16);
  const [sums, source] = [start + rowBytes, start + 2 * rowBytes];
  const means = memory.subarray(start, start + Math.floor(width / bin) * bands * target.BYTES_PER_ELEMENT);
  const [bytes, targetBytes] = [bytesOf(data), bytesOf(target)];
  for (let y = 0; y < Math.floor(height / bin); y++) {
    memory.set(bytes.subarray(y * stripBytes, (y + 1) * stripBytes), source);
    kernels.binRows(source, width, bands, size, bin, sums, start);
    targetBytes.set(means, y * means.length);
  }
}

/** For each block, the share of its pixels that are not 0 in `mask`. */
export function binnedShares(mask: Uint8Array, size: Size, bin: number): Float32Array {
  const { width, height } = binnedSize(size, bin);
  const shares = new Float32Array(width * height);
  fillMeans(shares, { ...size, bands: 1, data: mask }, bin, 0);
  return shares;
}

function areFinite(samples: Numbers, start: number, count: number): boolean {
  for (let at = start; at < start + count; at++) if (!Number.isFinite(samples[at])) return false;
  return true;
}

/** Gives a function that writes one block's mean over its valid, finite pixels, and returns their share. */
function blockAverager(target: Numbers, { width, bands, valid }: Raster, samples: Numbers, bin: number) {
  const blocksAcross = Math.floor(width / bin);
  const isWhole = !isFloat(typeOf(samples));
  const sums = new Float64Array(bands);
  return (block: number) => {
    const corner = (Math.floor(block / blocksAcross) * width + (block % blocksAcross)) * bin;
    let count = 0;
    sums.fill(0);
    for (let start = corner; start < corner + bin * width; start += width) {
      for (let pixel = start; pixel < start + bin; pixel++) {
        if (valid?.[pixel] === 0 || !(isWhole || areFinite(samples, pixel * bands, bands))) continue;
        count++;
        for (let band = 0; band < bands; band++)
          sums[band] = (sums[band] as number) + (samples[pixel * bands + band] as number);
      }
    }
    for (let band = 0; band < bands; band++) {
      const mean = (sums[band] as number) / count;
      target[block * bands + band] = isWhole ? Math.round(mean) : mean;
    }
    return count / (bin * bin);
  };
}

const suitsKernel = (data: Samples) => ['uint8', 'uint16', 'float32'].includes(typeOf(data));

/** Samples keep their type. A block is valid where at least half of its pixels are, and is then the mean of those. */
export function binned<Picture extends Image>(image: Picture, bin = 1): Picture {
  if (bin === 1) return image;
  checkBin(image, bin);
  const { bands, georeferencing } = image;
  const size = binnedSize(image, bin);
  const source = { ...image, data: asNumbers(image.data), valid: validPixels(image) };
  const data = allocate(typeOf(source.data), size.width * size.height * bands) as Numbers;
  const hasMeans = suitsKernel(data);
  if (hasMeans) fillMeans(data, source, bin, data.BYTES_PER_ELEMENT);

  const shares = source.valid && binnedShares(source.valid, image, bin);
  const average = blockAverager(data, source, source.data, bin);
  const isWhole = !isFloat(typeOf(data));
  const valid = new Uint8Array(size.width * size.height).fill(1);
  // The kernel's mean is wrong for a block with any pixel that is invalid or not finite.
  const mayBeWrong = shares || !hasMeans || !isWhole;
  for (let block = 0; mayBeWrong && block < valid.length; block++) {
    const share = shares ? (shares[block] as number) : 1;
    const isRight = hasMeans && share === 1 && (isWhole || areFinite(data, block * bands, bands));
    if (!isRight && (share < 0.5 || average(block) < 0.5)) valid[block] = 0;
  }
  return {
    ...image,
    ...size,
    data,
    valid: valid.includes(0) ? valid : undefined,
    nodata: undefined,
    georeferencing: georeferencing && regridded(georeferencing, { x: 0, y: 0 }, bin),
  };
}
