// Brings an image into the kernels' memory, with its valid pixels and its scale.
import { bandsOf, constantBands, emptyBands, fillBand, replaceWildSamples } from './faulty-samples.ts';
import { FrameCopy } from './frame-copy.ts';
import { memoryLimit, memoryNeeded, SegmentationError } from './memory.ts';
import type { MethodParameters } from './parameters.ts';
import { checkImage, heldTypeOf } from './samples.ts';
import {
  headroom,
  offsetFor,
  type Scale,
  type Spread,
  showsAnything,
  spreadOf,
  stretchedFullScale,
  usualFullScale,
} from './scale.ts';
import type { Raster, Shape } from './types.ts';
import type { Address, Workspace } from './workspace.ts';

export interface LoadedFrame extends Shape, Scale {
  address: Address;
  validCount: number;
  wildSamples: number;
  /** By band, the one value of each dead band, which the kernels may not see. It is NaN for a band without readings. */
  deadBands: Map<number, number>;
}

/** A frame whose adjacent samples mostly differ by more levels than this takes the memory of noise. */
const noisyLevels = 12;

const kernelBytes = (image: Raster, { method }: MethodParameters, isNoise: boolean) =>
  memoryNeeded(image, method, heldTypeOf(image.data).BYTES_PER_ELEMENT, isNoise) - image.data.byteLength;

function checkSize(image: Raster, parameters: MethodParameters, isNoise: boolean): void {
  const needed = kernelBytes(image, parameters, isNoise);
  if (needed <= memoryLimit) return;
  const frame = `${isNoise ? 'this noisy frame of ' : ''}${image.width} × ${image.height} × ${image.bands}`;
  const gibibytes = (bytes: number) => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  throw new SegmentationError(
    'too-large',
    `Segmenting ${frame} by ${parameters.method} takes about ${gibibytes(needed)}, but one frame may have ${gibibytes(memoryLimit)}. Bin or crop it, or choose fewer bands.`,
  );
}

/** Gives the bands that hold no reading. They are filled in, since they would rule out every pixel. */
export function findValidPixels(copy: FrameCopy, nodata: number, mask: Uint8Array | undefined): number[] {
  copy.applyMasks(mask);
  copy.survey(nodata);
  if (copy.validCount > 0) return [];
  copy.applyMasks(mask);
  const empty = emptyBands(copy.view, nodata);
  if (empty.length === copy.view.bands) return [];
  for (const band of empty) fillBand(copy.view, band, 0);
  copy.survey(nodata);
  return empty;
}

function sampledSpread(copy: FrameCopy, bands: number[]): Spread {
  // First, since it may move the memory that a view shows.
  const pixels = copy.samplePixels();
  return spreadOf(copy.view, pixels, bands);
}

/** Chooses the scale, and leaves the copy with the offset taken off and no faulty sample far outside the scale. */
function fitToScale(copy: FrameCopy, image: Raster, declared: number | undefined) {
  const { data } = image;
  const deadBands = constantBands(copy.view);
  const liveBands = bandsOf(image).filter((band) => !deadBands.has(band));
  const spread = sampledSpread(copy, liveBands);
  const usual = declared ?? usualFullScale(data, spread);
  const stretched = declared === undefined ? stretchedFullScale(data, spread, usual) : undefined;

  let fullScale = stretched ?? usual;
  let offset = offsetFor(spread, fullScale);
  const reach = headroom * Math.max(fullScale, spread.high - offset, offset - spread.low);
  const strayBands = [...deadBands].filter(([, value]) => Math.abs(value - offset) > fullScale);
  for (const [band] of strayBands) fillBand(copy.view, band, spread.low);
  const mayBeWild = offset !== 0 || copy.largest > reach;
  const wildSamples = mayBeWild ? replaceWildSamples(copy.view, offset - reach, offset + reach) : 0;

  if (stretched && !showsAnything(copy.view, spread)) [fullScale, offset] = [usual, offsetFor(spread, usual)];
  if (offset !== 0) copy.subtract(offset);
  if (offset !== 0 || wildSamples > 0 || strayBands.length > 0) copy.survey();
  return { fullScale, offset, wildSamples, deadBands };
}

export function loadFrame(
  workspace: Workspace,
  image: Raster,
  parameters: MethodParameters,
  mask?: Uint8Array,
): LoadedFrame {
  checkImage(image, mask);
  checkSize(image, parameters, false);
  const { width, height, bands, data } = image;
  const copy = new FrameCopy(workspace, image);
  const empty = findValidPixels(copy, parameters.nodata ?? image.nodata ?? Number.NaN, mask);
  const declared = parameters.fullScale ?? image.fullScale;

  // No sample of 8 bits can be far from the others, and normals need the true distances.
  const isReady = data.BYTES_PER_ELEMENT === 1 || parameters.features === 'normals' || copy.validCount === 0;
  const fitted = isReady
    ? { fullScale: declared ?? 255, offset: 0, wildSamples: 0, deadBands: new Map<number, number>() }
    : fitToScale(copy, image, declared);
  if (copy.validCount > 0 && kernelBytes(image, parameters, true) > memoryLimit) {
    const { noise } = sampledSpread(copy, bandsOf(image));
    checkSize(image, parameters, (noise * 255) / fitted.fullScale > noisyLevels);
  }
  for (const band of empty) fitted.deadBands.set(band, Number.NaN);
  workspace.kernels.setScale(copy.address, 255 / fitted.fullScale);
  return { address: copy.address, validCount: copy.validCount, width, height, bands, ...fitted };
}
