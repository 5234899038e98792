import * as z from 'zod/mini';
import { batchesToResume, notFramesOf } from '../../producer/archive/batches.ts';
import { batchesToRetry } from '../../producer/archive/retry.ts';
import { pruneRun } from '../../runs/record/prune.ts';
import { openRun, type Run, requireRun, saveRun } from '../../runs/record/run-file.ts';
import { RunIndex, readRun } from '../../runs/record/run-index.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { counted } from '../../shared/service/words.ts';
import type { Settings } from '../../shared/settings/resolve-settings.ts';
import { duration, jsonSettings, setting, storeSettings } from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { dispatchSettings } from '../dispatch.ts';
import { printRuns, printStatus } from '../output/run-status.ts';
import { feedLines, resumeLines } from '../output/summary.ts';
import { produce } from '../produce.ts';

// A bare 30 would be seconds, and take the pictures of someone who meant days.
const age = duration(z.regex(/^0$|[a-z]$/i, 'expected a time with its unit, such as 12h or 30d'));

const runsSettings = {
  ...storeSettings,
  ...jsonSettings,
  olderThan: setting('for prune: remove the pictures of frames that were finished longer ago', z.optional(age), {
    placeholder: 'time',
  }),
  ...dispatchSettings,
};

type Verb = (run: Run, settings: Settings<typeof runsSettings>) => Promise<number | void>;

function refuseIfCancelled({ name, state }: Run): void {
  if (state === 'cancelled')
    throw new Error(`The run ${name} was cancelled. Its "segline run" or "segline feed" takes it up again.`);
}

function reopen(run: Run): Promise<Run> {
  refuseIfCancelled(run);
  return openRun(run.store, run.name, run.recipe);
}

/** What can be done to one run. */
const verbs: Record<string, Verb> = {
  status: (run, { json }) => printStatus(run, json),

  async pause(run) {
    refuseIfCancelled(run);
    await saveRun({ ...run, state: 'paused' });
    console.log(`Paused ${run.name}. Its producer finishes the frames in hand, and ends.`);
    console.log(resumeLines(run).join('\n'));
  },

  async resume(run, settings) {
    const index = await RunIndex.read(await reopen(run));
    if (run.feeds.length > 0)
      console.error(`This does the pending frames, and starts no feed.\n${feedLines(run).join('\n')}`);
    const excluded = notFramesOf(run);
    return produce({
      settings,
      index,
      batches: ({ onPassedOver, onUnlistable }, outages) =>
        batchesToResume(index, { excluded, onPassedOver, outages }, onUnlistable),
    });
  },

  async cancel(run) {
    await saveRun({ ...run, state: 'cancelled' });
    console.log(`Cancelled ${run.name}. Its producer finishes the frames in hand, and ends. Its results stay.`);
  },

  async retry(run, settings) {
    const index = await readRun(await reopen(run));
    return produce({ settings, index, batches: () => batchesToRetry(index, { excluded: notFramesOf(run) }) });
  },

  async prune(run, { olderThan, json }) {
    if (olderThan === undefined) throw new UsageError('Say which pictures may go, as in --older-than 30d.');
    const counts = await pruneRun(run, Date.now() - 1000 * olderThan);
    if (json) return console.log(JSON.stringify(counts));
    console.log(`Removed ${counted(counts.files, 'file')} of ${counted(counts.frames, 'frame')} from ${run.name}.`);
    console.log(
      `Every result.json stays, as do the record and the pictures of ${counted(counts.kept, 'newer frame')}.`,
    );
  },
};

const verbNames = ['list', ...Object.keys(verbs)];

export default defineCommand({
  arguments: { '<verb>': verbNames.join(', '), '[name]': "the run's name, for every verb but list" },
  settings: runsSettings,
  examples: [
    'segline runs list --out results',
    'segline runs status night --out results --json',
    'segline runs pause night --out s3://results',
    'segline runs retry night --out s3://results --redis redis://127.0.0.1:6379',
    'segline runs prune line-1 --out results --older-than 30d',
  ],

  async action(settings, [verb = '', name]) {
    if (!verbNames.includes(verb)) throw new UsageError(`"${verb}" is not one of ${verbNames.join(', ')}.`);
    const store = await openStore(settings.out);
    if (verb === 'list') return printRuns(store, settings.json);
    if (!name) throw new UsageError(`Name the run: segline runs ${verb} NAME. "segline runs list" shows the names.`);
    return verbs[verb]?.(await requireRun(store, name), settings);
  },
});
