// Which files of a folder make up captures, judged by their names alone.
import {
  formatOf,
  isEnviData,
  isEnviHeader,
  isHidden,
  isMaskFile,
  isSidecar,
  isUnsupportedImage,
  mayBeEnviData,
  referenceIn,
  stemOf,
  withoutExtension,
} from './file-names.ts';

export {
  familyOf,
  isDarkOfWhite,
  isEnviHeader,
  isHidden,
  isImageName,
  maskFileOf,
  originsOf,
  standsAlone,
} from './file-names.ts';

/** One frame's files, by their names within the folder. */
export interface Capture {
  /** In the order that `decodeImage` takes them. The first names the frame: an image, an ENVI header, a stack's first band. */
  files: string[];
  /** The files of its own white reference, and then those of any dark frame that was taken with that. */
  white?: string[];
  /** The files of its own dark reference. */
  dark?: string[];
}

/** Why a file is no frame. Each reads as a plural in a summary. */
type PassedOverKind =
  | 'hidden files'
  | 'references'
  | 'sidecars'
  | 'segline results'
  | 'true masks'
  | 'data files without a header'
  | "images unlike their stack's"
  | 'images of unsupported formats'
  | 'other files';

interface FolderContents {
  captures: Capture[];
  passedOver: { name: string; kind: PassedOverKind }[];
}

const cubeFormats = new Set(['envi', 'tiff', 'npy']);
const resultName =
  /^((labels|edges|colours|means|start)\.(png|tif)|(result|failure|tree)\.json|preview\.jpg|curve\.svg|linkage\.npy|regions\.geojson)$/;

/** The ending of the simulator's true masks. */
export const truthSuffix = '.truth.png';

const mainOf = (files: string[]) => files[0] as string;

type Some<Item> = [Item, ...Item[]];

/** A capture's files by image: an ENVI header is followed by whatever may be its data, and any image by its mask file. */
export function groupByImage<File extends { name: string }>(files: File[]): Some<Some<File>> {
  const images: Some<File>[] = [];
  for (const file of files) {
    const last = images.at(-1);
    if (last && (isMaskFile(file.name) || (isEnviHeader(last[0].name) && !isEnviHeader(file.name)))) last.push(file);
    else images.push([file]);
  }
  return images as Some<Some<File>>;
}

