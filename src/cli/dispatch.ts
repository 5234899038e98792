import * as z from 'zod/mini';
import type { Dispatcher } from '../shared/contracts/dispatcher.ts';
import type { Log } from '../shared/service/log.ts';
import type { FrameObserver } from '../shared/service/metrics.ts';
import type { Outages } from '../shared/service/outage.ts';
import type { Settings } from '../shared/settings/resolve-settings.ts';
import { count, lineSettings, poolSettings, queueSettings, setting } from '../shared/settings/settings.ts';
import { createLocalDispatcher } from '../worker/local-dispatcher.ts';
import { Pool } from '../worker/pool/pool.ts';

/** The settings of every command that produces frames. */
export const dispatchSettings = {
  keep: setting(
    'with "rejects", a frame that passes or is empty keeps only its rows in the record, but for one in a hundred',
    z._default(z.enum(['all', 'rejects']), 'all'),
  ),
  ...poolSettings,
  ...queueSettings,
  window: setting('with --redis: the most frames that are in the queue at once', z._default(count(), 2000)),
  ...lineSettings,
};

interface Surroundings {
  log: Log;
  outages: Outages;
  /** Hears of the frames that this process ends. Workers count their own. */
  observe?: FrameObserver;
  /** How long to wait for Redis at the start. Default: without end. */
  patienceMs?: number;
}

/** The queue with `--redis`, else a pool of this machine's cores. */
export async function openDispatcher(
  settings: Settings<typeof dispatchSettings>,
  { log, outages, observe, patienceMs }: Surroundings,
): Promise<Dispatcher> {
  if (!settings.redis) {
    const pool = new Pool(settings);
    pool.warm(1);
    return createLocalDispatcher({ pool, outages, observe });
  }
  const [{ QueueLink }, { QueueDispatcher }] = await Promise.all([
    import('../shared/service/queue-link.ts'),
    import('../producer/dispatch/queue-dispatcher.ts'),
  ]);
  const { redis: url, queue, line, window } = settings;
  const link = await QueueLink.open({ url, queue, role: 'lines', member: line, log, outages, patienceMs });
  return new QueueDispatcher({ link, window, log, outages, observe });
}
