import * as z from 'zod/mini';
import { type FoundExamples, requireExamples } from '../../examples/find.ts';
import { checkMarks } from '../../examples/load.ts';
import { readTrials } from '../../examples/trials.ts';
import { compareVerdicts, evaluate } from '../../grading/evaluation.ts';
import { recipeSettings } from '../../pipeline/recipe.ts';
import { batchesToRun, notFramesOf } from '../../producer/archive/batches.ts';
import { type Plan, planRun, storeAttachments } from '../../producer/plan.ts';
import { openRun } from '../../runs/record/run-file.ts';
import { RunIndex, readRun } from '../../runs/record/run-index.ts';
import { programName } from '../../runs/reports/commands.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { hashOf } from '../../shared/contracts/frame.ts';
import { printable, quoted } from '../../shared/service/words.ts';
import type { Settings } from '../../shared/settings/resolve-settings.ts';
import {
  jsonSettings,
  runNameSetting,
  runSettings,
  setting,
  storeSettings,
  text,
} from '../../shared/settings/settings.ts';
import { toAddress } from '../../shared/storage/address.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { dispatchSettings } from '../dispatch.ts';
import { requireExamplesFolder } from '../examples-folder.ts';
import { describeEvaluation, type EvaluationReport } from '../output/evaluation.ts';
import { produce } from '../produce.ts';

// Each example is judged alone.
const { track: _track, strips: _strips, ...frameSettings } = recipeSettings;
// The defects and classes of frames that pass are checked too, so all are kept.
const { keep: _keep, ...workSettings } = dispatchSettings;

const evaluateSettings = {
  ...storeSettings,
  ...runSettings,
  run: runNameSetting('evaluate and a hash of the recipe and the folder'),
  ...jsonSettings,
  ...frameSettings,
  model: setting('the model to try', text(), { placeholder: 'file' }),
  against: setting('an older model: say which of its mistakes are mended, and which are added', z.optional(text()), {
    placeholder: 'file',
  }),
  ...workSettings,
};
type Given = Settings<typeof evaluateSettings>;

/** A name of its own keeps the examples out of a run over real goods with the same recipe. */
async function planTrial(settings: Given, folder: string): Promise<Plan> {
  const plan = await planRun({ ...settings, run: undefined });
  return { ...plan, name: settings.run ?? `evaluate-${hashOf([plan.name, folder], 8)}` };
}

const planOldTrial = (settings: Given, model: string, folder: string) =>
  planTrial({ ...settings, model, run: undefined }, folder).catch((error: unknown) => {
    throw error instanceof UsageError ? new UsageError(`--against: ${error.message.replace('--model: ', '')}`) : error;
  });

/** Judges the examples in a run, which goes on where an earlier one ended. */
async function runTrial(settings: Given, plan: Plan, folder: string, found: FoundExamples) {
  const { name, recipe } = plan;
  const store = await openStore(settings.out);
  const attached = [...plan.attached, ...found.masksAmongThem];
  const excluded = notFramesOf({ store, name, attached });
  const inputs = Object.fromEntries(found.listings.map((listing) => [hashOf(listing, 8), listing]));
  const run = await openRun(store, name, recipe, { inputs, attached });
  const index = await RunIndex.read(run);
  await storeAttachments(store, plan);
  const status = await produce({
    settings: { ...settings, keep: 'all' },
    index,
    quiet: true,
    mirrored: folder,
    async *batches({ onPassedOver }, outages) {
      for (const listing of Object.keys(inputs))
        yield* batchesToRun(index, listing, { excluded, onPassedOver, outages });
    },
  });
  const finished = await readRun(run);
  if (finished.counts.pending > 0) throw new Error(`The run ${name} is unfinished. The same command goes on with it.`);
  return { status, ...(await readTrials(finished, found.examples, plan)) };
}

export default defineCommand({
  arguments: { '<examples>': 'a folder or S3 prefix laid out as for teach, with pictures that were not taught' },
  settings: evaluateSettings,
  examples: [
    'segline evaluate others --model lemons.json --out results',
    'segline evaluate others --model new.json --against lemons.json --out results --json',
  ],

  async action(settings, [typed = '']) {
    const folder = await requireExamplesFolder(typed);
    const plan = await planTrial(settings, folder);
    const oldPlan = settings.against ? await planOldTrial(settings, settings.against, folder) : undefined;
    const store = await openStore(settings.out);
    const excluded = notFramesOf({ store, ...plan });
    const found = await requireExamples(folder, { use: 'checking', stack: settings.stack, excluded });
    await checkMarks(found.examples);
    for (const warning of [...plan.warnings, ...found.warnings]) console.error(`warning: ${printable(warning)}`);

    const { status, trials, ...doubts } = await runTrial(settings, plan, folder, found);
    const report: EvaluationReport = {
      run: plan.name,
      frames: found.examples.length,
      scoreLimit: plan.recipe.scoreLimit ?? 1,
      ...evaluate(trials),
      ...doubts,
    };
    const old = oldPlan && (await runTrial(settings, oldPlan, folder, found));
    if (old) {
      const { falseRejects, caught, auroc } = evaluate(old.trials);
      const model = toAddress(settings.against as string);
      report.against = {
        model,
        run: oldPlan.name,
        falseRejects,
        caught,
        auroc,
        ...compareVerdicts(old.trials, trials),
      };
    }
    const pictures = `See the pictures: ${programName} monitor --out ${quoted(store.address)}`;
    console.log(settings.json ? JSON.stringify(report) : `${describeEvaluation(report)}\n\n${pictures}`);
    return Math.max(status, old?.status ?? 0);
  },
});
