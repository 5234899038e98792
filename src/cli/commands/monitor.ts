import { once } from 'node:events';
import { createLog } from '../../shared/service/log.ts';
import { Outages } from '../../shared/service/outage.ts';
import {
  logSettings,
  optionalRedis,
  queueSettings,
  serverSettings,
  storeSettings,
  tokenSettings,
} from '../../shared/settings/settings.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { defineCommand } from '../command.ts';
import { stopSignal } from '../signals.ts';

export default defineCommand({
  settings: {
    ...storeSettings,
    ...queueSettings,
    redis: optionalRedis("also serve the metrics of this Redis's queue"),
    ...serverSettings(8081),
    ...tokenSettings,
    ...logSettings,
  },
  examples: [
    'segline monitor --out results',
    'SEGLINE_TOKEN=secret segline monitor --out s3://results --redis redis://queue:6379 --host 0.0.0.0',
  ],

  async action(settings) {
    const stopped = once(stopSignal(), 'abort').then(() => undefined);
    const [log, store, { createPage }, { createRegistry }, { startServer }] = await Promise.all([
      createLog(settings.logLevel),
      openStore(settings.out),
      import('../../monitor/server/page.ts'),
      import('../../shared/service/metrics.ts'),
      import('../../shared/service/server.ts'),
    ]);
    const registry = createRegistry();
    const page = createPage({ store });
    const outages = new Outages(log);
    const { redis, queue } = settings;
    const watchQueue = redis && (await import('../../monitor/server/queue-metrics.ts')).watchQueue;
    // The page needs no Redis, so it is served while that is waited for.
    const connected = watchQueue && watchQueue(registry, { url: redis, queue, log, outages });

    const problems = () => outages.problems();
    const { url } = await startServer({ ...settings, registry, problems, routes: page.routes });
    log.info({ url }, `The page is at ${url}`);

    await Promise.race([stopped, Promise.all([connected, stopped])]);
    page.close();
    // It has written nothing that could be cut short, and a connection may still be trying.
    process.exit(0);
  },
});
