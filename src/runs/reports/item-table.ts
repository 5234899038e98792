// One row for each item of a run with `--track`, from the record alone.
import { UsageError } from '../../shared/contracts/errors.ts';
import type { Item } from '../../tracking/types.ts';
import { readItems } from '../items/read-items.ts';
import type { RecordScan } from '../record/record-scan.ts';
import { type Column, cellsOf, columnsIf, fieldColumns, namedColumns, namesOf, type Table } from './columns.ts';
import { pendingNotes } from './frame-table.ts';
import { findingColumns } from './part-tables.ts';
import type { Survey } from './survey.ts';

const pointColumns = (name: 'centroid' | 'velocity' | 'velocityPerSecond'): Column<Item>[] => [
  [`${name}X`, ({ position }) => position[name]?.x],
  [`${name}Y`, ({ position }) => position[name]?.y],
];

export async function itemTable(scan: RecordScan, survey: Survey): Promise<Table> {
  const { run } = scan;
  if (!run.recipe.track) throw new UsageError(`The run ${run.name} was made without --track. Try --rows objects.`);
  const itself = (item: Item) => item;
  const columns: Column<Item>[] = [
    ['item', ({ item }) => item],
    ...namedColumns('tag', survey.tags, ({ position }: Item) => position.tags),
    ['time', ({ position }) => position.time],
    ...fieldColumns(['model', 'verdict'], itself),
    ...findingColumns<Item>(survey, ['seenWhole', ({ seenWhole }) => seenWhole]),
    ...fieldColumns(['views', 'worstFrame'], itself),
    ['lastFrame', ({ position }) => position.frame],
    ...pointColumns('centroid'),
    ...pointColumns('velocity'),
    ...columnsIf(run.feeds.length > 0, pointColumns('velocityPerSecond')),
    ['frames', ({ frames }) => frames.join(' ')],
  ];
  async function* rows() {
    for await (const items of readItems(run, scan.period)) yield items.map((item) => cellsOf(columns, item));
  }
  let pending = 0;
  for await (const batch of scan.batches()) pending += batch.filter(({ outcome }) => !outcome).length;
  return { columns: namesOf(columns), rows: rows(), notes: pendingNotes(pending) };
}
