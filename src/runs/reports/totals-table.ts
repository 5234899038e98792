// One row for each lot, hour or day.
import { UsageError } from '../../shared/contracts/errors.ts';
import { defectMeasures, objectSizes } from '../../shared/contracts/result.ts';
import { printable } from '../../shared/service/words.ts';
import type { RecordScan } from '../record/record-scan.ts';
import { type Column, cellsOf, columnsIf, fieldColumns, namedColumns, namesOf, type Table } from './columns.ts';
import { pendingNotes } from './frame-table.ts';
import type { Survey } from './survey.ts';
import { GroupedTotals, rejectRate, type Totals, tagNamedBy } from './totals.ts';

/** Without the noise that adding and dividing leave in the last digits. */
const tidy = (value?: number) => (Number.isFinite(value) ? Number(value?.toPrecision(12)) : undefined);

function objectColumns({ grades, hasMillimetres }: Survey): Column<Totals>[] {
  const isMeasured = (name: string) => hasMillimetres || !name.includes('Mm');
  const meanOf = (name: (typeof objectSizes)[number]): Column<Totals> => [
    `mean${name.replace(/^./, (letter) => letter.toUpperCase())}`,
    ({ sums, whole }) => tidy((sums[name] ?? Number.NaN) / whole),
  ];
  return [
    ['passFrames', ({ verdicts }) => verdicts.pass],
    ['rejectFrames', ({ verdicts }) => verdicts.reject],
    ['emptyFrames', ({ verdicts }) => verdicts.empty],
    ...fieldColumns(['objects', 'rejects'], (totals: Totals) => totals),
    ['rejectRate', (totals) => tidy(rejectRate(totals))],
    ...namedColumns('grade', grades, (totals: Totals) => totals.grades, 0),
    ['wholeObjects', ({ whole }) => whole],
    ...objectSizes.filter(isMeasured).map(meanOf),
    ...defectMeasures.filter(isMeasured).map((name): Column<Totals> => [name, ({ sums }) => tidy(sums[name] ?? 0)]),
  ];
}

export async function totalsTable(scan: RecordScan, survey: Survey, by: string): Promise<Table> {
  const grouped = new GroupedTotals(by);
  for await (const batch of scan.batches()) for (const entry of batch) grouped.add(entry);
  const groups = grouped.sorted();
  const tag = tagNamedBy(by);
  if (tag !== undefined && groups.length > 0 && !survey.tags.has(tag)) {
    const choices = [...survey.tags, 'hour', 'day'].map(printable).join(', ');
    throw new UsageError(`None of these frames has the tag ${JSON.stringify(tag)}. Give --by one of: ${choices}.`);
  }

  const shareOf = (name: string): Column<Totals> => [
    `share_${name}`,
    ({ classes }) => tidy((classes.shares[name] ?? 0) / classes.frames),
  ];
  const columns: Column<Totals>[] = [
    ['frames', ({ counts }) => counts.listed],
    ...columnsIf(survey.hasVerdicts, objectColumns(survey)),
    ...survey.classes.map(shareOf),
    ['salientFrames', ({ salient }) => salient],
    ...fieldColumns(['failed', 'expired', 'superseded', 'pending'], ({ counts }: Totals) => counts),
  ];
  return {
    columns: [tag === undefined ? by : `tag_${tag}`, ...namesOf(columns)],
    rows: [groups.map(([key, totals]) => [key || undefined, ...cellsOf(columns, totals)])],
    notes: pendingNotes(groups.reduce((sum, [, { counts }]) => sum + counts.pending, 0)),
  };
}
