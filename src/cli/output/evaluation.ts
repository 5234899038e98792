// What `evaluate` prints.
import type { Change, compareVerdicts, Evaluation, Rate } from '../../grading/evaluation.ts';
import { counted, grouped, percent, printable } from '../../shared/service/words.ts';

export interface EvaluationReport extends Evaluation {
  run: string;
  frames: number;
  scoreLimit: number;
  alsoTaught: string[];
  failed: { input: string; message: string }[];
  /** The same frames by an older model. */
  against?: Pick<Evaluation, 'falseRejects' | 'caught' | 'auroc'> &
    ReturnType<typeof compareVerdicts> & { model: string; run: string };
}

/** The first column stands at the left, and the others at the right. */
function aligned(rows: string[][]): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map(
    (row) => `  ${row.map((cell, column) => cell[column === 0 ? 'padEnd' : 'padStart'](widthOf(column))).join('  ')}`,
  );
}

export function rateLine(title: string, rate: Rate | undefined, noun: string): string[] {
  if (!rate) return [];
  const { share, count, of, interval } = rate;
  const range = `95% interval ${interval.map(percent).join(' to ')}`;
  return [`  ${title.padEnd(15)}${percent(share).padStart(6)}  ${grouped(count)} of ${counted(of, noun)}, ${range}`];
}

export const aurocLine = (auroc?: number) =>
  auroc === undefined ? [] : [`  ${'AUROC'.padEnd(15)}${auroc.toFixed(3).padStart(6)}`];

export const section = (title: string, lines: string[]) => (lines.length > 0 ? ['', title, ...lines] : []);

function limitLines({ limits }: Evaluation): string[] {
  const shown = (share?: number) => (share === undefined ? '' : percent(share));
  const rows = limits.map(({ limit, falseRejects, caught }) => [String(limit), shown(falseRejects), shown(caught)]);
  return rows.length > 0 ? aligned([['--score-limit', 'false rejects', 'caught'], ...rows]) : [];
}

function confusionLines({ confusion, accuracy }: NonNullable<Evaluation['classes']>): string[] {
  const marked = Object.keys(confusion).sort();
  const columns = [...new Set([...marked, ...Object.values(confusion).flatMap(Object.keys)])];
  const rows = marked.map((name) => {
    const row = new Map(Object.entries(confusion[name] ?? {}));
    return [name, ...columns.map((found) => grouped(row.get(found) ?? 0))];
  });
  return [
    `  ${percent(accuracy)} of the marked pixels have their class`,
    ...aligned([['marked \\ found', ...columns], ...rows]),
  ];
}

export const some = (names: string[], namedAtMost = 5) => [
  ...names.slice(0, namedAtMost).map((name) => `  ${name}`),
  ...(names.length > namedAtMost ? [`  and ${grouped(names.length - namedAtMost)} more`] : []),
];

const changesShown = 20;

function comparisonLines({ against }: EvaluationReport): string[] {
  if (!against) return [];
  const { mended, added, remaining } = against;
  const outcome = ({ verdict, score = 0 }: Change['before']) => `${verdict?.padEnd(7)}${score.toFixed(2).padStart(6)}`;
  const listed = (changes: Change[]) =>
    some(
      changes.map(
        ({ truth, before, after, input }) =>
          `${truth.padEnd(6)} was ${outcome(before)}, now ${outcome(after)}  ${input}`,
      ),
      changesShown,
    );
  return [
    ...section(`The old model, ${against.model}:`, [
      ...rateLine('False rejects', against.falseRejects, 'sound frame'),
      ...rateLine('Faults caught', against.caught, 'faulty frame'),
      ...aurocLine(against.auroc),
    ]),
    '',
    `The new model mends ${counted(mended.length, 'mistake')}, adds ${grouped(added.length)} and keeps ${grouped(remaining.length)}.`,
    ...section('Mended:', listed(mended)),
    ...section('Added:', listed(added)),
  ];
}

export function describeEvaluation(report: EvaluationReport): string {
  const { auroc, defects, classes, mistakes, partial, unfit, alsoTaught, failed } = report;
  const lines = [
    `Run ${report.run}: ${counted(report.frames, 'example')}`,
    ...section(`At the score limit of ${report.scoreLimit}:`, [
      ...rateLine('False rejects', report.falseRejects, 'sound frame'),
      ...rateLine('Faults caught', report.caught, 'faulty frame'),
      ...rateLine('Found empty', report.foundEmpty, 'empty frame'),
      ...aurocLine(auroc),
    ]),
    ...section('Other limits, by the score alone:', limitLines(report)),
    ...section(
      'Defects against their marks:',
      defects
        ? [
            ...rateLine('On the mark', defects.onMark, 'marked frame'),
            `  ${'Mean overlap'.padEnd(15)}${percent(defects.meanOverlap).padStart(6)}  intersection over union`,
          ]
        : [],
    ),
    ...section('Classes against their marks:', classes ? confusionLines(classes) : []),
    ...section(
      'The worst mistakes:',
      mistakes.map(
        ({ truth, verdict, score = 0, input }) =>
          `  ${truth.padEnd(6)} got ${verdict?.padEnd(6)} ${score.toFixed(2).padStart(6)}  ${input}`,
      ),
    ),
    ...comparisonLines(report),
    ...section(
      `The figures count as rejects ${counted(unfit.length, 'frame')} that the model found unfit to judge:`,
      some(unfit.map(({ input, cause }) => `${input}: ${cause}`)),
    ),
    ...section(
      `The figures leave out ${counted(partial.length, 'frame')} with only pieces that the frame's edge cuts:`,
      some(partial),
    ),
    ...section(
      `The figures are too good, since the model was also taught on ${counted(alsoTaught.length, 'picture')} of these:`,
      some(alsoTaught),
    ),
    ...section(
      `The figures leave out ${counted(failed.length, 'frame')} with no result:`,
      some(failed.map(({ message }) => message)),
    ),
  ];
  return lines.map(printable).join('\n');
}
