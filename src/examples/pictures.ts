// Which picture a mark is for, by the mark's path.
import { withoutExtension } from '../imaging/file-names.ts';
import { roleOf } from './layout.ts';
import type { ExampleFile } from './types.ts';

/** Folders that tell a mark from its picture, and not one picture from another. */
const isNeutral = (folder: string) => /^(marks|masks|annotations|unsorted)$/.test(roleOf(folder) ?? '');

function split(path: string): { folders: string[]; name: string } {
  const steps = path.normalize().toLowerCase().split(/[/\\]/);
  return { name: steps.pop() as string, folders: steps.filter((step) => !/^\.*$/.test(step) && !isNeutral(step)) };
}

function standInOrder(some: string[], all: string[]): boolean {
  let at = 0;
  for (const step of all) if (step === some[at]) at++;
  return at === some.length;
}

const maskWord = '(?:masks?|gt|labels?|seg|segmentation|pixel)';
const affixes = new RegExp(`[-_. ]${maskWord}$|(?<=^|/)${maskWord}[-_](?=[^/]+$)`, 'i');

/** `a/b` for `a/b_mask` and `a/mask_b`. Nothing for a name with no such word. */
export const withoutAffix = (stem: string) => (affixes.test(stem) ? stem.replace(affixes, '') : undefined);

export class PictureIndex {
  readonly #byName = new Map<string, ExampleFile[]>();

  constructor(examples: ExampleFile[]) {
    for (const example of examples) {
      const { name } = split(example.name);
      for (const key of new Set([name, withoutExtension(name)]))
        if (!this.#byName.get(key)?.push(example)) this.#byName.set(key, [example]);
    }
  }

  /** Those whose whole path this is, with or without its extension. */
  at(path: string): ExampleFile[] {
    const { folders, name } = split(path);
    return (this.#byName.get(name) ?? []).filter((each) => split(each.name).folders.join('/') === folders.join('/'));
  }

  /** The best of those that the path could mean. It may leave out any of the picture's folders. */
  meantBy(path: string, isDefect: boolean): ExampleFile[] {
    const exact = this.at(path);
    if (exact.length > 0) return exact;
    const { folders, name } = split(path);
    const preferences = [
      // Pictures are often numbered afresh in each folder, and a defect is on the faulty one.
      ({ kind }: ExampleFile) => isDefect && kind === 'faulty',
      ({ frame }: ExampleFile) => split(frame.name).folders.join('/') === folders.join('/'),
    ];
    return preferences.reduce(
      (left, isPreferred) => (left.some(isPreferred) ? left.filter(isPreferred) : left),
      (this.#byName.get(name) ?? []).filter((each) => standInOrder(folders, split(each.name).folders)),
    );
  }
}
