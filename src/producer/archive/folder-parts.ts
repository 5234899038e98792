// A folder in S3 can hold a million keys. Its captures are taken as the pages come, so that work need not wait for the last.
import { familyOf } from '../../imaging/naming.ts';
import type { Folder, Source } from '../../shared/storage/sources/source.ts';

/** Some of a folder's files. `files` also holds the references that they may need from other parts. */
export interface FolderPart extends Folder {
  isOwn: (name: string) => boolean;
}

type References = Map<string, [name: string, version?: string][]>;

const inEveryCase = (word: string): string[] =>
  word ? inEveryCase(word.slice(1)).flatMap((rest) => [word[0] + rest, word[0]?.toUpperCase() + rest]) : [''];

/** A name such as WHITEREF_a sorts far from its capture, so those that start like one are asked for ahead. By family. */
async function findReferences(source: Source, address: string): Promise<References> {
  const starts = ['whi', 'dar'].flatMap(inEveryCase);
  const references: References = new Map();
  for (const { files } of await Promise.all(starts.map((start) => source.readFolder(address, start)))) {
    for (const file of files) {
      const family = familyOf(file[0]);
      if (!references.get(family)?.push(file)) references.set(family, [file]);
    }
  }
  return references;
}

/** Takes out the files whose family is complete. Names come in order, and a family's all start alike. */
function takeComplete({ files, listedUpTo }: Folder): Folder['files'] {
  // Up to the first dot, since `a.hdr` may describe `a.anything`.
  const startOf = (name: string) => familyOf(name).replace(/\..*/s, '');
  const complete = new Map([...files].filter(([name]) => !listedUpTo?.startsWith(startOf(name))));
  for (const name of complete.keys()) files.delete(name);
  return complete;
}

/** Splits a walk into parts, so that `isOwn` holds for each file in exactly one part. With `isWhole`, as for stacks, a folder is always one part. */
export async function* inParts(
  source: Source,
  walk: AsyncIterable<Folder>,
  isWhole: boolean,
): AsyncGenerator<FolderPart> {
  const referencesIn = new Map<string, References>();
  for await (const folder of walk) {
    const { address, listedUpTo } = folder;
    if (listedUpTo !== undefined) {
      if (isWhole) continue;
      if (!referencesIn.has(address)) referencesIn.set(address, await findReferences(source, address));
    }
    const references = referencesIn.get(address);
    if (!references) {
      yield { ...folder, isOwn: () => true };
      continue;
    }
    if (listedUpTo === undefined) referencesIn.delete(address);
    const own = takeComplete(folder);
    const families = new Set(['', ...[...own.keys()].map(familyOf)]);
    const needed = [...families].flatMap((family) => references.get(family) ?? []);
    // In the order of a whole listing, which decides between two references for one capture.
    const files = [...needed, ...own].sort(([a], [b]) => (a < b ? -1 : 1));
    yield { address, files: new Map(files as [string, string | undefined][]), isOwn: (name) => own.has(name) };
  }
}
