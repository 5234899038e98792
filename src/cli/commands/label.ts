import { once } from 'node:events';
import * as z from 'zod/mini';
import { falseRejectsSetting, referenceSettings, taughtSettings } from '../../pipeline/recipe.ts';
import { createLog } from '../../shared/service/log.ts';
import {
  logSettings,
  poolSettings,
  runSettings,
  serverSettings,
  setting,
  storeSettings,
  text,
  tokenSettings,
} from '../../shared/settings/settings.ts';
import { defineCommand } from '../command.ts';
import { stopSignal } from '../signals.ts';

const teachingSettings = { ...taughtSettings, ...referenceSettings };

export default defineCommand({
  arguments: {
    '[source]': 'a folder, glob or S3 prefix of pictures, or with --out a run (default: only the examples)',
  },
  settings: {
    examples: setting('the folder of examples to fill, which may be new', text(), {
      placeholder: 'folder',
      flagOnly: true,
    }),
    model: setting('where to write the model (default: model.json among the examples)', z.optional(text()), {
      placeholder: 'file',
      // A config file that a feed shares names the model in use, which a trial must not replace.
      flagOnly: true,
    }),
    out: setting('the store that holds the run', z.optional(storeSettings.out), { placeholder: 'store' }),
    falseRejects: falseRejectsSetting,
    stack: runSettings.stack,
    ...serverSettings(8082),
    ...tokenSettings,
    ...teachingSettings,
    ...poolSettings,
    ...logSettings,
  },
  examples: [
    'segline label camera --examples lemons --model lemons.json',
    'segline label lane-1 --out results --examples lemons --model lemons-2.json',
  ],

  async action(given, [source]) {
    const stopped = once(stopSignal(), 'abort');
    const [log, { createLabellingPage }, { requireTokenBeyondLoopback, startServer }] = await Promise.all([
      createLog(given.logLevel),
      import('../../labelling/server/page.ts'),
      import('../../shared/service/server.ts'),
    ]);
    requireTokenBeyondLoopback(given);
    const settings = Object.fromEntries(
      Object.entries(given).filter(([name]) => name in teachingSettings && given.origins?.[name]),
    );
    const [page, { createRegistry }] = await Promise.all([
      createLabellingPage({ ...given, source, settings, pool: given }),
      import('../../shared/service/metrics.ts'),
    ]);
    try {
      const server = await startServer({
        ...given,
        registry: createRegistry(),
        problems: () => [],
        routes: page.routes,
      });
      log.info({ url: server.url }, `The page is at ${server.url}`);
      await stopped;
      server.close();
    } finally {
      await page.close();
    }
  },
});
