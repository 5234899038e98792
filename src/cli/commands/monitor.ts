import { once } from 'node:events';
import type { Redis } from 'ioredis';
import { createLog } from '../../shared/service/log.ts';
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
    let redis: Redis | undefined;
    if (settings.redis)
      (await import('../../monitor/server/queue-metrics.ts')).watchQueue(registry, settings.queue, () => redis);

    const problems = () => (settings.redis && redis?.status !== 'ready' ? ['Redis is away'] : []);
    const { url } = await startServer({ ...settings, registry, problems, routes: page.routes });
    log.info({ url }, `The page is at ${url}`);

    // The page needs no Redis, so it is served while that is waited for.
    if (settings.redis) {
      const { connectRedis } = await import('../../shared/service/queue.ts');
      redis = await Promise.race([connectRedis(settings.redis, log), stopped]);
    }
    await stopped;
    page.close();
    // It has written nothing that could be cut short, and a connection may still be trying.
    process.exit(0);
  },
});
