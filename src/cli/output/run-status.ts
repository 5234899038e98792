// What `runs list` and `runs status` print.
import { asFrame } from '../../runs/items/as-frame.ts';
import { RecordScan, type ScanOptions } from '../../runs/record/record-scan.ts';
import { readProducers } from '../../runs/record/producer-status.ts';
import { filelessKey } from '../../runs/record/record.ts';
import { absenceOf, listRuns, type Run } from '../../runs/record/run-file.ts';
import { timingOf } from '../../runs/reports/activity.ts';
import { commandFor } from '../../runs/reports/commands.ts';
import { nextSteps, retryCommand } from '../../runs/reports/next-steps.ts';
import { explanation, titles } from '../../runs/reports/state-words.ts';
import { activityFor, type RunState, stateOf } from '../../runs/reports/state.ts';
import { addToTotals, hasVerdicts, noTotals, type Totals } from '../../runs/reports/totals.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import { counted, grouped, printable, rate } from '../../shared/service/words.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import type { Item } from '../../tracking/types.ts';
import { isPart } from '../period.ts';
import { causeLines, countLines, feedLines } from './summary.ts';
import { Causes } from './tally.ts';
import { addItemsOf, verdictLines } from './verdicts.ts';

/** The current and the usual reject rate come from the items of so many frames. */
const framesForRate = 10_000;

/** Adds a tracked run's items to its totals, and gives the latest by the id of their last frame. */
async function latestItems(run: Run, totals: Totals, scope: ScanOptions): Promise<Map<string, Item[]>> {
  const latest = new Map<string, Item[]>();
  // One iterator goes on from where it was, while a new one would pass all the deleted places again.
  const oldest = latest.keys();
  await addItemsOf(run, totals, scope, (item) => {
    latest.set(item.position.frame, [...(latest.get(item.position.frame) ?? []), item]);
    if (latest.size > framesForRate) latest.delete(oldest.next().value as string);
  });
  return latest;
}

/** All that is printed of a run, from one scan of its frames. */
async function sumUp(run: Run, scope: ScanOptions = {}) {
  const [scan, producers] = await Promise.all([RecordScan.open(run, scope), readProducers(run)]);
  const [totals, causes, activity] = [noTotals(run.recipe.track), new Causes(), activityFor(producers)];
  const items = await latestItems(run, totals, scope);
  for await (const batch of scan.batches()) {
    for (const entry of batch) {
      addToTotals(totals, entry);
      activity.add(timingOf(entry));
      for (const item of items.get(entry.frame.id) ?? []) activity.addItem(timingOf(asFrame(item, entry) ?? entry));
      if (entry.outcome && !hasResult(entry.outcome)) causes.add(entry.outcome);
    }
  }
  const isListing = scan.listings.unfinished(run).length > 0;
  const state = stateOf({ run, counts: totals.counts, isListing, producers, activity });
  return { scan, totals, causes, state, producers };
}

/** For a record that was rebuilt. */
export async function filelessNotes({ store, name }: Run): Promise<string[]> {
  if (!(await store.get(filelessKey(name)))) return [];
  const loss = 'The record was rebuilt, which cannot restore frames that --keep rejects left without files';
  return [`${loss}. Until "segline run" has done their inputs again, the totals of that time show too many rejects.`];
}

export async function lossNotes(scan: RecordScan): Promise<string[]> {
  const { run, missingChunks } = scan;
  if (await scan.hasLostChunks())
    return [
      `A part of the run's record is lost, so frames may be missing. Mend it: ${commandFor('runs rebuild', run)}`,
    ];
  // An archive's own command makes the loss good, while a camera's files are soon gone.
  return missingChunks.hasRebuilt && run.feeds.length > 0 ? filelessNotes(run) : [];
}

export async function printRuns(store: Store, json: boolean): Promise<void> {
  const rows = [['RUN', 'STATE', 'STARTED', 'LISTED', 'PENDING', 'FAILED', 'NOW']];
  for (const run of await listRuns(store)) {
    const { state, condition, counts } = (await sumUp(run)).state;
    const { name, createdAt, recipe } = run;
    if (json) console.log(JSON.stringify({ name, state, condition, createdAt, ...counts, recipe }));
    const started = `${createdAt.slice(0, 16).replace('T', ' ')} UTC`;
    rows.push([
      name,
      state,
      started,
      ...[counts.listed, counts.pending, counts.failed].map(grouped),
      titles[condition],
    ]);
  }
  if (json) return;
  if (rows.length === 1) return console.log((await absenceOf(store)) ?? `${store.address} holds no runs.`);
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const padded = (cell: string, column: number) =>
    cell[column > 2 && column < 6 ? 'padStart' : 'padEnd'](widthOf(column));
  for (const row of rows) console.log(row.map(padded).join('  ').trimEnd());
}

function conditionLine(state: RunState): string {
  const pace = state.rate > 0 ? ` (${rate(state.rate)})` : '';
  return `${titles[state.condition]}${pace}. ${printable(explanation(state))}`;
}

export async function printStatus(run: Run, scope: ScanOptions, json: boolean): Promise<void> {
  const { scan, totals, causes, state: runState, producers } = await sumUp(run, scope);
  const { counts, verdicts, unfit, objects, rejects, grades } = totals;
  for (const note of await lossNotes(scan)) console.error(note);
  if (json) {
    const goods = { [totals.isTracked ? 'items' : 'objects']: objects, rejects, grades };
    const judged = hasVerdicts(totals) && { verdicts: { ...verdicts, unfit, ...goods } };
    return console.log(JSON.stringify({ ...counts, ...judged }));
  }
  const frames = counted(counts.listed, 'frame');
  const figures = [...countLines(counts), ...verdictLines(totals)];
  // A part of the record does not tell the run's state.
  if (isPart(scope)) {
    const bound = (word: string, time?: number) =>
      time === undefined ? '' : ` ${word} ${new Date(time).toISOString()}`;
    const heading = `Run ${run.name}${bound('from', scope.since)}${bound('until', scope.until)}: ${frames}`;
    return console.log([heading, ...figures, ...causeLines(causes)].join('\n'));
  }
  const { state, isListing, hasProducer } = runState;
  const retry = retryCommand(run, runState);
  const steps = nextSteps(run, runState, producers).map(({ purpose, command }) => `${purpose}: ${command}`);
  const mayHaveStopped = state === 'unfinished' && !hasProducer && steps.length === 0;
  const lines = [
    `Run ${run.name} is ${state}: ${frames}${isListing ? ' listed so far' : ''}`,
    ...figures,
    conditionLine(runState),
    ...causeLines(causes),
    retry && `Retry:   ${retry}`,
    ...(state === 'paused' ? feedLines(run) : []),
    state === 'open' && `It takes the frames of ${run.feeds.map(printable).join(', ')} whenever a feed runs.`,
    ...steps,
    mayHaveStopped && `If nothing is running it: ${commandFor('runs resume', run)}`,
  ];
  console.log(lines.filter(Boolean).join('\n'));
}
