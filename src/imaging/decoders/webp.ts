import { tooShort } from '../errors.ts';
import type { FileView, ImageFile } from '../image.ts';
import { checkShape } from '../limits.ts';
import { bytesOf } from '../samples.ts';
import { parseStart } from './parse-start.ts';
import { animation, decodePixels, metadataOf, rotatedHeader, type Stored } from './sharp.ts';

async function survey(file: ImageFile): Promise<Stored> {
  const { name, bytes } = file;
  const size = bytesOf(bytes).readUInt32LE(4) + 8;
  if (bytes.length < size) throw tooShort(name, bytes.length, size);
  const { width, height, pages = 1, orientation } = await metadataOf(file);
  if (pages > 1) throw animation(name);
  checkShape(name, { width, height, bands: 3 }, 'uint8');
  return { format: 'WebP', width, height, bands: 3, type: 'uint8', plainGrey: false, orientation };
}

// The rotation stands at the file's end.
export const readHeader = (file: FileView) => parseStart(file, async (all) => rotatedHeader(await survey(all)));

export const decode = async (file: ImageFile) => decodePixels(file, await survey(file));
