// What each kind of attached file is read as.
import { type FileSet, keepingLatest, readNamedImage } from './files.ts';
import type { AttachmentRole } from './recipe.ts';

const readers = {
  mask: keepingLatest(readNamedImage),
  white: keepingLatest(readNamedImage),
  dark: keepingLatest(readNamedImage),
} satisfies Record<AttachmentRole, unknown>;

export type Attached = { [Role in AttachmentRole]?: Awaited<ReturnType<(typeof readers)[Role]>> };

export async function readAttached<File>(
  files: Partial<Record<AttachmentRole, File>>,
  fileSetOf: (file: File) => FileSet,
): Promise<Attached> {
  const given = Object.entries(files) as [AttachmentRole, File][];
  return Object.fromEntries(
    await Promise.all(given.map(async ([role, file]) => [role, await readers[role](fileSetOf(file))])),
  );
}
