import * as z from 'zod/mini';
import { recipeSettings } from '../../pipeline/recipe.ts';
import { batchesToRun, notFramesOf } from '../../producer/archive/batches.ts';
import { Lister } from '../../producer/archive/list-frames.ts';
import { planRun, storeAttachments } from '../../producer/plan.ts';
import { type Listing, openRun } from '../../runs/record/run-file.ts';
import { RunIndex } from '../../runs/record/run-index.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { hashOf } from '../../shared/contracts/frame.ts';
import {
  dryRunSettings,
  jsonSettings,
  runSettings,
  setting,
  storeSettings,
  text,
} from '../../shared/settings/settings.ts';
import { toAddress } from '../../shared/storage/address.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { dispatchSettings } from '../dispatch.ts';
import { produce } from '../produce.ts';

export default defineCommand({
  arguments: { '[inputs...]': 'images, folders, quoted globs and s3://bucket/prefix' },
  settings: {
    ...storeSettings,
    list: setting(
      'a text or CSV file of inputs, or - for standard input; further columns become tags',
      z.optional(text()),
      { placeholder: 'file' },
    ),
    ...runSettings,
    ...dryRunSettings,
    ...jsonSettings,
    ...recipeSettings,
    ...dispatchSettings,
  },
  examples: [
    'segline run my-images --out results',
    "segline run 'lots/**/*.tif' --out results --regions 20 --outputs edges,curve",
    'segline run --list lots.csv --out results --run night --dry-run',
    'segline run s3://archive/2026 --out s3://results --redis redis://127.0.0.1:6379',
  ],

  async action(settings, paths) {
    const { stack } = settings;
    const list = settings.list === '-' ? '-' : settings.list && toAddress(settings.list);
    const inputs: Listing = { paths, list, stack, workingFolder: process.cwd() };
    const obstacle = await new Lister(inputs, { excluded: new Set() }).obstacle();
    if (obstacle) throw new UsageError(obstacle);
    const plan = await planRun(settings);
    const { name, recipe, attached } = plan;
    for (const warning of plan.warnings) console.error(`warning: ${warning}`);
    const store = await openStore(settings.out);
    const excluded = notFramesOf({ store, name, attached });
    if (settings.dryRun) return (await import('./dry-run.ts')).dryRun({ ...plan, settings, store, inputs, excluded });

    const listing = hashOf(inputs, 8);
    const index = await RunIndex.read(await openRun(store, name, recipe, { inputs: { [listing]: inputs }, attached }));
    await storeAttachments(store, plan);
    return produce({
      settings,
      index,
      batches: ({ onPassedOver }, outages) => batchesToRun(index, listing, { excluded, onPassedOver, outages }),
      needsFrames: true,
    });
  },
});
