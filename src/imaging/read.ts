import { readFile } from 'node:fs/promises';
import { decodeImage } from './decode.ts';
import type { Image } from './image.ts';

/** Reads an image file at its full depth. Throws an `ImageError` for a bad one. */
export async function readImage(path: string): Promise<Image> {
  return decodeImage([{ name: path, bytes: await readFile(path) }]);
}
