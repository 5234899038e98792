// Masks that lie in their pictures' own folders, where they would pass for pictures.
import { withoutExtension } from '../../imaging/file-names.ts';
import { readNamedImage } from '../../pipeline/files.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import { roleOf } from '../layout.ts';
import { PictureIndex, withoutAffix } from '../pictures.ts';
import type { ExampleFile } from '../types.ts';

const isInMaskFolder = ({ frame }: ExampleFile) =>
  frame.name.split('/').some((step) => /^(masks|marks|annotations)$/.test(roleOf(step) ?? ''));

/** Nearly all of a mask's samples have one of two values, and a photograph's do not. */
async function looksLikeMask({ frame }: ExampleFile): Promise<boolean> {
  const image = await readNamedImage(inputSet(frame.files)).catch(() => undefined);
  if (!image || image.valid) return image !== undefined;
  const counts = new Map<unknown, number>();
  const step = Math.ceil((image.width * image.height) / 4096) | 1;
  for (let at = 0; at < image.data.length; at += step * image.bands)
    counts.set(image.data[at], (counts.get(image.data[at]) ?? 0) + 1);
  const [first = 0, second = 0, ...rest] = [...counts.values()].sort((a, b) => b - a);
  return first + second > 9 * rest.reduce((sum, count) => sum + count, 0);
}

/** Each such mask's picture: `b.jpg` for `b_mask.png`, for `masks/b.png`, and for a `b.png` that has two tones. */
export async function masksAmong(files: ExampleFile[]): Promise<Map<ExampleFile, ExampleFile>> {
  const index = new PictureIndex(files.filter((file) => !isInMaskFolder(file)));
  const masks = new Map<ExampleFile, ExampleFile>();
  for (const file of files) {
    const stem = withoutExtension(file.name);
    const bare = withoutAffix(stem);
    const [named] = [...(bare ? index.at(bare) : []), ...(isInMaskFolder(file) ? index.at(stem) : [])];
    const twin = index.at(stem).find((other) => other !== file && withoutExtension(other.name) === stem);
    if (named) masks.set(file, named);
    else if (twin && (await looksLikeMask(file)) && !(await looksLikeMask(twin))) masks.set(file, twin);
  }
  return masks;
}
