import { Outages } from '../shared/outage.ts';
import { logSettings, poolSettings, queueSettings, requiredRedis, serverSettings } from '../shared/settings.ts';
import { createLog } from '../shared/log.ts';
import type { FrameObserver } from '../shared/metrics.ts';
import { hasResult } from '../shared/result.ts';
import { Pool } from '../worker/pool.ts';
import { defineCommand } from './command.ts';
import { stopSignal } from './signals.ts';

export default defineCommand({
  settings: { ...queueSettings, redis: requiredRedis, ...poolSettings, ...serverSettings(9464), ...logSettings },
  examples: ['segline worker --redis redis://127.0.0.1:6379', 'segline worker --redis redis://queue:6379 --port 0'],

  async action(settings) {
    const pool = new Pool(settings);
    pool.warm();
    const [log, { Registry }, { createFrameMetrics }, { startServer }, { connectRedis }, { consume }] =
      await Promise.all([
        createLog(settings.logLevel),
        import('prom-client'),
        import('../shared/metrics.ts'),
        import('../shared/server.ts'),
        import('../shared/queue.ts'),
        import('../worker/consumer.ts'),
      ]);

    const registry = new Registry();
    const count = createFrameMetrics(registry);
    const observe: FrameObserver = (job, outcome, work) => {
      count(job, outcome, work);
      const fields = { frame: job.frame.id, run: job.run, input: job.frame.input, status: outcome.status };
      if (hasResult(outcome)) log.info({ ...fields, regions: outcome.regionCount, S: outcome.S }, 'Segmented');
      else log.warn({ ...fields, code: outcome.error.code }, outcome.error.message);
    };

    let problems = () => ['Redis is away'];
    const server = await startServer({ ...settings, registry, problems: () => problems() });
    log.info({ url: server.url, concurrency: pool.size }, `Serving /metrics and /healthz at ${server.url}`);

    const redis = await connectRedis(settings.redis, log);
    const signal = stopSignal(() => log.info({}, 'Finishing the frames in hand'));
    const outages = new Outages(log, signal);
    problems = () => [
      ...(redis.status === 'ready' ? [] : ['Redis is away']),
      ...(outages.ongoing ? ['a store is away'] : []),
    ];
    log.info({ queue: settings.queue }, 'Taking frames');
    await consume({ redis, queue: settings.queue, pool, outages, observe, log, signal });
    pool.close();
    server.close();
    redis.disconnect();
  },
});
