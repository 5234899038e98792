// One row for each lot, model, hour or day.
import { UsageError } from '../../shared/contracts/errors.ts';
import { defectMeasures, objectSizes } from '../../shared/contracts/result.ts';
import { readSwitches } from '../../shared/contracts/switches.ts';
import { printable } from '../../shared/service/words.ts';
import { readItems } from '../items/read-items.ts';
import type { RecordScan } from '../record/record-scan.ts';
import {
  type Column,
  cellsOf,
  columnsIf,
  fieldColumns,
  namedColumns,
  namesOf,
  prefixed,
  type Table,
} from './columns.ts';
import { pendingNotes } from './frame-table.ts';
import type { Survey } from './survey.ts';
import { GroupedTotals, modelsOf, rejectRate, type Totals, tagNamedBy } from './totals.ts';

/** Without the noise that adding and dividing leave in the last digits. */
const tidy = (value?: number) => (Number.isFinite(value) ? Number(value?.toPrecision(12)) : undefined);

function objectColumns({ grades, hasMillimetres }: Survey, isTracked?: boolean): Column<Totals>[] {
  const isMeasured = (name: string) => hasMillimetres || !name.includes('Mm');
  const meanOf = (name: (typeof objectSizes)[number]): Column<Totals> => [
    prefixed('mean', name),
    ({ sums, whole }) => tidy((sums[name] ?? Number.NaN) / whole),
  ];
  return [
    ['passFrames', ({ verdicts }) => verdicts.pass],
    ['rejectFrames', ({ verdicts }) => verdicts.reject],
    ['emptyFrames', ({ verdicts }) => verdicts.empty],
    [isTracked ? 'items' : 'objects', ({ objects }) => objects],
    ['rejects', ({ rejects }) => rejects],
    ['rejectRate', (totals) => tidy(rejectRate(totals))],
    ...namedColumns('grade', grades, (totals: Totals) => totals.grades, 0),
    [isTracked ? 'wholeItems' : 'wholeObjects', ({ whole }) => whole],
    ...objectSizes.filter(isMeasured).map(meanOf),
    ...defectMeasures.filter(isMeasured).map((name): Column<Totals> => [name, ({ sums }) => tidy(sums[name] ?? 0)]),
  ];
}

export async function totalsTable(scan: RecordScan, survey: Survey, by: string): Promise<Table> {
  const { run } = scan;
  const isTracked = run.recipe.track;
  const grouped = new GroupedTotals(by, { isTracked, modelOf: modelsOf(run, await readSwitches(run)) });
  for await (const batch of scan.batches()) for (const entry of batch) grouped.add(entry);
  if (isTracked) for await (const items of readItems(run, scan.period)) for (const item of items) grouped.addItem(item);
  const groups = grouped.sorted();
  const tag = tagNamedBy(by);
  if (tag !== undefined && groups.length > 0 && !survey.tags.has(tag)) {
    const choices = [...survey.tags, 'hour', 'day', 'model'].map(printable).join(', ');
    throw new UsageError(`None of these frames has the tag ${JSON.stringify(tag)}. Give --by one of: ${choices}.`);
  }

  const shareOf = (name: string): Column<Totals> => [
    `share_${name}`,
    ({ classes }) => tidy((classes.shares[name] ?? 0) / classes.frames),
  ];
  const columns: Column<Totals>[] = [
    ['frames', ({ counts }) => counts.listed],
    ...columnsIf(survey.hasVerdicts, objectColumns(survey, isTracked)),
    ...survey.classes.map(shareOf),
    ['salientFrames', ({ salient }) => salient],
    ...fieldColumns(['failed', 'expired', 'superseded', 'pending'], ({ counts }: Totals) => counts),
    ...columnsIf<Totals>(survey.hasVerdicts, [
      ['partialFrames', ({ verdicts }) => verdicts.partial],
      ['unfitFrames', ({ unfit }) => unfit],
    ]),
  ];
  return {
    columns: [tag === undefined ? by : `tag_${tag}`, ...namesOf(columns)],
    rows: [groups.map(([key, totals]) => [key || undefined, ...cellsOf(columns, totals)])],
    notes: pendingNotes(groups.reduce((sum, [, { counts }]) => sum + counts.pending, 0)),
  };
}
