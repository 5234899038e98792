// The queue's figures. Only the monitor gives them, so that they count once however many workers there are.
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Registry } from 'prom-client';
import type { Job } from '../../shared/contracts/job.ts';
import { ageOf, metricsIn } from '../../shared/service/metrics.ts';
import { queueName } from '../../shared/service/queue.ts';
import { ifReadyWithin, reused } from './reuse.ts';

// A Redis that hangs must not take the whole scrape with it.
const patienceMs = 2000;

async function readQueue(queue: Queue<Job>) {
  // Live jobs have no priority and archive jobs have one, so each kind has a list of its own.
  const oldestIn = async (list: 'waiting' | 'prioritized') => {
    const [job] = await queue.getJobs(list, 0, 0, true);
    return ageOf(job?.timestamp);
  };
  const [jobs, workers, live, archive] = await Promise.all([
    queue.getJobCounts('waiting', 'prioritized', 'active'),
    queue.getWorkersCount(),
    oldestIn('waiting'),
    oldestIn('prioritized'),
  ]);
  return { jobs, workers, oldest: { live, archive } };
}

/** The connection may be long in coming. While Redis does not answer, the figures are absent. */
export function watchQueue(registry: Registry, name: string, connection: () => Redis | undefined): void {
  let queue: Queue<Job> | undefined;
  async function read() {
    const redis = connection();
    if (redis?.status !== 'ready') return undefined;
    // The connection logs an outage itself.
    queue ??= new Queue<Job>(queueName(name), { connection: redis, skipMetasUpdate: true }).on('error', () => {});
    return ifReadyWithin(patienceMs, readQueue(queue)).catch(() => undefined);
  }
  // One reading serves all the gauges of a scrape.
  const figures = reused(read, () => 0);

  const { gauge } = metricsIn(registry);
  gauge('queue_up', 'Whether Redis answered the monitor.', [], async function () {
    this.set((await figures()) ? 1 : 0);
  });
  gauge(
    'queue_jobs',
    'Jobs in the queue: waiting (live), prioritized (archive), active.',
    ['state'],
    async function () {
      const { jobs = {} } = (await figures()) ?? {};
      this.reset();
      for (const [state, count] of Object.entries(jobs)) this.set({ state }, count);
    },
  );
  gauge('queue_oldest_seconds', 'How long the next job has been in the queue.', ['kind'], async function () {
    const { oldest = {} } = (await figures()) ?? {};
    this.reset();
    for (const [kind, seconds] of Object.entries<number>(oldest)) this.set({ kind }, seconds);
  });
  gauge('queue_workers', 'Workers that are connected to the queue.', [], async function () {
    const answer = await figures();
    if (answer) this.set(answer.workers);
    else this.remove();
  });
}
