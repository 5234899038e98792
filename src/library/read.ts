// The library's way to an image, through the same steps as `segline run`.
import { isUint8Array } from 'node:util/types';
import * as z from 'zod/mini';
import {
  type CalibratedImage,
  type Calibration,
  calibrate as calibrateImage,
} from '../imaging/calibration/calibrate.ts';
import type { Selection } from '../imaging/calibration/cut.ts';
import { decodeHeader, decodeImage } from '../imaging/decode.ts';
import { ImageError } from '../imaging/errors.ts';
import type { Header, Image } from '../imaging/image.ts';
import { readFiles } from '../pipeline/files.ts';
import { prepareFrame } from '../pipeline/prepare.ts';
import { recipeOf, recipeSettings, selectionSettings } from '../pipeline/recipe.ts';
import { FrameError } from '../shared/contracts/errors.ts';
import type { Frame } from '../shared/contracts/frame.ts';
import { toAddress } from '../shared/storage/address.ts';
import { frameAt } from '../shared/storage/captures.ts';
import { captureFiles, inputSet } from '../shared/storage/file-sets.ts';
import { checkOptions, requireImage, requireImages } from './checks.ts';

/** A program needs to catch only `ImageError`, whether a file is damaged or out of reach. */
async function withFrameAt<Value>(path: string, ignoreReferences: boolean, read: (frame: Frame) => Promise<Value>) {
  if (typeof path !== 'string') {
    const found = Object.prototype.toString.call(path).slice('[object '.length, -1);
    throw new ImageError('unreadable', `A path must be a string, not ${found}. readImage also takes a Uint8Array.`);
  }
  try {
    return await read(await frameAt(toAddress(path), ignoreReferences));
  } catch (error) {
    throw error instanceof FrameError
      ? new ImageError(error.code === 'unsupported' ? error.code : 'unreadable', error.message)
      : error;
  }
}

/**
 * Reads an image's own samples, at their full depth. `source` is the bytes of a file, or the path of a file, of either
 * half of an ENVI pair, or of a folder with a file for each band. Throws an `ImageError` for a bad one.
 */
export const readImage = (source: string | Uint8Array): Promise<Image> =>
  isUint8Array(source)
    ? decodeImage([{ name: 'The buffer', bytes: source }])
    : withFrameAt(source, true, async ({ files }) => decodeImage(await readFiles(inputSet(files))));

/** What `readImage` would give, without reading the pixels. */
export const readHeader = (path: string): Promise<Header> =>
  withFrameAt(path, true, async ({ files }) => decodeHeader(await inputSet(files).open()));

/** A mask or a reference is a path, or an image that was read once for many frames. */
export interface FrameOptions extends Selection, Partial<Record<'white' | 'dark' | 'mask', string | Image>> {
  /** Leaves the references beside the capture unused. */
  ignoreReferences?: boolean;
  /** The stored value that means no reading. */
  nodata?: number;
}

const frameSchema = z.strictObject({ ...selectionSettings, nodata: recipeSettings.nodata });
const selectionSchema = z.omit(frameSchema, { ignoreReferences: true, nodata: true });
const mismatch = (message: string) => new ImageError('mismatch', message);

/** Reads an image as `segline run` does: without its bad bands, masked, and calibrated by the references given or its own. */
export async function readFrame(path: string, options: FrameOptions = {}): Promise<CalibratedImage> {
  const { white, dark, mask, ...settings } = options;
  const recipe = recipeOf(checkOptions(frameSchema, settings, mismatch));
  const read = async (given?: string | Image) => (typeof given === 'string' ? readImage(given) : given);
  const attached = { white: await read(white), dark: await read(dark), mask: await read(mask) };
  requireImages(attached);
  const prepare = (frame: Frame) => prepareFrame(captureFiles(frame), recipe, attached);
  return (await withFrameAt(path, options.ignoreReferences ?? false, prepare)).image;
}

/**
 * Prepares an image in memory. `white` gives reflectance as float32, and `dark` alone is subtracted. Binning comes last.
 * What follows from a reference is remembered, so do not change its samples.
 */
export function calibrate(image: CalibratedImage, { white, dark, ...selection }: Calibration = {}): CalibratedImage {
  requireImage(image);
  requireImages({ white, dark });
  return calibrateImage(image, { ...checkOptions(selectionSchema, selection, mismatch), white, dark });
}
