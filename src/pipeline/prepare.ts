// From a capture's files to the image that is segmented: decoded, calibrated, cut and masked.
import { type CalibratedImage, calibrate, chooseReferences } from '../imaging/calibration/calibrate.ts';
import { cropSamples } from '../imaging/calibration/cut.ts';
import { decodeImage } from '../imaging/decode.ts';
import type { Header } from '../imaging/image.ts';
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
  timingsMs: { read: number; decode: number };
}

const readOwn = { white: keepingLatest(readReference), dark: keepingLatest(readReference) };

/** The greater of what decoding and segmenting take. */
function peakBytes(header: Header, fileBytes: number, recipe: Recipe, isCalibrated: boolean): number {
  const { width, height, bands, type } = header;
  const sampleBytes = isCalibrated ? Float32Array.BYTES_PER_ELEMENT : sizeOf(type);
  const segmenting = memoryNeeded({ ...header, ...recipe.crop }, recipe.parameters.method, sampleBytes);
  return Math.max(fileBytes + width * height * bands * sizeOf(type), segmenting);
}

/** `claimMemory` hears what the frame will take before that is taken, and may throw to prevent it. */
export async function prepareFrame(
  capture: CaptureFiles,
  recipe: Recipe,
  attached: Attached,
  claimMemory?: (bytes: number) => void,
): Promise<PreparedFrame> {
  const { parameters, bands, crop, ignoreReferences } = recipe;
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
  // `--nodata` names a stored value, which calibrating changes.
  const declared = parameters.nodata === undefined ? stored : withExactFill({ ...stored, nodata: parameters.nodata });
  const image = calibrate(declared, { white, dark, bands, crop });
  if (attached.mask) {
    const mask = maskFor(stored, attached.mask);
    image.valid = bothValid(image.valid, crop ? cropSamples(mask, stored.width, 1, crop) : mask);
  }
  const references = (white || dark) && { white: white?.name, dark: dark?.name };
  return { image, references, timingsMs: { read, decode: lap() } };
}

/** The recipe's options for segmenting a prepared image, which holds its `nodata` itself. */
export const optionsOf = ({ parameters }: Recipe) => ({ ...parameters, nodata: undefined });
