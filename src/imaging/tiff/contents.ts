// Which of a file's pages make the image. Overviews, thumbnails and masks are no bands.
import { ImageError, truncated } from '../errors.ts';
import type { FileView } from '../image.ts';
import { checkShape } from '../limits.ts';
import { alphaOf } from './colours.ts';
import { uncompressed } from './compressions.ts';
import { type Directory, readDirectories } from './directories.ts';
import { checkWhole, type Page, pageOf, sizeIn, unsupported } from './page.ts';
import { checkPagesAreNotRows, checkSeries, declaredPages } from './series.ts';
import { photometrics } from './tags.ts';

export interface Contents {
  bigTiff: boolean;
  /** One, or one for each band. */
  pages: [Page, ...Page[]];
  /** Its pixels are 0 where the image's are invalid. */
  mask?: Page;
  /** Pictures of the same size and of several bands each, of which only the first is read. */
  pictures: number;
}

const subfileBits = (directory: Directory) => directory.number('NewSubfileType') ?? 0;
const isReduced = (directory: Directory) => subfileBits(directory) & 1 || directory.number('SubfileType') === 2;
const isMask = (directory: Directory) =>
  subfileBits(directory) & 4 || directory.number('PhotometricInterpretation') === photometrics.mask;

const areaOf = (directory: Directory) => sizeIn(directory).width * sizeIn(directory).height;
const sizeText = (directory: Directory) => `${sizeIn(directory).width} × ${sizeIn(directory).height}`;
const isOneBand = (directory: Directory) => sizeIn(directory).bands === (alphaOf(directory) === undefined ? 1 : 2);

function chooseDirectories(name: string, directories: Directory[]): { chosen: Directory[]; pictures: number } {
  const first = directories[0] as Directory;
  const full = directories.filter((directory) => !isReduced(directory) && !isMask(directory));
  if (first.number('DNGVersion') !== undefined || (full.length === 0 && first.number('SubIFDs') !== undefined)) {
    throw unsupported(name, "is a camera's raw file");
  }
  const largest = full.reduce((a, b) => (areaOf(b) > areaOf(a) ? b : a), full[0] ?? first);
  const sameSize = full.filter((directory) => sizeText(directory) === sizeText(largest));
  const bands = sameSize.filter(isOneBand);
  // Many writers do not mark a thumbnail, so its size has to tell.
  const misfit = full.find(
    (page) => isOneBand(page) && sizeText(page) !== sizeText(largest) && 2 * areaOf(page) > areaOf(largest),
  );
  if (misfit && bands.length > 0) {
    throw new ImageError(
      'unsupported',
      `${name} has pages of ${sizeText(largest)} and of ${sizeText(misfit)}, but bands must be of one size.`,
    );
  }
  // A colour page beside the bands is their preview.
  if (bands.length > 1) return { chosen: bands, pictures: 1 };
  return { chosen: [largest], pictures: sameSize.length };
}

/** The pages of a file that has a directory for only the first of `count`. */
function pagesBehind(file: FileView, first: Page, count: number): Contents['pages'] {
  checkShape(file.name, { ...first, bands: count }, first.type);
  const pageBytes = first.height * first.rowBytes;
  const start = first.offsets[0] as number;
  // Such a stack has its directory first. One that follows the samples is of a file that is being written page by page.
  const isStack = first.compression === uncompressed && !first.tiled && first.directory.offset < start;
  if (!isStack || start + count * pageBytes > file.size) {
    throw truncated(`${file.name} declares ${count} pages, but does not hold them all`);
  }
  const pageAt = (_: unknown, index: number) => ({
    ...first,
    isBand: true,
    offsets: first.offsets.map((offset) => offset + index * pageBytes),
  });
  return Array.from({ length: count }, pageAt) as Contents['pages'];
}

export async function readContents(file: FileView): Promise<Contents> {
  const { name } = file;
  const { directories, littleEndian, bigTiff } = await readDirectories(file);
  let { chosen, pictures } = chooseDirectories(name, directories);
  let pages = chosen.map((directory) => pageOf(name, directory, littleEndian, chosen.length > 1)) as Contents['pages'];
  for (const directory of directories) checkWhole(file, directory);
  const [first] = pages;
  const declared = declaredPages(first);
  if (declared > directories.length) {
    if (directories.length > 1)
      throw truncated(`${name} declares ${declared} pages, but has the tags of ${directories.length}`);
    const stack = pagesBehind(file, first, declared);
    if (first.bands === 1) pages = stack;
    else pictures = declared;
  }
  checkPagesAreNotRows(first, pages.length);
  checkSeries(first, pages.length * pictures);
  const masks = directories.filter((directory) => isMask(directory) && !chosen.includes(directory));
  const mask = masks.find((directory) => sizeText(directory) === sizeText(pages[0].directory));
  return { bigTiff, pages, pictures, mask: mask && pageOf(name, mask, littleEndian) };
}
