// Which of a file's pages make the image. Overviews, thumbnails and masks are no bands.
import { bandAxisOf } from '../axes.ts';
import { ImageError, truncated } from '../errors.ts';
import type { FileView } from '../image.ts';
import { alphaOf } from './colours.ts';
import { type Directory, readDirectories } from './directories.ts';
import { checkWhole, type Page, pageOf, sizeIn, unsupported } from './page.ts';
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

/** ImageJ may leave out all directories but the first, and counts its pages in the description. */
function checkPageCount(name: string, directories: Directory[]): void {
  const description = directories[0]?.text('ImageDescription') ?? '';
  const declared = description.startsWith('ImageJ=') ? Number(/^images=(\d+)/m.exec(description)?.[1]) : 0;
  if (declared > directories.length) {
    throw truncated(`${name} declares ${declared} pages, but has the tags of ${directories.length}`);
  }
}

/** Unless told otherwise, tifffile saves an array of (rows, columns, bands) as a page for each row. */
function checkAxes(name: string, pages: Contents['pages']): void {
  const [{ directory, width, height }] = pages;
  const description = directory.text('ImageDescription') ?? '';
  if (pages.length === 1 || !description.startsWith(`{"shape": [${pages.length}, ${height}, ${width}]`)) return;
  const axes = /"axes": "(\w+)"/.exec(description)?.[1];
  const isSlim = 2 * width <= Math.min(pages.length, height);
  // The shape of a small array says little, and that of a cube nothing.
  const isSideways =
    height > 32 && width > 16 && height !== width && bandAxisOf(pages.length, height, width) === 'last';
  if (axes ? axes.startsWith('Y') : isSlim || isSideways) {
    throw new ImageError(
      'unsupported',
      `${name} holds an array of (${pages.length}, ${height}, ${width}) whose pages seem to be rows, not bands. ` +
        "Give tifffile planarconfig='contig' if the bands come last, or 'separate' if they come first.",
    );
  }
}

export async function readContents(file: FileView): Promise<Contents> {
  const { name } = file;
  const { directories, littleEndian, bigTiff } = await readDirectories(file);
  const { chosen, pictures } = chooseDirectories(name, directories);
  const pages = chosen.map((directory) =>
    pageOf(name, directory, littleEndian, chosen.length > 1),
  ) as Contents['pages'];
  for (const directory of directories) checkWhole(file, directory);
  checkPageCount(name, directories);
  checkAxes(name, pages);
  const masks = directories.filter((directory) => isMask(directory) && !chosen.includes(directory));
  const mask = masks.find((directory) => sizeText(directory) === sizeText(pages[0].directory));
  return { bigTiff, pages, pictures, mask: mask && pageOf(name, mask, littleEndian) };
}
