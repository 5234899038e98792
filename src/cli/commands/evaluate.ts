import { requireExamples } from '../../examples/find.ts';
import { checkMarks } from '../../examples/load.ts';
import { readTrials } from '../../examples/trials.ts';
import { evaluate } from '../../grading/evaluation.ts';
import { recipeSettings } from '../../pipeline/recipe.ts';
import { batchesToRun, notFramesOf } from '../../producer/archive/batches.ts';
import { planRun, storeAttachments } from '../../producer/plan.ts';
import { openRun } from '../../runs/record/run-file.ts';
import { RunIndex, readRun } from '../../runs/record/run-index.ts';
import { programName } from '../../runs/reports/commands.ts';
import { hashOf } from '../../shared/contracts/frame.ts';
import { printable, quoted } from '../../shared/service/words.ts';
import {
  jsonSettings,
  runNameSetting,
  runSettings,
  setting,
  storeSettings,
  text,
} from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { dispatchSettings } from '../dispatch.ts';
import { requireExamplesFolder } from '../examples-folder.ts';
import { describeEvaluation } from '../output/evaluation.ts';
import { produce } from '../produce.ts';

export default defineCommand({
  arguments: { '<examples>': 'a folder or S3 prefix laid out as for teach, with pictures that were not taught' },
  settings: {
    ...storeSettings,
    ...runSettings,
    run: runNameSetting('evaluate and a hash of the recipe and the folder'),
    ...jsonSettings,
    ...recipeSettings,
    model: setting('the model to try', text(), { placeholder: 'file' }),
    ...dispatchSettings,
  },
  examples: [
    'segline evaluate others --model lemons.json --out results',
    'segline evaluate others --model lemons.json --out results --score-limit 1.2 --json',
  ],

  async action(settings, [typed = '']) {
    const folder = await requireExamplesFolder(typed);
    const planned = await planRun(settings);
    // A name of its own keeps the examples out of a run over real goods with the same recipe.
    const plan = { ...planned, name: settings.run ?? `evaluate-${hashOf([planned.name, folder], 8)}` };
    const { name, recipe } = plan;
    const store = await openStore(settings.out);
    const notFrames = (attached: string[]) => notFramesOf({ store, name, attached });
    const options = { use: 'checking', stack: settings.stack, excluded: notFrames(plan.attached) } as const;
    const { examples, listings, masksAmongThem, warnings } = await requireExamples(folder, options);
    await checkMarks(examples);
    const attached = [...plan.attached, ...masksAmongThem];
    const excluded = notFrames(attached);
    for (const warning of [...plan.warnings, ...warnings]) console.error(`warning: ${printable(warning)}`);

    const inputs = Object.fromEntries(listings.map((listing) => [hashOf(listing, 8), listing]));
    const run = await openRun(store, name, recipe, { inputs, attached });
    const index = await RunIndex.read(run);
    await storeAttachments(store, plan);
    const status = await produce({
      // The defects and classes of frames that pass are checked too.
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
    if (finished.counts.pending > 0)
      throw new Error(`The run ${name} is unfinished. The same command goes on with it.`);
    const { trials, ...doubts } = await readTrials(finished, examples, plan);
    const report = {
      run: name,
      frames: examples.length,
      scoreLimit: recipe.scoreLimit ?? 1,
      ...evaluate(trials),
      ...doubts,
    };
    const pictures = `See the pictures: ${programName} monitor --out ${quoted(store.address)}`;
    console.log(settings.json ? JSON.stringify(report) : `${describeEvaluation(report)}\n\n${pictures}`);
    return status;
  },
});
