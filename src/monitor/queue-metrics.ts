// The queue's figures. Only the monitor gives them, so that they count once however many workers there are.
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Registry } from 'prom-client';
import type { Job } from '../shared/job.ts';
import { ageOf, metricsIn } from '../shared/metrics.ts';
import { queueName } from '../shared/queue.ts';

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

/** Gives the function that takes the connection, which may be long in coming. Without one the figures are absent. */
export function watchQueue(registry: Registry, name: string): (redis: Redis) => void {
  let read = (): Promise<Awaited<ReturnType<typeof readQueue>> | undefined> => Promise.resolve(undefined);
  let reading: ReturnType<typeof read> | undefined;
  // One reading serves all the gauges of a scrape.
  const figures = () => (reading ??= read().finally(() => (reading = undefined)));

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

  return (redis) => {
    // The connection logs an outage itself.
    const queue = new Queue<Job>(queueName(name), { connection: redis, skipMetasUpdate: true }).on('error', () => {});
    read = () =>
      new Promise((resolve) => {
        if (redis.status !== 'ready') return resolve(undefined);
        setTimeout(resolve, patienceMs, undefined).unref();
        readQueue(queue).then(resolve, () => resolve(undefined));
      });
  };
}
