// From a capture's files to the image that is segmented: decoded, calibrated, cut and masked.
import { binnedShares, binnedSize } from '../imaging/calibration/bin.ts';
import { type CalibratedImage, calibrate, chooseReferences } from '../imaging/calibration/calibrate.ts';
import { cropSamples, type Selection } from '../imaging/calibration/cut.ts';
import { remainingSelection } from '../imaging/calibration/remaining.ts';
import { decodeImage } from '../imaging/decode.ts';
import type { Header, Image } from '../imaging/image.ts';
import { sizeOf } from '../imaging/samples.ts';
import { bothValid, maskFor, withExactFill } from '../imaging/valid-pixels.ts';
import { memoryNeeded } from '../segmentation/memory.ts';
import { stopwatch } from '../segmentation/stopwatch.ts';
import type { Attached } from './attachments.ts';
import { type FileSet, keepingLatest, readFiles, readReference } from './files.ts';
import type { Findings } from './findings.ts';
import type { Recipe } from './recipe.ts';

/** A capture's files, and those of its own references. */
export interface CaptureFiles {
  image: FileSet;
  white?: FileSet;
  dark?: FileSet;
}

export interface PreparedFrame extends Pick<Findings, 'references'> {
  /** Its `valid` and `nodata` hold the recipe's mask and `nodata`. */
  image: CalibratedImage;
  /** Before any crop or bin. */
  inputSize: { width: number; height: number };
  timingsMs: { read: number; decode: number };
}

const readOwn = { white: keepingLatest(readReference), dark: keepingLatest(readReference) };

// Frame after frame has the same mask.
const masks = new WeakMap<Image, Uint8Array>();

function validUnder(mask: Image, image: Image): Uint8Array {
  const known = mask.width === image.width && mask.height === image.height ? masks.get(mask) : undefined;
  const valid = known ?? maskFor(image, mask);
  masks.set(mask, valid);
  return valid;
}

/** What a model's judging holds beside the segmentation. */
const judgingBytesPerPixel = 60;

/** The greater of what decoding and segmenting take. */
function peakBytes(header: Header, fileBytes: number, recipe: Recipe, isCalibrated: boolean): number {
  const { width, height, type } = header;
  const bands = recipe.bayer ? 3 : header.bands;
  const sampleBytes = isCalibrated ? Float32Array.BYTES_PER_ELEMENT : sizeOf(type);
  const size = binnedSize(recipe.crop ?? header, recipe.bin);
  const segmenting = memoryNeeded({ ...size, bands }, recipe.parameters.method, sampleBytes);
  const judging = recipe.attachments.model ? judgingBytesPerPixel * size.width * size.height : 0;
  const decoding = fileBytes + width * height * bands * (sizeOf(type) + (isCalibrated ? sampleBytes : 0));
  return Math.max(decoding, segmenting + judging);
}

/** Masks, calibrates, cuts and bins a decoded image. Whatever of that was done to it before is not done again. */
export function prepareImage(
  stored: CalibratedImage,
  recipe: Recipe,
  { white, dark, mask }: Attached = {},
): CalibratedImage {
  const { nodata } = recipe.parameters;
  // `--nodata` names a stored value, which calibrating and binning change.
  const declared =
    nodata === undefined || stored.calibration || stored.bin ? stored : withExactFill({ ...stored, nodata });
  const valid = bothValid(stored.valid, mask && validUnder(mask, stored));
  return calibrate(
    { ...declared, valid },
    { ...remainingSelection(stored, recipe), ...(!stored.calibration && { white, dark }) },
  );
}

/** `claimMemory` hears what the frame will take before that is taken, and may throw to prevent it. */
export async function prepareFrame(
  capture: CaptureFiles,
  recipe: Recipe,
  attached: Attached,
  claimMemory?: (bytes: number) => void,
): Promise<PreparedFrame> {
  const { ignoreReferences } = recipe;
  const lap = stopwatch();
  const isCalibrated = Boolean(capture.white ?? capture.dark ?? attached.white ?? attached.dark);
  const files = await readFiles(
    capture.image,
    claimMemory && ((header, fileBytes) => claimMemory(peakBytes(header, fileBytes, recipe, isCalibrated))),
  );
  const read = lap();

  const stored = await decodeImage(files);
  const { white, dark } = await chooseReferences(stored, attached, (shade) =>
    ignoreReferences ? undefined : capture[shade] && readOwn[shade](capture[shade]),
  );
  const image = prepareImage(stored, recipe, { white, dark, mask: attached.mask });
  const references = (white || dark) && { white: white?.name, dark: dark?.name };
  const inputSize = { width: stored.width, height: stored.height };
  return { image, inputSize, references, timingsMs: { read, decode: lap() } };
}

/**
 * Brings an image of marks, drawn on the whole input, to a prepared frame's crop and bin. It gives one byte a pixel: 1 where
 * at least `leastShare` of the pixels under it are neither black nor transparent. With a share of 0, any one is enough.
 */
export function marksOnFrame(
  marks: Image,
  inputSize: PreparedFrame['inputSize'],
  { crop, bin = 1 }: Selection,
  leastShare = 0.5,
): Uint8Array {
  const whole = maskFor(inputSize, marks, 'its image of marks');
  const cropped = crop ? cropSamples(whole, marks.width, 1, crop) : whole;
  if (bin === 1) return cropped;
  return Uint8Array.from(binnedShares(cropped, crop ?? inputSize, bin), (share) =>
    Number(share > 0 && share >= leastShare),
  );
}

/** The recipe's options for segmenting a prepared image, which holds its `nodata` itself, and whose pixels may be binned. */
export function optionsOf({ parameters, bin = 1 }: Recipe) {
  const { pixelPitch, focalLength } = parameters;
  return {
    ...parameters,
    nodata: undefined,
    pixelPitch: pixelPitch && pixelPitch * bin,
    focalLength: focalLength && focalLength / bin,
  };
}
