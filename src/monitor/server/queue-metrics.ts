// The queue's figures. Only the monitor gives them, so that they count once however many workers there are.
import { Queue } from 'bullmq';
import type { Registry } from 'prom-client';
import type { Job } from '../../shared/contracts/job.ts';
import { ageOf, metricsIn } from '../../shared/service/metrics.ts';
import { type LinkOptions, QueueLink } from '../../shared/service/queue-link.ts';
import { ifReadyWithin, reused } from './reuse.ts';

// A Redis that hangs must not take the whole scrape with it.
const patienceMs = 2000;

async function readQueue(queue: Queue<Job>) {
  // Live jobs have no priority and archive jobs have one, so each kind has a list of its own.
  const oldestIn = async (list: 'waiting' | 'prioritized') => {
    const [job] = await queue.getJobs(list, 0, 0, true);
    return ageOf(job?.timestamp);
  };
  const [jobs, live, archive] = await Promise.all([
    queue.getJobCounts('waiting', 'prioritized', 'active'),
    oldestIn('waiting'),
    oldestIn('prioritized'),
  ]);
  return { jobs, oldest: { live, archive } };
}

/** While Redis takes no work, the figures are absent. Resolves at its first answer, and rejects where that is a refusal. */
export async function watchQueue(registry: Registry, options: Omit<LinkOptions, 'role'>): Promise<void> {
  let opened: { link: QueueLink; queue: Queue<Job> } | undefined;
  async function read() {
    if (!opened?.link.isUp) return undefined;
    const { link, queue } = opened;
    const lists = await ifReadyWithin(patienceMs, readQueue(queue)).catch(link.note);
    return lists ? { ...lists, workers: link.workerCount } : undefined;
  }
  // One reading serves all the gauges of a scrape.
  const figures = reused(read, () => 0);

  const { gauge } = metricsIn(registry);
  gauge('queue_up', 'Whether Redis takes work.', [], async function () {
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
  gauge('queue_workers', 'Workers that have checked in during the last few seconds.', [], async function () {
    const answer = await figures();
    if (answer) this.set(answer.workers);
    else this.remove();
  });

  const link = await QueueLink.open({ ...options, role: 'monitors' });
  const queue = new Queue<Job>(link.name, { ...link.bullOptions, skipMetasUpdate: true }).on('error', link.note);
  opened = { link, queue };
}