/** Orders `band2` before `band10`, whatever the locale. */
function inNaturalOrder(images: string[][]): string[][] {
  const keyOf = (name: string) =>
    `${name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(24, '0'))}\0${name}`;
  const keyed = images.map((files) => ({ files, key: keyOf(mainOf(files)) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ files }) => files);
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The files that may be each ENVI header's data, by the header's stem. A file of an unusual extension is a last resort. */
function dataByStem(names: string[]): { data: Map<string, string[]>; describesAnother: Set<string> } {
  const data = new Map(names.filter(isEnviHeader).map((name) => [withoutExtension(name), [] as string[]]));
  const describesAnother = new Set<string>();
  if (data.size === 0) return { data, describesAnother };
  const unusual: string[] = [];
  // ENVI writes a header beside each TIFF that it saves.
  const tiffs = new Set(names.filter((name) => formatOf(name) === 'tiff').map(withoutExtension));
  for (const name of names) {
    if (isEnviHeader(name)) continue;
    const stem = withoutExtension(name);
    if (formatOf(name)) describesAnother.add(name).add(stem);
    else if (data.get(name)?.push(name)) describesAnother.add(stem);
    else if (isEnviData(name)) data.get(stem)?.push(name);
    else if (mayBeEnviData(name) && !tiffs.has(stem)) unusual.push(name);
  }
  for (const [stem, files] of groupBy(unusual, withoutExtension))
    if (data.get(stem)?.length === 0) data.set(stem, files);
  return { data, describesAnother };
}

/**
 * Each image's files: one, or an ENVI header and whatever may be its data, and then any mask file.
 * A header alone stays, to fail by name.
 */
function groupImages(names: string[]): string[][] {
  const { data, describesAnother } = dataByStem(names);
  const masks = new Map(names.filter(isMaskFile).map((name) => [withoutExtension(name), name]));
  const withMasks = (files: string[]) => [...files, ...files.flatMap((name) => masks.get(name) ?? [])];
  return names.filter(formatOf).flatMap((name) => {
    if (!isEnviHeader(name)) return [withMasks([name])];
    const stem = withoutExtension(name);
    const files = data.get(stem);
    // Of `a.hdr` and `a.HDR`, only the first has the data.
    data.delete(stem);
    return !files || (files.length === 0 && describesAnother.has(stem)) ? [] : [withMasks([name, ...files])];
  });
}

/** Gives each image the references of its own format that bear its name, else those that serve the whole folder. */
function referenceFinder(images: string[][]): (files: string[]) => Capture {
  const references = new Map<string, string[]>();
  for (const files of images) {
    const reference = referenceIn(mainOf(files));
    if (reference) references.set(`${reference.shade}/${formatOf(mainOf(files))}/${reference.owner}`, files);
  }
  return (files) => {
    const capture: Capture = { files };
    const main = mainOf(files);
    if (references.size === 0 || referenceIn(main)) return capture;
    const find = (shade: string, owner: string) => references.get(`${shade}/${formatOf(main)}/${owner}`);
    for (const owner of ['', stemOf(main)]) {
      const [white, dark] = [find('white', owner), find('dark', owner)];
      if (white) capture.white = [...white, ...(find('whitedark', owner) ?? [])];
      if (dark) capture.dark = dark;
    }
    return capture;
  };
}

/** The images of the commonest format, so that a colour thumbnail beside the bands is not one of them. */
function stackOf(images: string[][]): string[][] {
  const byFormat = [...groupBy(inNaturalOrder(images), (files) => formatOf(mainOf(files)) as string)];
  // Between as many of each, the format that can hold a cube is the data.
  const weightOf = ([format, some]: [string, string[][]]) => some.length + (cubeFormats.has(format) ? 0.5 : 0);
  return byFormat.sort((a, b) => weightOf(b) - weightOf(a))[0]?.[1] ?? [];
}

function kindOfLeftover(name: string): PassedOverKind {
  if (isSidecar(name)) return 'sidecars';
  if (isEnviData(name)) return 'data files without a header';
  return isUnsupportedImage(name) ? 'images of unsupported formats' : 'other files';
}

/**
 * Sorts the names of the files in one folder into captures, in the order given, and what is passed over.
 * With `stack` the folder is at most one capture, whose bands are its images in natural order.
 */
export function findCaptures(names: string[], { stack = false } = {}): FolderContents {
  const has = (...wanted: string[]) => wanted.some((name) => names.includes(name));
  const holdsResults = has('labels.png', 'labels.tif') && has('result.json', 'preview.jpg');
  const kinds = new Map<string, PassedOverKind | 'taken'>();
  const mark = (images: string[][], kind: PassedOverKind | 'taken') => {
    for (const files of images) for (const name of files) kinds.set(name, kind);
  };
  for (const name of names) {
    if (isHidden(name)) kinds.set(name, 'hidden files');
    else if (name.endsWith(truthSuffix)) kinds.set(name, 'true masks');
    else if (holdsResults && resultName.test(name)) kinds.set(name, 'segline results');
  }

  const images = groupImages(names.filter((name) => !kinds.has(name)));
  const byRole = groupBy(images, (files) => (referenceIn(mainOf(files)) ? 'references' : 'frames'));
  const references = byRole.get('references') ?? [];
  let frames = byRole.get('frames') ?? [];
  mark(references, 'references');
  if (stack && frames.length > 0) {
    mark(frames, "images unlike their stack's");
    frames = [stackOf(frames).flat()];
  }
  mark(frames, 'taken');

  const passedOver = names.flatMap((name) => {
    const kind = kinds.get(name) ?? kindOfLeftover(name);
    return kind === 'taken' ? [] : [{ name, kind }];
  });
  return { captures: frames.map(referenceFinder(references)), passedOver };
}

/**
 * Returns a look-up from a file that a user names, such as either half of an ENVI pair, to its capture among a folder's
 * `names`. A named file is always a capture, even one that a walk passes over. Build it once a folder.
 */
export function captureFinder(names: string[]): (name: string) => Capture {
  const images = groupImages(names);
  const withReferences = referenceFinder(images);
  const pairs = new Map(
    images.flatMap((files) => (files.length > 1 ? files.map((name) => [name, files] as const) : [])),
  );
  return (name) => {
    const files = pairs.get(name);
    if (!files) return withReferences([name]);
    const main = mainOf(files);
    // Naming a data file chooses it among those that may be the header's.
    const chosen = files.filter(
      (file) => file === main || file === name || (isMaskFile(file) && withoutExtension(file) === name),
    );
    return withReferences(name === main || isMaskFile(name) ? files : chosen);
  };
}
