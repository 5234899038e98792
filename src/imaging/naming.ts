// Which files of a folder make up captures, judged by their names alone. Imports nothing, so that producers stay light.

/** One frame's files, by their names within the folder. */
export interface Capture {
  /** In the order that `decodeImage` takes them. The first names the frame: an image, an ENVI header, a stack's first band. */
  files: string[];
  /** The files of its own white reference. */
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

const words = (text: string) => text.split(' ');
const formatOfExtension = new Map(
  Object.entries({
    png: 'png',
    jpeg: 'jpg jpeg jpe jfif',
    webp: 'webp',
    tiff: 'tif tiff btf tf8 gtif gtiff',
    bmp: 'bmp dib',
    pnm: 'pnm pbm pgm ppm',
    npy: 'npy',
    envi: 'hdr',
  }).flatMap(([format, extensions]) => words(extensions).map((extension) => [extension, format])),
);
const cubeFormats = new Set(words('envi tiff npy'));
const dataExtensions = new Set(words('raw img dat bil bsq bip bin cube envi hyspex'));
const sidecarExtensions = new Set(
  words('xml log txt json csv ini yaml yml xmp tfw pgw jgw wld prj aux ovr msk sta enp'),
);
const unsupportedExtensions = new Set(
  words('gif heic heif avif jp2 jxl exr dng cr2 cr3 nef arw psd dcm fits mat h5 npz'),
);
const systemName = /^(thumbs\.db|desktop\.ini|__macosx|@eadir|\$recycle\.bin|system volume information|lost\+found)$/i;
const resultName =
  /^((labels|edges|colours|means|start)\.(png|tif)|(result|failure|tree)\.json|preview\.jpg|curve\.svg|linkage\.npy)$/;
// Specim writes WHITEREF_<id>, and Headwall one whiteReference for the folder.
const referenceFirst = /^(?<shade>whitedark|white|dark)[-_ ]?ref(?:erence)?(?:[-_ ](?<owner>.+))?$/i;
const referenceLast = /^(?<owner>.+)[-_ ](?<shade>white|dark)[-_ ]?ref(?:erence)?$/i;

/** The ending of the simulator's true masks. */
export const truthSuffix = '.truth.png';

const extensionOf = (name: string) => /\.([^./\\]+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
const withoutExtension = (name: string) => name.replace(/\.[^./\\]+$/, '');
const formatOf = (name: string) => formatOfExtension.get(extensionOf(name));
const mainOf = (files: string[]) => files[0] as string;

export const isImageName = (name: string) => formatOf(name) !== undefined || isEnviData(name);
export const isEnviHeader = (name: string) => extensionOf(name) === 'hdr';
export const isEnviData = (name: string) => dataExtensions.has(extensionOf(name));
/** Whether a file is a whole image, so that its folder need not be listed. */
export const standsAlone = (name: string) => formatOf(name) !== undefined && !isEnviHeader(name);

/** A walk takes no such file and enters no such folder. */
export const isHidden = (name: string) => name.startsWith('.') || systemName.test(name);

type Some<Item> = [Item, ...Item[]];

/** A capture's files by image: each stands alone, but an ENVI header is followed by whatever may be its data. */
export function groupByImage<File extends { name: string }>(files: File[]): Some<Some<File>> {
  const images: Some<File>[] = [];
  for (const file of files) {
    const last = images.at(-1);
    if (last && isEnviHeader(last[0].name) && !isEnviHeader(file.name)) last.push(file);
    else images.push([file]);
  }
  return images as Some<Some<File>>;
}

/** `a` for each of `a.png`, `a.hdr` and `a.bil.hdr`. */
function stemOf(name: string): string {
  const stem = withoutExtension(name);
  return isEnviHeader(name) && isEnviData(stem) ? withoutExtension(stem) : stem;
}

function referenceIn(name: string): { shade: string; owner: string } | undefined {
  const stem = stemOf(name);
  const groups = (referenceFirst.exec(stem) ?? referenceLast.exec(stem))?.groups;
  return groups && { shade: (groups.shade as string).toLowerCase(), owner: groups.owner ?? '' };
}

/** What the names of one capture's files have in common, its own references too. Empty for a whole folder's reference. */
export function familyOf(name: string): string {
  let stem = name;
  while (isImageName(stem)) stem = withoutExtension(stem);
  return referenceIn(`${stem}.hdr`)?.owner ?? stem;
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

/** Each image's files: one, or an ENVI header and whatever may be its data. A header alone stays, to fail by name. */
function groupImages(names: string[]): string[][] {
  const headers = new Map(names.filter(isEnviHeader).map((name) => [withoutExtension(name), [name]]));
  if (headers.size === 0) return names.filter(formatOf).map((name) => [name]);
  const describesAnother = new Set<string>();
  for (const name of names) {
    if (isEnviHeader(name)) continue;
    const stem = withoutExtension(name);
    if (formatOf(name)) describesAnother.add(name).add(stem);
    else if (headers.get(name)?.push(name)) describesAnother.add(stem);
    else if (isEnviData(name)) headers.get(stem)?.push(name);
  }
  return names.filter(formatOf).flatMap((name) => {
    const stem = withoutExtension(name);
    const files = isEnviHeader(name) ? (headers.get(stem) as string[]) : [name];
    const isSidecar = isEnviHeader(name) && (files[0] !== name || (files.length === 1 && describesAnother.has(stem)));
    return isSidecar ? [] : [files];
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
    for (const shade of ['white', 'dark'] as const) {
      const kind = `${shade}/${formatOf(main)}/`;
      const reference = references.get(kind + stemOf(main)) ?? references.get(kind);
      if (reference) capture[shade] = reference;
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
  const extension = extensionOf(name);
  if (isEnviHeader(name) || sidecarExtensions.has(extension)) return 'sidecars';
  if (isEnviData(name)) return 'data files without a header';
  return unsupportedExtensions.has(extension) ? 'images of unsupported formats' : 'other files';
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
    return withReferences(isEnviHeader(name) ? files : [mainOf(files), name]);
  };
}
