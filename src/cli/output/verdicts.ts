// A model's verdicts over many frames, as a run's summary and `runs status` print them.
import { hasVerdicts, rejectRate, type Totals } from '../../runs/reports/totals.ts';
import { grouped, percent, printable } from '../../shared/service/words.ts';

/** Such as `extra 120, juice 7`, the greatest first. */
const listOf = (values: Record<string, number>, show: (value: number) => string) =>
  Object.entries(values)
    .sort(([, a], [, b]) => b - a)
    .map(([name, value]) => `${printable(name)} ${show(value)}`)
    .join(', ');

export function verdictLines(totals: Totals): string[] {
  const { verdicts, objects, rejects, grades, classes } = totals;
  const lines = [
    hasVerdicts(totals) && `Frames:  ${listOf(verdicts, grouped)}`,
    objects > 0 && `Objects: ${grouped(objects)}, with ${grouped(rejects)} rejected (${percent(rejectRate(totals))})`,
    Object.keys(grades).length > 0 &&
      `Grades:  ${listOf(grades, (count) => `${grouped(count)} (${percent(count / objects)})`)}`,
    classes.frames > 0 && `Classes: ${listOf(classes.shares, (sum) => percent(sum / classes.frames))}`,
  ];
  return lines.filter((line) => line !== false);
}
