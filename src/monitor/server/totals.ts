// A run's totals for each value of a tag, in any order and a page at a time.
import { type Grouping, totalsBy } from '../../runs/reports/totals.ts';
import { type TotalsPage, type TotalsRow, totalsPageSize } from './api.ts';
import type { WatchedRun } from './watched-run.ts';

export function totalsOf(index: WatchedRun, by: string, { modelOf }: Grouping, gradeNames: string[] = []): TotalsRow[] {
  const items = index.isTracked ? [...index.items.values()].flatMap(({ item }) => item ?? []) : undefined;
  return totalsBy(index.entries.values(), by, { items, modelOf }).map(
    ([value, { counts, objects, rejects, grades }]) => {
      const frames = { frames: counts.listed, pending: counts.pending, failed: counts.failed };
      return { value, ...frames, objects, rejects, grades: gradeNames.map((name) => grades[name] ?? 0) };
    },
  );
}

/** A column is a count's name, or a grade's place. Rejects and grades go by their shares, as they are shown. */
function figureOf(row: TotalsRow, column: string): number {
  if (column === 'frames' || column === 'pending' || column === 'failed' || column === 'objects') return row[column];
  const count = column === 'rejects' ? row.rejects : row.grades[Number(column)];
  return count !== undefined && row.objects > 0 ? count / row.objects : Number.NaN;
}

/** `sort` is a column, after `-` for the greatest first. Rows that lack its figure come last. */
function sorted(rows: TotalsRow[], sort: string): TotalsRow[] {
  const [sign, column] = sort.startsWith('-') ? [-1, sort.slice(1)] : [1, sort];
  if (column === 'value') return sign < 0 ? rows.toReversed() : rows;
  const keyOf = (row: TotalsRow) =>
    Number.isNaN(figureOf(row, column)) ? Number.MAX_VALUE : sign * figureOf(row, column);
  return rows.toSorted((a, b) => keyOf(a) - keyOf(b));
}

/** A page that is past either end gives the nearest. */
export const pageWithin = (wanted: number, count: number, size: number) =>
  Math.max(1, Math.min(Math.floor(wanted) || 1, Math.ceil(count / size)));

export function totalsPage(rows: TotalsRow[], { by = '', sort = 'value', part }: Record<string, string>): TotalsPage {
  const page = pageWithin(Number(part), rows.length, totalsPageSize);
  const shown = sorted(rows, sort).slice((page - 1) * totalsPageSize, page * totalsPageSize);
  return { by, rows: shown, count: rows.length, page };
}
