/** Prints rows as a Markdown table, with the first row's keys as its header. */
export function printTable(title: string, rows: Record<string, string | number>[]): void {
  const header = Object.keys(rows[0] ?? {});
  const show = (cell: string | number) =>
    typeof cell === 'number' && !Number.isInteger(cell) ? String(Number(cell.toPrecision(3))) : String(cell);
  const lines = [header, ...rows.map((row) => header.map((key) => show(row[key] ?? '')))];
  const widths = header.map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  console.log(`## ${title}\n`);
  for (const line of lines) console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
  console.log();
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values: number[]) => quantile(values, 0.5);

export async function secondsOf(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}
