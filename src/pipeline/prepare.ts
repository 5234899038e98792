// From a capture's files to the image that is segmented: decoded, calibrated, cut and masked.
import { type CalibratedImage, calibrate, chooseReferences } from '../imaging/calibration/calibrate.ts';
import { cropSamples } from '../imaging/calibration/cut.ts';
import { decodeImage } from '../imaging/decode.ts';
import { ImageError } from '../imaging/errors.ts';
import type { Header, Image } from '../imaging/image.ts';
import { sizeOf } from '../imaging/samples.ts';
import { bothValid } from '../imaging/valid-pixels.ts';
import { memoryNeeded } from '../segmentation/memory.ts';
import { stopwatch } from '../segmentation/stopwatch.ts';
import type { Attached } from './attachments.ts';
import { type FileSet, keepingLatest, readFiles, readNamedImage } from './files.ts';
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

const readOwn = { white: keepingLatest(readNamedImage), dark: keepingLatest(readNamedImage) };

/** One byte a pixel of `image`: 1 where the mask is neither black nor transparent. */
export function maskFor(image: Image, { width, height, bands, data, valid }: Image): Uint8Array {
  if (width !== image.width || height !== image.height) {
    const sizes = `The image is ${image.width} × ${image.height} pixels, but the mask is ${width} × ${height}`;
    throw new ImageError('mismatch', `${sizes}. Give a mask of the frames' size.`);
  }
  const mask = new Uint8Array(width * height);
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (valid?.[pixel] === 0) continue;
    for (let band = 0; band < bands; band++) if (data[pixel * bands + band]) mask[pixel] = 1;
  }
  return mask;
}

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
  const image = calibrate({ ...stored, nodata: parameters.nodata ?? stored.nodata }, { white, dark, bands, crop });
  if (attached.mask) {
    const mask = maskFor(stored, attached.mask);
    image.valid = bothValid(image.valid, crop ? cropSamples(mask, stored.width, 1, crop) : mask);
  }
  const references = (white || dark) && { white: white?.name, dark: dark?.name };
  return { image, references, timingsMs: { read, decode: lap() } };
}

/** The recipe's options for segmenting a prepared image, which holds its `nodata` itself. */
export const optionsOf = ({ parameters }: Recipe) => ({ ...parameters, nodata: undefined });
