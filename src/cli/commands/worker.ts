import { once } from 'node:events';
import prettyBytes from 'pretty-bytes';
import { createLog, logOutcome } from '../../shared/service/log.ts';
import type { FrameObserver } from '../../shared/service/metrics.ts';
import { Outages } from '../../shared/service/outage.ts';
import {
  lineSettings,
  logSettings,
  poolSettings,
  queueSettings,
  requiredRedis,
  serverSettings,
} from '../../shared/settings/settings.ts';
import { Pool } from '../../worker/pool/pool.ts';
import { defineCommand } from '../command.ts';
import { keepHeapTight } from '../heap.ts';
import { stopSignal } from '../signals.ts';

export default defineCommand({
  settings: {
    ...queueSettings,
    redis: requiredRedis,
    ...poolSettings,
    ...lineSettings,
    ...serverSettings(9464),
    ...logSettings,
  },
  examples: [
    'segline worker --redis redis://127.0.0.1:6379',
    'SEGLINE_REDIS=rediss://:PASSWORD@queue:6379 segline worker --memory 8GB --port 0',
  ],

  async action(settings) {
    const pool = new Pool(settings);
    pool.warm();
    const [log, metrics, { startServer }, { QueueLink }, { consume }, { RunAccess }] = await Promise.all([
      createLog(settings.logLevel),
      import('../../shared/service/metrics.ts'),
      import('../../shared/service/server.ts'),
      import('../../shared/service/queue-link.ts'),
      import('../../worker/queue/consumer.ts'),
      import('../../worker/queue/run-access.ts'),
    ]);
    keepHeapTight();
    const signal = stopSignal(() => log.info({}, 'Finishing the frames in hand'));
    const stopped = once(signal, 'abort').then(() => undefined);
    const outages = new Outages(log, signal);
    const access = new RunAccess(log);

    const registry = metrics.createRegistry();
    metrics.watchPool(registry, pool);
    const count = metrics.createFrameMetrics(registry, settings.line);
    const observe: FrameObserver = (job, outcome, work) => {
      count(job, outcome, work);
      logOutcome(log, job, outcome);
    };

    const problems = () => [...outages.problems(), ...access.problems()];
    const { url } = await startServer({ ...settings, registry, problems });
    log.info({ url }, `Serving /metrics and /healthz at ${url}`);

    const { redis, queue } = settings;
    const link = await Promise.race([QueueLink.open({ url: redis, queue, role: 'workers', log, outages }), stopped]);
    if (link) {
      link.on('lines', (lines) => lines.forEach(count.startAtZero));
      log.info({ queue, concurrency: pool.size, memory: prettyBytes(pool.memory) }, 'Taking frames');
      await consume({ link, pool, outages, observe, log, access, signal });
      await link.close();
    }
    pool.close();
    // Nothing is left to write, and a connection may still be trying.
    process.exit(0);
  },
});
