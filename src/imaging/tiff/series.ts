// What ImageJ, OME and tifffile say of a file's pages in its description: how many there are, and along which axes.
import { bandAxisOf } from '../axes.ts';
import { ImageError } from '../errors.ts';
import type { Page } from './page.ts';

/** The axes that the pages run along, each with its length. `C` is for channels, `T` for time and `Z` for depth. */
type Axes = [name: string, length: number][];

const descriptionOf = ({ directory }: Page) => directory.text('ImageDescription') ?? '';
const numberIn = (text: string, pattern: string) => Number(new RegExp(pattern, 'm').exec(text)?.[1] ?? 1);
const shapeIn = (description: string) => /^\{"shape": \[([\d, ]+)\]/.exec(description)?.[1]?.split(',').map(Number);
const axisNamesIn = (description: string) => /"axes": "(\w+)"/.exec(description)?.[1];

/** tifffile's shape ends with the axes of one page. */
function leadingAxes(shape: number[], names: string, { width, height, bands }: Page): Axes {
  let count = shape.length;
  for (let samples = 1; count > 0 && samples < width * height * bands; ) samples *= shape[--count] as number;
  return shape.slice(0, count).map((length, axis) => [names[axis] ?? '', length]);
}

function axesOf(page: Page): Axes {
  const description = descriptionOf(page);
  if (description.startsWith('ImageJ=')) {
    const [channels = 1, slices = 1, frames = 1] = ['channels', 'slices', 'frames'].map((key) =>
      numberIn(description, `^${key}=(\\d+)`),
    );
    // ImageJ calls the pages of any plain stack its slices, so they are a depth only beside channels.
    return [
      ['C', channels],
      [channels > 1 ? 'Z' : 'C', slices],
      ['T', frames],
    ];
  }
  if (/<(\w+:)?OME\b/.test(description)) {
    const sizes: Axes = ['C', 'Z', 'T'].map((name) => [name, numberIn(description, `\\bSize${name}=["'](\\d+)`)]);
    return [...sizes, ['R', description.match(/<(\w+:)?Pixels\b/g)?.length ?? 1]];
  }
  return leadingAxes(shapeIn(description) ?? [], axisNamesIn(description) ?? '', page);
}

/** ImageJ and tifffile may give only the first page a directory. The others' samples then follow its own. */
export function declaredPages(page: Page): number {
  const description = descriptionOf(page);
  if (description.startsWith('ImageJ=')) return numberIn(description, '^images=(\\d+)');
  return description.includes('"truncated": true') ? axesOf(page).reduce((count, [, length]) => count * length, 1) : 1;
}

const axisWords: Record<string, string> = {
  T: 'a time axis (T)',
  Z: 'a depth axis (Z)',
  R: 'a series of separate images',
};

/** Only channels are bands. `count` is how many pages of this size the file holds. */
export function checkSeries(page: Page, count: number): void {
  const axes = axesOf(page).filter(([, length]) => length > 1);
  // OME describes a whole set of files in each, and this one may hold a single moment.
  if (count === 1 || axes.some(([name, length]) => name === 'C' && length === count * page.bands)) return;
  const [name, length] = axes.find(([axis]) => axisWords[axis]) ?? [];
  if (!name && axes.length <= 1) return;
  const finding = name
    ? `${axisWords[name]} of ${length} steps`
    : `pages along ${axes.length} axes (${axes.map(([, size]) => size).join(' × ')})`;
  throw new ImageError(
    'unsupported',
    `${page.name} has ${finding}, but a frame's pages must be its bands. Save each step as a file, or name the axis as channels (C).`,
  );
}

/** Unless told otherwise, tifffile saves an array of (rows, columns, bands) as a page for each row. */
export function checkPagesAreNotRows(page: Page, count: number): void {
  const { name, width, height } = page;
  const description = descriptionOf(page);
  if (count === 1 || shapeIn(description)?.join() !== [count, height, width].join()) return;
  const axes = axisNamesIn(description);
  const isSlim = 2 * width <= Math.min(count, height);
  // The shape of a small array says little, and that of a cube nothing.
  const isSideways = height > 32 && width > 16 && height !== width && bandAxisOf(count, height, width) === 'last';
  if (axes ? axes.startsWith('Y') : isSlim || isSideways) {
    throw new ImageError(
      'unsupported',
      `${name} holds an array of (${count}, ${height}, ${width}) whose pages seem to be rows, not bands. ` +
        "Give tifffile planarconfig='contig' if the bands come last, or 'separate' if they come first.",
    );
  }
}
