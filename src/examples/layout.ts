// What the subfolders of a folder of examples hold, in segline's layout and in those of other tools.
import { beltMark, defectMark, type ExampleKind } from '../grading/examples.ts';
import { isHidden } from '../imaging/naming.ts';
import { childOf, pathWithin } from '../shared/storage/address.ts';
import { sourceOf } from '../shared/storage/sources/open.ts';

/** What a folder is read for. One that is split, as MVTec's are, gives each use its own part. */
export type Use = 'teaching' | 'checking';

const faultWords = 'faulty bad ng nok ko defective defect defects abnormal anomaly anomalies anomalous';
const maskWords = 'ground_truth mask masks';
const annotationWords = 'labels annotations';

const roleWords = {
  sound: 'sound good ok normal',
  faulty: faultWords,
  empty: 'empty',
  other: 'other',
  marks: 'marks',
  masks: maskWords,
  annotations: annotationWords,
  teaching: 'train',
  checking: 'test test_public',
  /** Anomalib's sound pictures for testing. */
  soundToCheck: 'normal_test',
  unsorted: 'images unsorted',
};
type Role = keyof typeof roleWords;

const roles = new Map(
  Object.entries(roleWords).flatMap(([role, words]) => words.split(' ').map((word) => [word, role as Role])),
);
export const roleOf = (name: string) => roles.get(name.toLowerCase().replace(/[- ]/g, '_'));

/** A class by the name of its folder or its label. */
export function classNamed(name: string): string {
  if (roleOf(name) === 'faulty') return defectMark;
  return name.toLowerCase() === beltMark ? beltMark : name;
}

/** Paths are from the folder of examples. */
export interface Layout {
  pictures: { path: string; kind: ExampleKind; onlyFor?: Use }[];
  /** `marks` has a subfolder for each class, and all that `masks` holds shows defects. */
  marks: { path: string; role: 'marks' | 'masks' | 'annotations' }[];
  /** The folders of a split whose names are no kind, and so name a fault. */
  faults: string[];
  strays: string[];
}

const isSplit = (role?: Role) => role === 'teaching' || role === 'checking';

/** The names of the folder's subfolders, under '', and of those of each split. */
async function subfoldersOf(folder: string, excluded: Set<string>): Promise<Map<string, Set<string>>> {
  const names = new Map<string, Set<string>>();
  const note = (parent: string, name?: string) =>
    name && !isHidden(name) && names.set(parent, (names.get(parent) ?? new Set<string>()).add(name));
  const enter = (address: string) => {
    const [first = '', second] = pathWithin(folder, address)?.split('/') ?? [];
    if (excluded.has(childOf(folder, first))) return false;
    note('', first);
    note(first, second);
    return second === undefined && isSplit(roleOf(first));
  };
  for await (const _ of (await sourceOf(folder)).walk(folder, enter));
  return names;
}

export async function readLayout(folder: string, excluded = new Set<string>()): Promise<Layout> {
  const subfolders = await subfoldersOf(folder, excluded);
  const layout: Layout = { pictures: [], marks: [], faults: [], strays: [] };

  function read(parent: string, onlyFor?: Use): void {
    const names = [...(subfolders.get(parent) ?? [])].sort();
    const has = (role: Role) => names.some((name) => roleOf(name) === role);
    for (const name of names) {
      const [path, role] = [parent ? `${parent}/${name}` : name, roleOf(name)];
      if (role === 'marks' || role === 'masks' || role === 'annotations') layout.marks.push({ path, role });
      else if (role === 'soundToCheck') layout.pictures.push({ path, kind: 'sound', onlyFor: 'checking' });
      else if (role === 'sound' || role === 'faulty' || role === 'empty' || role === 'other') {
        const byAnomalib = role === 'faulty' ? 'checking' : 'teaching';
        layout.pictures.push({ path, kind: role, onlyFor: has('soundToCheck') ? byAnomalib : onlyFor });
      } else if (!parent && isSplit(role)) read(path, role);
      else if (parent && !role && has('sound')) {
        layout.pictures.push({ path, kind: 'faulty', onlyFor });
        layout.faults.push(path);
      } else layout.strays.push(path);
    }
  }
  read('');
  return layout;
}

/** Where a part is for checking, nothing else is checked, since all the rest is taught. */
export function isFor(use: Use, { pictures }: Layout, { onlyFor }: Layout['pictures'][number]): boolean {
  if (use === 'teaching') return onlyFor !== 'checking';
  return onlyFor === 'checking' || !pictures.some((other) => other.onlyFor === 'checking');
}
