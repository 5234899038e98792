import { storeAttachments } from '../producer/attachments.ts';
import { batchesOfListing, ownFolders } from '../producer/batches.ts';
import { requireSomeInput } from '../producer/list-frames.ts';
import { type Listing, openRun } from '../runs/run-file.ts';
import { RunIndex } from '../runs/run-index.ts';
import { hashOf } from '../shared/frame.ts';
import { recipeSettings } from '../shared/recipe.ts';
import { jsonSettings, runSettings, storeSettings } from '../shared/settings.ts';
import { openStore } from '../shared/stores/open.ts';
import { defineCommand } from './command.ts';
import { dispatchSettings } from './dispatch.ts';
import { produce } from './produce.ts';
import { planRun } from './recipe.ts';

export default defineCommand({
  arguments: { '[inputs...]': 'images, folders, quoted globs and s3://bucket/prefix' },
  settings: { ...storeSettings, ...runSettings, ...jsonSettings, ...recipeSettings, ...dispatchSettings },
  examples: [
    'segline run my-images --out results',
    "segline run 'lots/**/*.tif' --out results --regions 20 --outputs edges,curve",
    'segline run s3://archive/2026 --out s3://results --redis redis://127.0.0.1:6379',
  ],

  async action(settings, paths) {
    const inputs: Listing = { paths, stack: settings.stack, workingFolder: process.cwd() };
    const listing = hashOf(inputs, 8);
    await requireSomeInput(inputs);
    const { name, recipe, attachments } = await planRun(settings);
    const store = await openStore(settings.out);
    const attached = [...attachments.values()].flat().map((file) => file.address);
    const excluded = new Set([...ownFolders({ store, name }), ...attached]);

    const index = await RunIndex.read(await openRun(store, name, recipe, { [listing]: inputs }));
    await storeAttachments(store, name, attachments);
    return produce({
      settings,
      index,
      batches: (producer, { onPassedOver }) =>
        batchesOfListing(index, producer, [listing, inputs], { excluded, onPassedOver }),
      needsFrames: true,
    });
  },
});
