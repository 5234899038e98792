// What `runs list` and `runs status` print.
import { listRuns, type Run } from '../runs/run-file.ts';
import { type RunIndex, readRun } from '../runs/run-index.ts';
import { hasResult } from '../shared/result.ts';
import type { Store } from '../shared/stores/store.ts';
import { causeLines, commandFor, countLines } from './summary.ts';
import { Causes } from './tally.ts';
import { counted, grouped, rate, timeSpan } from '../shared/words.ts';

const recentMs = 120_000;

/** The store cannot tell whether a producer is alive, only whether anything is left. */
function stateOf(index: RunIndex): string {
  if (index.run.state !== 'active') return index.run.state;
  return index.counts.pending > 0 || index.unfinishedListings().length > 0 ? 'unfinished' : 'finished';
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
  if (rows.length === 1) return console.log(`${store.address} holds no runs.`);
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows) {
    console.log(row.map((cell, column) => cell[column < 3 ? 'padEnd' : 'padStart'](widthOf(column))).join('  '));
  }
}

function paceOf({ entries, counts }: RunIndex): string | undefined {
  const times = Float64Array.from(entries.values(), ({ outcome }) => (outcome ? Date.parse(outcome.finishedAt) : 0));
  const last = times.sort().at(-1);
  if (!last) return undefined;
  const idleMs = Math.max(0, Date.now() - last);
  const recent = times.filter((time) => time > last - recentMs);
  const perSecond = ((recent.length - 1) * 1000) / (last - (recent[0] as number));
  const latest = `The latest frame ended ${timeSpan(idleMs / 1000)} ago`;
  const isMoving = counts.pending > 0 && perSecond > 0 && idleMs < Math.max(10_000, 10_000 / perSecond);
  return isMoving ? `${latest}: ${rate(perSecond)}, ${timeSpan(counts.pending / perSecond)} left` : latest;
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
    paceOf(index),
    ...causeLines(causes),
    state !== 'cancelled' && counts.failed + counts.expired > 0 && `Retry:   ${commandFor('runs retry', run)}`,
    state === 'paused' && `Resume:  ${commandFor('runs resume', run)}`,
    state === 'unfinished' && `If nothing is running it: ${commandFor('runs resume', run)}`,
  ];
  console.log(lines.filter(Boolean).join('\n'));
}
