// The library's way to an image: by its path.
import { open, readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type CalibratedImage, calibrate, chooseReferences, type Shade } from './calibration/calibrate.ts';
import type { Selection } from './calibration/cut.ts';
import { checkBeforeReading, decodeHeader, decodeImage } from './decode.ts';
import { ImageError } from './errors.ts';
import type { FileView, Header, Image } from './image.ts';
import { type Capture, captureFinder, findCaptures, standsAlone } from './naming.ts';
import { readWhole, release } from './reused-memory.ts';

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
}

/** The capture at `path`, by the paths of its files. A folder is a stack. */
async function captureAt(path: string, { references = false } = {}): Promise<Capture> {
  const isStack = (await stat(path)).isDirectory();
  if (!isStack && !references && standsAlone(path)) return { files: [path] };
  const folder = isStack ? path : dirname(path);
  const names = await filesIn(folder);
  const capture = isStack ? findCaptures(names, { stack: true }).captures[0] : captureFinder(names)(basename(path));
  if (!capture) throw new ImageError('unsupported', `${path} is a folder with no image in it.`);
  const pathOf = (name: string) => join(folder, name);
  return { files: capture.files.map(pathOf), white: capture.white?.map(pathOf), dark: capture.dark?.map(pathOf) };
}

async function viewAt(name: string): Promise<FileView> {
  const { size } = await stat(name);
  async function read(offset: number, length: number) {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)));
    const file = await open(name);
    const { bytesRead } = await file.read(bytes, 0, bytes.length, offset).finally(() => file.close());
    return bytes.subarray(0, bytesRead);
  }
  return { name, size, read };
}

async function decodeAt(paths: string[]): Promise<Image> {
  const views = await Promise.all(paths.map(viewAt));
  await checkBeforeReading(views);
  const files = [];
  for (const view of views) files.push(await readWhole(view));
  const image = await decodeImage(files);
  release(files, image);
  return image;
}

/**
 * Reads an image's own samples, at their full depth. `path` is a file, either half of an ENVI pair, or a folder with a
 * file for each band. Throws an `ImageError` for a bad one.
 */
export const readImage = async (path: string): Promise<Image> => decodeAt((await captureAt(path)).files);

/** What `readImage` would give, without reading the pixels. */
export async function readHeader(path: string): Promise<Header> {
  return decodeHeader(await Promise.all((await captureAt(path)).files.map(viewAt)));
}

/** Each reference is a path, or an image that was read once for many frames. */
export interface FrameOptions extends Selection, Partial<Record<Shade, string | Image>> {
  /** Leaves the references beside the capture unused. */
  ignoreReferences?: boolean;
}

/** Reads an image as `segline run` does: without its bad bands, and calibrated by the references given or its own. */
export async function readFrame(path: string, options: FrameOptions = {}): Promise<CalibratedImage> {
  const capture = await captureAt(path, { references: !options.ignoreReferences });
  const image = await decodeAt(capture.files);
  const read = async (reference?: string | Image) => (typeof reference === 'string' ? readImage(reference) : reference);
  const given = { white: await read(options.white), dark: await read(options.dark) };
  const readOwn = (shade: Shade) => (options.ignoreReferences ? undefined : capture[shade] && decodeAt(capture[shade]));
  return calibrate(image, {
    bands: options.bands,
    crop: options.crop,
    ...(await chooseReferences(image, given, readOwn)),
  });
}
