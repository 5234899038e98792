// What `runs list` and `runs status` print.

import { absenceOf, listRuns, type Run } from '../../runs/record/run-file.ts';
import { type RunIndex, readRun } from '../../runs/record/run-index.ts';
import { commandFor } from '../../runs/reports/commands.ts';
import { paceOf, timingOf } from '../../runs/reports/pace.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import { counted, grouped, printable, rate, timeSpan } from '../../shared/service/words.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { causeLines, countLines, resumeLines } from './summary.ts';
import { Causes } from './tally.ts';

/** The store cannot tell whether a producer is alive, only whether anything is left. A feed's run has no end. */
function stateOf(index: RunIndex): string {
  if (index.run.state !== 'active') return index.run.state;
  if (index.unfinishedListings().length > 0) return 'unfinished';
  const isFed = index.run.feeds.length > 0;
  for (const { outcome, listing } of index.entries.values()) if (!outcome && (listing || !isFed)) return 'unfinished';
  return isFed ? 'open' : 'finished';
}

export async function printRuns(store: Store, json: boolean): Promise<void> {
  const rows = [['RUN', 'STATE', 'STARTED', 'LISTED', 'PENDING', 'FAILED']];
  for (const run of await listRuns(store)) {
    const index = await readRun(run);
    const { name, createdAt, recipe } = run;
    const { listed, pending, failed } = index.counts;
    if (json) console.log(JSON.stringify({ name, state: stateOf(index), createdAt, ...index.counts, recipe }));
    const started = `${createdAt.slice(0, 16).replace('T', ' ')} UTC`;
    rows.push([name, stateOf(index), started, ...[listed, pending, failed].map(grouped)]);
  }
  if (json) return;
  if (rows.length === 1) return console.log((await absenceOf(store)) ?? `${store.address} holds no runs.`);
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows) {
    console.log(row.map((cell, column) => cell[column < 3 ? 'padEnd' : 'padStart'](widthOf(column))).join('  '));
  }
}

export function paceLine({ run, entries, counts }: RunIndex, now = Date.now()): string | undefined {
  const pace = paceOf(Array.from(entries.values(), timingOf), now);
  const [last] = pace.latest;
  if (!last) return undefined;
  const ended = `The latest frame ended ${timeSpan(Math.max(0, now - last.finishedAt) / 1000)} ago`;
  const isMoving = run.state === 'active' && counts.pending > 0 && !pace.isSilent;
  return isMoving ? `${ended}: ${rate(pace.rate)}, ${timeSpan(counts.pending / pace.rate)} left` : ended;
}

export async function printStatus(run: Run, json: boolean): Promise<void> {
  const index = await readRun(run);
  const { counts } = index;
  if (json) return console.log(JSON.stringify(counts));
  const causes = new Causes();
  for (const { outcome } of index.entries.values()) if (outcome && !hasResult(outcome)) causes.add(outcome);
  const state = stateOf(index);
  const soFar = index.unfinishedListings().length > 0 ? ' listed so far' : '';
  const lines = [
    `Run ${run.name} is ${state}: ${counted(counts.listed, 'frame')}${soFar}`,
    ...countLines(counts),
    paceLine(index),
    ...causeLines(causes),
    state !== 'cancelled' && counts.failed + counts.expired > 0 && `Retry:   ${commandFor('runs retry', run)}`,
    ...(state === 'paused' ? resumeLines(run) : []),
    state === 'open' && `It takes the frames of ${run.feeds.map(printable).join(', ')} whenever a feed runs.`,
    state === 'unfinished' && `If nothing is running it: ${commandFor('runs resume', run)}`,
  ];
  console.log(lines.filter(Boolean).join('\n'));
}
