// How `--bands` and `--crop` are written. Imports nothing, so that the settings can check them.

/** In pixels from the top left corner. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Both ends count. They are band numbers from 1, or nanometres. */
export interface BandRange {
  from: number;
  to: number;
  inNanometres: boolean;
}

/** The colours of a raw frame's top left 2 × 2 pixels, row by row. */
export const bayerPatterns = ['RGGB', 'BGGR', 'GRBG', 'GBRG'] as const;
export type BayerPattern = (typeof bayerPatterns)[number];

export const largestBin = 64;

export const bandsForm = 'expected band numbers from 1 or wavelengths, such as 1-20,35 or 450-700nm,850nm';
export const cropForm = 'expected x,y,width,height in whole pixels, such as 100,0,640,480';

function parseRange(written: string): BandRange | undefined {
  const match = /^(\d+(?:\.\d+)?) ?(nm)?(?: ?[-–] ?(\d+(?:\.\d+)?) ?(nm)?)?$/i.exec(written.trim());
  if (!match) return undefined;
  const [from, to] = [Number(match[1]), Number(match[3] ?? match[1])];
  const inNanometres = Boolean(match[2] ?? match[4]);
  const isWhole = Number.isInteger(from) && Number.isInteger(to);
  return from > 0 && from <= to && (inNanometres || isWhole) ? { from, to, inNanometres } : undefined;
}

/** Nothing where the text is not of `bandsForm`. */
export function parseBands(written: string): BandRange[] | undefined {
  const ranges = written.split(',').map(parseRange);
  return ranges.every((range) => range !== undefined) ? ranges : undefined;
}

export const formatRange = ({ from, to, inNanometres }: BandRange) =>
  `${from}${to > from ? `-${to}` : ''}${inNanometres ? 'nm' : ''}`;

/** Rising band numbers as `--bands` takes them: 1-3,7. */
export function formatBands(numbers: number[]): string {
  const has = new Set(numbers);
  const ends = numbers.filter((number) => !has.has(number + 1));
  const starts = numbers.filter((number) => !has.has(number - 1));
  return starts.map((from, index) => formatRange({ from, to: ends[index] as number, inNanometres: false })).join();
}

/** Nothing where the text is not of `cropForm`. */
export function parseCrop(written: string): Box | undefined {
  if (!/^\d{1,9}( ?, ?\d{1,9}){3}$/.test(written.trim())) return undefined;
  const [x, y, width, height] = written.split(',').map(Number) as [number, number, number, number];
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}
