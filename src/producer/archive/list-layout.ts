// Works out how a list is laid out, from its first lines: plain paths, or a table with any separator and perhaps a header.
import { parse } from 'csv-parse/sync';
import { isImageName } from '../../imaging/naming.ts';

export interface Layout {
  /** None for plain paths, which may then hold commas. */
  separator?: string;
  pathColumn: number;
  /** The header's cells, if there is one. */
  names: string[];
}

const separators = ['\t', ';', ',', '|'];
/** Headings of the column of paths, the likeliest first. */
const pathHeadings = [/path$/, /^inputs?$/, /^file(name)?s?$/, /^images?$/, /^(frame|capture|folder)s?$/, /^ur[il]$/];

export function cellsOf(line: string, separator?: string): string[] {
  const isQuoted = separator ? line.includes('"') : /^\s*".*"\s*$/s.test(line);
  const options = {
    delimiter: separator ?? '\0',
    relax_quotes: true,
    ltrim: separator !== '\t',
    record_delimiter: '\0\0',
  };
  const cells = isQuoted ? (parse(line, options)[0] ?? []) : separator ? line.split(separator) : [line];
  return cells.map((cell) => cell.trim());
}

/** Each way to cut a line into several cells, the most cells first, and last the line whole. */
export function readingsOf(line: string): { separator?: string; cells: string[] }[] {
  const readings = [...separators, undefined].flatMap((separator) => {
    try {
      const cells = cellsOf(line, separator);
      return cells.length > 1 || !separator ? [{ separator, cells }] : [];
    } catch {
      // Its quotes make no sense with this separator.
      return [];
    }
  });
  return readings.sort((a, b) => b.cells.length - a.cells.length);
}

/** The layout that a header gives, where this line is one that names the column of paths. */
export function layoutOfHeader(line: string): Layout | undefined {
  for (const heading of pathHeadings) {
    for (const { separator, cells } of readingsOf(line)) {
      const isHeading = (cell: string) =>
        /^[\w -]+$/.test(cell) && heading.test(cell.toLowerCase().replace(/[\s_-]/g, ''));
      const pathColumn = cells.findIndex(isHeading);
      if (pathColumn >= 0) return { separator, pathColumn, names: cells };
    }
  }
}

export const looksLikePath = (cell: string) => isImageName(cell) || /^(\.{0,2}\/\w|s3:\/\/|[a-z]:\\)/i.test(cell);

/** The layout that a row gives, where this line is one that holds a path. `above` is the line before it. */
export async function layoutOfRow(
  line: string,
  above: string | undefined,
  exists: (path: string) => Promise<boolean>,
): Promise<Layout | undefined> {
  const candidates = readingsOf(line).flatMap(({ separator, cells }) => {
    const first = cells.findIndex(Boolean);
    // A tag may well be a folder's name too, so a bare name counts only in the first column.
    return cells.flatMap((cell, pathColumn) =>
      looksLikePath(cell) || pathColumn === first ? [{ separator, pathColumn, cell }] : [],
    );
  });
  const likely = candidates.filter(({ cell }) => looksLikePath(cell));
  let found = likely[0];
  for (const candidate of new Set([...likely, ...candidates])) {
    if (!(await exists(candidate.cell))) continue;
    found = candidate;
    break;
  }
  if (!found) return undefined;
  const { separator, pathColumn } = found;
  const names = readingsOf(above ?? '').find((reading) => reading.separator === separator)?.cells ?? [];
  return { separator, pathColumn, names: names.filter(Boolean).length > 1 ? names : [] };
}
