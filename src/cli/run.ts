import * as z from 'zod/mini';
import { storeAttachments } from '../producer/attachments.ts';
import { batchesToRun, notFramesOf } from '../producer/batches.ts';
import { Lister } from '../producer/list-frames.ts';
import { type Listing, openRun } from '../runs/run-file.ts';
import { RunIndex } from '../runs/run-index.ts';
import { toAddress } from '../shared/address.ts';
import { UsageError } from '../shared/errors.ts';
import { hashOf } from '../shared/frame.ts';
import { recipeSettings } from '../shared/recipe.ts';
import { jsonSettings, runSettings, setting, storeSettings, text, toggle } from '../shared/settings.ts';
import { openStore } from '../shared/stores/open.ts';
import { defineCommand } from './command.ts';
import { dispatchSettings } from './dispatch.ts';
import { produce } from './produce.ts';
import { planRun } from './recipe.ts';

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
    dryRun: toggle('count the frames, estimate time and storage, and write nothing'),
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
    const { name, recipe, attachments, attached } = plan;
    const store = await openStore(settings.out);
    const excluded = notFramesOf({ store, name, attached });
    if (settings.dryRun) return (await import('./dry-run.ts')).dryRun({ ...plan, settings, store, inputs, excluded });

    const listing = hashOf(inputs, 8);
    const index = await RunIndex.read(await openRun(store, name, recipe, { inputs: { [listing]: inputs }, attached }));
    await storeAttachments(store, name, attachments);
    return produce({
      settings,
      index,
      batches: ({ onPassedOver }, outages) => batchesToRun(index, listing, { excluded, onPassedOver, outages }),
      needsFrames: true,
    });
  },
});
