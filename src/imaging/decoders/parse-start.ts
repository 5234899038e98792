import { ImageError } from '../errors.ts';
import type { FileView, ImageFile } from '../image.ts';
import { limits } from '../limits.ts';

/** Parses a header of unknown length from the start of a file, reading on for as long as `parse` finds it truncated. */
export async function parseStart<Parsed>(
  file: FileView,
  parse: (start: ImageFile) => Parsed | Promise<Parsed>,
): Promise<Parsed> {
  const size = Math.min(file.size, limits.bytes);
  for (let length = 2 ** 16; ; length *= 16) {
    try {
      return await parse({ name: file.name, bytes: await file.read(0, Math.min(length, size)) });
    } catch (error) {
      if (!(length < size && error instanceof ImageError && error.code === 'truncated')) throw error;
    }
  }
}
