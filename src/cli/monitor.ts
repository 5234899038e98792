import { once } from 'node:events';
import { createLog } from '../shared/log.ts';
import {
  logSettings,
  queueSettings,
  requiredRedis,
  serverSettings,
  setting,
  storeSettings,
  tokenSettings,
} from '../shared/settings.ts';
import { openStore } from '../shared/stores/open.ts';
import { defineCommand } from './command.ts';
import { stopSignal } from './signals.ts';
import * as z from 'zod/mini';

export default defineCommand({
  settings: {
    ...storeSettings,
    ...queueSettings,
    redis: setting("also serve the metrics of this Redis's queue", z.optional(requiredRedis), {
      placeholder: 'url',
      secret: true,
    }),
    ...serverSettings(8081),
    ...tokenSettings,
    ...logSettings,
  },
  examples: [
    'segline monitor --out results',
    'SEGLINE_TOKEN=secret segline monitor --out s3://results --redis redis://queue:6379 --host 0.0.0.0',
  ],

  async action(settings) {
    const signal = stopSignal();
    const [log, store, { createPage }, { createRegistry }, { startServer }] = await Promise.all([
      createLog(settings.logLevel),
      openStore(settings.out),
      import('../monitor/page.ts'),
      import('../shared/metrics.ts'),
      import('../shared/server.ts'),
    ]);
    const registry = createRegistry();
    const page = createPage({ store });
    const useRedis =
      settings.redis && (await import('../monitor/queue-metrics.ts')).watchQueue(registry, settings.queue);

    let isRedisAway = () => settings.redis !== undefined;
    const problems = () => (isRedisAway() ? ['Redis is away'] : []);
    const server = await startServer({ ...settings, registry, problems, routes: page.routes });
    log.info({ url: server.url }, `The page is at ${server.url}`);

    // The page needs no Redis, so it is served while that is waited for.
    const stopped = signal.aborted || once(signal, 'abort');
    if (settings.redis && useRedis) {
      const { connectRedis } = await import('../shared/queue.ts');
      const connected = connectRedis(settings.redis, log).then((redis) => {
        useRedis(redis);
        isRedisAway = () => redis.status !== 'ready';
      });
      await Promise.race([connected, stopped]);
    }
    await stopped;
    page.close();
    // It has written nothing that could be cut short, and a connection may still be trying.
    process.exit(0);
  },
});
