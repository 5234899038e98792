import type { Ending } from '../../producer/archive/produce.ts';
import { isOnlyFed, type Run } from '../../runs/record/run-file.ts';
import type { Counts } from '../../runs/record/run-index.ts';
import { commandFor } from '../../runs/reports/commands.ts';
import { frameKey } from '../../shared/contracts/frame.ts';
import { counted, grouped, printable, quoted, rate, timeSpan } from '../../shared/service/words.ts';
import type { Causes, Tally } from './tally.ts';
import { verdictLines } from './verdicts.ts';

const meanings = {
  accepted: 'segmented',
  discarded: 'segmented, but with a low peakS: this judges the segmentation, never what is pictured',
  failed: '',
  expired: "past the feed's deadline",
  superseded: 'changed before they were read; the newer versions are frames of their own',
  pending: 'still to do',
};

export function countLines(counts: Counts): string[] {
  const width = grouped(counts.listed).length;
  return Object.entries(meanings).flatMap(([status, meaning]) => {
    const count = counts[status as keyof Counts];
    return count > 0 ? [`  ${grouped(count).padStart(width)} ${status.padEnd(10)}  ${meaning}`.trimEnd()] : [];
  });
}

export function causeLines({ byCode }: Causes): string[] {
  const causes = [...byCode].sort(([, a], [, b]) => b.count - a.count);
  return causes.flatMap(([code, { count, examples }]) => [
    `${code}: ${counted(count, 'frame')}`,
    ...examples.map((message) => `  ${printable(message)}`),
    ...(count > examples.length ? [`  and ${grouped(count - examples.length)} more`] : []),
  ]);
}

export function passedOverLines({ passedOver }: Tally): string[] {
  const kinds = [...passedOver].map(([kind, count]) => `${kind} (${grouped(count)})`);
  return kinds.length > 0 ? [`Passed over: ${kinds.join(', ')}`] : [];
}

export function departureLines({ departures: { moved, cleared, kept } }: Tally): string[] {
  const lines = [
    moved > 0 && `Moved:   ${counted(moved, 'input')}, now counted only at the new place`,
    cleared > 0 && `Cleared: ${counted(cleared, 'failure')} of inputs that were taken out`,
    kept > 0 &&
      `Kept:    ${counted(kept, 'result')} of inputs that were taken out, still in the run's tables and totals`,
  ];
  return lines.filter((line) => line !== false);
}

/** The flags that send a pasted command to the same workers, without the password. */
export function queueFlags({ redis, queue }: { redis?: string; queue: string }): string {
  if (!redis) return '';
  const url = redis === process.env.SEGLINE_REDIS ? '' : ` --redis ${new URL(redis).password ? 'URL' : quoted(redis)}`;
  return queue === 'segline' ? url : `${url} --queue ${queue}`;
}

export const feedLines = ({ feeds }: Run) =>
  feeds.map(
    (folder) => `Feed:    ${printable(folder)} is followed only while its "segline feed" runs. Start that to go on.`,
  );

/** How a run goes on. `runs resume` starts no feed, and would send none of a feed's messages. */
export const resumeLines = (run: Run) => [
  ...(isOnlyFed(run) ? [] : [`Resume:  ${commandFor('runs resume', run)}`]),
  ...feedLines(run),
];

export function summarise(run: Run, tally: Tally, ending: Ending, flags: string): string {
  const { counts, doneNow, example, fullScales, totals } = tally;
  const seconds = (performance.now() - tally.startedAt) / 1000;
  const earlier = counts.listed - counts.pending - doneNow;
  const work = [
    doneNow > 0 && `${grouped(doneNow)} done in ${timeSpan(seconds)} (${rate(doneNow / seconds)})`,
    earlier > 0 && `${grouped(earlier)} done earlier`,
  ];
  const scales = [...fullScales].sort((a, b) => a - b).slice(0, 6);
  const frames =
    counts.listed === 0 && ending === 'finished' ? 'there was no frame to do' : counted(counts.listed, 'frame');
  return [
    [`Run ${run.name} ${ending === 'finished' && isOnlyFed(run) ? 'caught up' : ending}: ${frames}`, ...work]
      .filter(Boolean)
      .join(', '),
    ...countLines(counts),
    ...verdictLines(totals),
    tally.overlap?.notice,
    totals.salient > 0 && !run.recipe.attachments.model && `Salient regions in ${counted(totals.salient, 'frame')}`,
    ...passedOverLines(tally),
    ...departureLines(tally),
    scales.length > 1 &&
      `The frames differ in full scale (${scales.join(', ')}). If they are from one camera, give --full-scale.`,
    ...tally.unlistable.map((reason) => `A listing was cut short, and needs its own command again. ${reason}`),
    ...causeLines(tally.causes),
    `Results: ${run.store.addressOf(run.name)}`,
    example && `Look at: ${run.store.addressOf(frameKey(run.name, example, 'preview.jpg'))}`,
    counts.accepted + counts.discarded > 0 &&
      counts.listed > 1 &&
      `Table:   ${commandFor('export', run)}${totals.isTracked ? ' --rows items' : ''}`,
    counts.failed + counts.expired > 0 && `Retry:   ${commandFor('runs retry', run)}${flags}`,
    ['paused', 'interrupted'].includes(ending) && `Resume:  ${commandFor('runs resume', run)}${flags}`,
  ]
    .filter(Boolean)
    .join('\n');
}
