// What each kind of attached file is read as.
import { type FileSet, type InputView, keepingLatest, readNamedImage } from './files.ts';
import { memorySet } from './memory-files.ts';
import type { AttachedFile, AttachmentRole } from './recipe.ts';

/** Well over the largest model, and a bound on what a wrong file can cost. */
const mostJsonBytes = 64 * 2 ** 20;

async function readWhole(files: FileSet): Promise<[name: string, bytes: Uint8Array]> {
  const [view] = (await files.open()) as [InputView];
  if (view.size > mostJsonBytes) throw new RangeError(`${view.name} is over the limit of 64 MiB.`);
  return [view.name, await view.readAll()];
}

const readers = {
  mask: keepingLatest(readNamedImage),
  white: keepingLatest(readNamedImage),
  dark: keepingLatest(readNamedImage),
  model: keepingLatest(async (files) => (await import('./model.ts')).parseModel(...(await readWhole(files)))),
  grades: keepingLatest(async (files) => (await import('./typed-json.ts')).parseTypedJson(...(await readWhole(files)))),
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

/** Attached files with their bytes, as a producer holds them before they are in any store. */
export type LoadedAttachments = Partial<Record<AttachmentRole, (AttachedFile & { bytes: Uint8Array })[]>>;

export const readLoaded = (attachments: LoadedAttachments) =>
  readAttached(attachments, (files) => memorySet(files, files.map(({ name, sha256 }) => name + sha256).join()));
