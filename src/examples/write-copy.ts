// Copies a frame for a folder of examples, under a name that no other picture has.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isImageName, stemOf } from '../imaging/file-names.ts';
import { extensionFor } from '../imaging/formats.ts';
import type { CaptureFiles } from '../pipeline/prepare.ts';
import { type Frame, isStack } from '../shared/contracts/frame.ts';
import { nameOf } from '../shared/storage/address.ts';

const longestStem = 60;

/** One that every file system can hold, and that no walk takes for hidden. */
const plainStem = (name: string) =>
  Array.from(stemOf(name.slice(name.lastIndexOf('/') + 1)).replace(/[^\p{L}\p{N}_-]+/gu, '_'))
    .slice(0, longestStem)
    .join('');

/**
 * Writes the copy to `draft`, and gives the name that it should have, which ends with `id`.
 * A capture of several files becomes a folder, in which they and its references keep their names.
 */
export async function draftCopy(frame: Frame, capture: CaptureFiles, draft: string, id: string): Promise<string> {
  const name = `${plainStem(frame.name)}-${id}`;
  const sets = [capture.image, capture.white, capture.dark].filter((set) => set !== undefined);
  const views = (await Promise.all(sets.map((set) => set.open()))).flat();
  const [only, second] = views;
  if (only && !second && (frame.posted || !isStack(frame))) {
    const bytes = await only.readAll();
    await writeFile(draft, bytes);
    return `${name}.${isImageName(only.name) ? only.name.split('.').at(-1) : extensionFor(bytes)}`;
  }
  await mkdir(draft);
  for (const view of views) await writeFile(join(draft, nameOf(view.name)), await view.readAll());
  return name;
}
