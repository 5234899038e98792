import { stringify } from 'csv-stringify/sync';
import type { Cell, Table } from './columns.ts';

export type TableFormat = 'csv' | 'jsonl';

const rowsPerWrite = 500;

function toCsv(rows: Cell[][]): string {
  return stringify(rows, {
    escape_formulas: true,
    // Some spreadsheets split at these too, which could start a new cell with a formula.
    quoted_match: /[;\t\r]/,
    cast: {
      boolean: (value) => String(value),
      // A tag such as -4.5 is a number, and stays one.
      string: (value) => (/^[-+]\d+(\.\d+)?$/.test(value) ? { value, escape_formulas: false } : value),
    },
  });
}

function toJsonLines(rows: Cell[][], columns: string[]): string {
  const keys = columns.map((column) => `${JSON.stringify(column)}:`);
  return rows.map((row) => `{${keys.map((key, at) => key + JSON.stringify(row[at] ?? null)).join()}}\n`).join('');
}

/** The table's text, piece by piece. */
export async function* tableText({ columns, rows }: Table, format: TableFormat): AsyncGenerator<string> {
  const toText = format === 'csv' ? toCsv : toJsonLines;
  if (format === 'csv') yield toCsv([columns]);
  let held: Cell[][] = [];
  for await (const batch of rows) {
    for (const row of batch) {
      if (held.push(row) < rowsPerWrite) continue;
      yield toText(held, columns);
      held = [];
    }
  }
  yield toText(held, columns);
}
