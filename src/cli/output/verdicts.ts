// A model's verdicts over many frames, as a run's summary and `runs status` print them.
import { readItems } from '../../runs/items/read-items.ts';
import type { Period } from '../../runs/record/record-scan.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { addItem, hasVerdicts, rejectRate, type Totals } from '../../runs/reports/totals.ts';
import { counted, grouped, percent, printable } from '../../shared/service/words.ts';
import type { Item } from '../../tracking/types.ts';

/** Such as `extra 120, juice 7`, the greatest first. */
const listOf = (values: Record<string, number>, show: (value: number) => string) =>
  Object.entries(values)
    .sort(([, a], [, b]) => b - a)
    .map(([name, value]) => `${printable(name)} ${show(value)}`)
    .join(', ');

/** It does nothing without `--track`. */
export async function addItemsOf(
  run: Run,
  totals: Totals,
  period?: Period,
  onItem?: (item: Item) => void,
): Promise<void> {
  if (!totals.isTracked) return;
  for await (const items of readItems(run, period)) {
    for (const item of items) {
      addItem(totals, item);
      onItem?.(item);
    }
  }
}

export function verdictLines(totals: Totals): string[] {
  const { verdicts, unfit, objects, rejects, grades, classes } = totals;
  const { partial, ...others } = verdicts;
  const heading = totals.isTracked ? 'Items:  ' : 'Objects:';
  const lines = [
    hasVerdicts(totals) && `Frames:  ${listOf(partial > 0 ? verdicts : others, grouped)}`,
    unfit > 0 && `Camera:  ${counted(unfit, 'rejected frame')} could not be judged. The table's cameraCause says why.`,
    objects > 0 && `${heading} ${grouped(objects)}, with ${grouped(rejects)} rejected (${percent(rejectRate(totals))})`,
    Object.keys(grades).length > 0 &&
      `Grades:  ${listOf(grades, (count) => `${grouped(count)} (${percent(count / objects)})`)}`,
    classes.frames > 0 && `Classes: ${listOf(classes.shares, (sum) => percent(sum / classes.frames))}`,
  ];
  return lines.filter((line) => line !== false);
}
