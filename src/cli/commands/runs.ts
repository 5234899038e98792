import * as z from 'zod/mini';
import { batchesToResume, notFramesOf } from '../../producer/archive/batches.ts';
import { batchesToRetry } from '../../producer/archive/retry.ts';
import { pruneRun, pruneWholeFrames } from '../../runs/record/prune.ts';
import { rebuildRecord } from '../../runs/record/rebuild.ts';
import { openRun, type Run, requireRun, saveRun } from '../../runs/record/run-file.ts';
import { RunIndex, readRun } from '../../runs/record/run-index.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { counted } from '../../shared/service/words.ts';
import { flagOf, type Settings } from '../../shared/settings/resolve-settings.ts';
import { dryRunSettings, jsonSettings, setting, storeSettings, toggle } from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { dispatchSettings } from '../dispatch.ts';
import { keepHeapTight } from '../heap.ts';
import { filelessNotes, printRuns, printStatus } from '../output/run-status.ts';
import { feedLines, resumeLines } from '../output/summary.ts';
import { age, periodSettings, scopeOf } from '../period.ts';
import { produce } from '../produce.ts';

const runsSettings = {
  ...storeSettings,
  ...jsonSettings,
  olderThan: setting('for prune: remove the pictures of frames that were finished longer ago', z.optional(age()), {
    placeholder: 'time',
  }),
  wholeFrames: toggle('for prune: remove their results and folders too, and keep only their summaries'),
  ...dryRunSettings,
  ...periodSettings,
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

const versionsWarning = ({ store, name }: Run) =>
  `warning: No space was freed, since the bucket keeps old versions. Give ${store.addressOf(name)}/ a lifecycle rule with NoncurrentVersionExpiration and ExpiredObjectDeleteMarker. Under Object Lock, it frees a version only after its retention.`;

/** What can be done to one run. */
const verbs: Record<string, Verb> = {
  status: (run, settings) => printStatus(run, scopeOf(settings), settings.json),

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

  async prune(run, { olderThan, wholeFrames, dryRun, json }) {
    if (olderThan === undefined) throw new UsageError('Say which frames are old, as in --older-than 30d.');
    const cutOff = Math.max(0, Date.now() - 1000 * olderThan);
    // Said before anything goes, so that a wrong unit or clock can still be interrupted.
    console[json ? 'error' : 'log'](`Cut-off: frames that were finished before ${new Date(cutOff).toISOString()}`);
    const counts = await (wholeFrames ? pruneWholeFrames : pruneRun)(run, cutOff, dryRun);
    if (run.store.keepsDeleted) console.error(versionsWarning(run));
    if (json) return console.log(JSON.stringify(counts));
    const newer = counted(counts.kept, 'newer frame');
    const action = dryRun ? 'Would remove' : run.store.keepsDeleted ? 'Marked as deleted' : 'Removed';
    console.log(`${action} ${counted(counts.files, 'file')} of ${counted(counts.frames, 'frame')} from ${run.name}.`);
    console.log(
      wholeFrames
        ? `Their summaries stay in the record, for status and export. The files of ${newer} stay too.`
        : `Every result.json stays, as do the record and the pictures of ${newer}.`,
    );
    if (dryRun) console.log('Nothing was removed.');
  },

  async rebuild(run, { json }) {
    const rebuilt = await rebuildRecord(run);
    if (rebuilt.frames > 0) for (const note of await filelessNotes(run)) console.error(note);
    if (json) return console.log(JSON.stringify(rebuilt));
    for (const address of rebuilt.damaged) console.log(`Set aside ${address}, and kept its whole lines.`);
    console.log(`Wrote ${counted(rebuilt.frames, 'frame')} back into the record of ${run.name}.`);
    if (rebuilt.unknown === 0) return;
    const unknown = counted(rebuilt.unknown, 'more frame');
    console.log(`For ${unknown}, from segline 0.1, repeat the run's own command. It segments none of them again.`);
  },
};

const verbNames = ['list', ...Object.keys(verbs)];

const verbsBySetting = {
  since: 'status',
  until: 'status',
  allVersions: 'status',
  olderThan: 'prune',
  wholeFrames: 'prune',
  dryRun: 'prune',
};

/** Were such a flag ignored, a prune or a retry would act on more frames than were meant. */
function refuseOtherVerbsFlags(verb: string, { origins }: Settings<typeof runsSettings>): void {
  const problems = Object.entries(verbsBySetting)
    .filter(([name, owner]) => owner !== verb && origins?.[name]?.startsWith('--'))
    .map(([name, owner]) => `--${flagOf(name)} is for "runs ${owner}", not for "runs ${verb}".`);
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
}

export default defineCommand({
  arguments: { '<verb>': verbNames.join(', '), '[name]': "the run's name, for every verb but list" },
  settings: runsSettings,
  examples: [
    'segline runs list --out results',
    'segline runs status night --out results --json',
    'segline runs status line-1 --out results --since 8h',
    'segline runs pause night --out s3://results',
    'segline runs retry night --out s3://results --redis redis://127.0.0.1:6379',
    'segline runs prune line-1 --out results --older-than 30d',
    'segline runs prune line-1 --out results --older-than 90d --whole-frames --dry-run',
  ],

  async action(settings, [verb = '', name]) {
    if (!verbNames.includes(verb)) throw new UsageError(`"${verb}" is not one of ${verbNames.join(', ')}.`);
    refuseOtherVerbsFlags(verb, settings);
    keepHeapTight();
    const store = await openStore(settings.out);
    if (verb === 'list') return printRuns(store, settings.json);
    if (!name) throw new UsageError(`Name the run: segline runs ${verb} NAME. "segline runs list" shows the names.`);
    return verbs[verb]?.(await requireRun(store, name), settings);
  },
});
