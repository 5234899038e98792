import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { differences } from '../../pipeline/recipe.ts';
import { startFile } from '../../producer/feed/starts.ts';
import { storeAttachments } from '../../producer/plan.ts';
import { describeJudging, makeSwitch, planSwitch, stepBack } from '../../producer/switch.ts';
import { isAlive, readProducers } from '../../runs/record/producer-status.ts';
import { type Run, requireRun } from '../../runs/record/run-file.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { readSwitches, recipeFor, type Switch } from '../../shared/contracts/switches.ts';
import { printable } from '../../shared/service/words.ts';
import type { Settings } from '../../shared/settings/resolve-settings.ts';
import { setting, storeSettings, text, toggle } from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { requireFittingModel } from '../model-trial.ts';

// A variable or a config file that the feed shares holds the old values, which must not come back unasked.
const file = { placeholder: 'file', flagOnly: true };

const switchSettings = {
  ...storeSettings,
  model: setting('the new model', z.optional(text()), file),
  grades: setting('the new grades', z.optional(text()), file),
  scoreLimit: setting('the new score limit', z.optional(z.number().check(z.positive())), { flagOnly: true }),
  withoutGrades: toggle('give no more grades'),
  back: toggle('undo the latest switch'),
  force: toggle("take a model that does not fit the line's latest frames"),
};
type SwitchSettings = Settings<typeof switchSettings>;

const confirmedWithinMs = 5000;

function requireOneChange({ model, grades, scoreLimit, withoutGrades, back }: SwitchSettings): void {
  const hasChanges = Boolean(model ?? grades ?? scoreLimit ?? withoutGrades);
  if (back && hasChanges) throw new UsageError('--back returns to what was in force before. Give it alone.');
  if (!back && !hasChanges) throw new UsageError('Say what changes: --model, --grades, --score-limit or --back.');
  if (grades && withoutGrades) throw new UsageError('Give --grades or --without-grades, not both.');
}

/** Nothing where all would stay as it is. */
async function switchRun(run: Run, switches: Switch[], settings: SwitchSettings): Promise<Switch | undefined> {
  if (settings.back) return makeSwitch(run, switches, stepBack(run, switches));
  const current = recipeFor(run, switches);
  const plan = await planSwitch(run, current, settings);
  if (!plan.contents.model) throw new UsageError(`${run.name} has no model yet. Give it one with --model.`);
  if (differences(current, plan.recipe).length === 0) return undefined;
  if (settings.model && !settings.force) await requireFittingModel(run, plan);
  await storeAttachments(run.store, plan);
  return makeSwitch(run, switches, { recipe: plan.recipe });
}

/** Whether the feed of `folder` runs, and takes its frames under that switch by now. */
async function isConfirmed(run: Run, folder: string, { number }: Switch): Promise<boolean> {
  const report = (await readProducers(run)).find(({ feed }) => feed?.folder === folder);
  const start = await startFile(run, folder).get();
  // A feed's first report comes a moment after its start.
  const mayRun = start && (!report || report.reportedAt < start.startedAt || isAlive(report));
  for (const end = Date.now() + confirmedWithinMs; mayRun && Date.now() < end; await sleep(50)) {
    if (((await startFile(run, folder).get())?.switch ?? 0) >= number) return true;
  }
  return false;
}

export default defineCommand({
  arguments: { '<run>': "the name of a feed's run" },
  settings: switchSettings,
  examples: [
    'segline switch oranges --out results --model oranges-2.json',
    'segline switch oranges --out results --grades export.json --score-limit 1.2',
    'segline switch oranges --out results --back',
  ],

  async action(settings, [name = '']) {
    requireOneChange(settings);
    const run = await requireRun(await openStore(settings.out), name);
    if (run.feeds.length === 0) {
      throw new UsageError(`${name} has no feed. For an archive, give "segline run" the new model and another --run.`);
    }
    const switches = await readSwitches(run);
    const made = await switchRun(run, switches, settings);
    const judging = printable(describeJudging(made?.recipe ?? recipeFor(run, switches)));
    if (!made) return console.log(`${name} has ${judging} already.`);
    console.log(`Switched ${name} to ${judging}.`);
    const tell = async (folder: string) => {
      const state = (await isConfirmed(run, folder, made))
        ? 'uses it from its next frame on'
        : 'does not answer. It uses it once it runs with this version of segline';
      console.log(`The feed of ${printable(folder)} ${state}.`);
    };
    await Promise.all(run.feeds.map(tell));
  },
});
