// Takes jobs from the queue. It fetches them one by one, each when a process is free: a job that is fetched early
// would hold up a live frame that arrives after it, and a fixed count of jobs would idle cores while frames are published.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job as QueuedJob, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { messageOf } from '../shared/errors.ts';
import { type Job, jobSchema } from '../shared/job.ts';
import type { Log } from '../shared/log.ts';
import { longestBlockMs, queueName, unlessAway } from '../shared/queue.ts';
import { runFileKey } from '../shared/recipe.ts';
import { openStore } from '../shared/stores/open.ts';
import { type FrameContext, processFrame } from './process-frame.ts';

export interface ConsumerOptions extends FrameContext {
  redis: Redis;
  queue: string;
  log: Log;
  /** Take no more jobs, and finish those in hand. */
  signal: AbortSignal;
}

// A dead worker's job is free again after at most the lock and two checks.
const lockDuration = 8000;
const stalledInterval = 2000;
// Only a frame that takes its whole worker down, again and again, should ever use these up.
const maxStalledCount = 10;
const framesInHandPerProcess = 4;

/** A folder of the same name on another machine would take the results, and nobody would find them. */
function runChecker({ outages }: FrameContext): (job: Job) => Promise<void> {
  const seen = new Set<string>();
  return async (job) => {
    const store = await openStore(job.store);
    const address = store.addressOf(runFileKey(job.run));
    if (seen.has(address)) return;
    if (!(await outages.waitOut(store.address, () => store.get(runFileKey(job.run))))) {
      throw new Error(`${hostname()} cannot see ${address}. Do all workers reach the same store, at the same address?`);
    }
    seen.add(address);
  };
}

/** Resolves after `signal`, once the frames in hand are done. */
export async function consume(options: ConsumerOptions): Promise<void> {
  const { redis, pool, log, signal } = options;
  const worker = new Worker(queueName(options.queue), null, {
    connection: redis,
    lockDuration,
    stalledInterval,
    maxStalledCount,
    drainDelay: longestBlockMs / 1000,
  });
  // The connection logs an outage itself, once.
  const note = (error: unknown) => log.debug({}, messageOf(error));
  worker.on('error', note);
  const checkRun = runChecker(options);
  const inHand = new Set<QueuedJob>();
  const needProcess = new Set<QueuedJob>();
  let wake = () => {};
  const change = () => new Promise<void>((resolve) => (wake = resolve));
  signal.addEventListener('abort', () => wake());

  /** Where this fails the lock was lost. Whoever gets the job next finds the frame done, or does it. */
  const report = (command: Promise<unknown>) => unlessAway(redis, command.catch(note));

  async function handle(queued: QueuedJob): Promise<void> {
    const token = queued.token as string;
    const onSegmented = () => needProcess.delete(queued) && wake();
    try {
      if (queued.deferredFailure)
        throw new Error('Each worker that took it died or lost the queue before it was done.');
      const job = jobSchema.parse(queued.data);
      await checkRun(job);
      const outcome = await processFrame(job, options, { onSegmented });
      onSegmented();
      await report(queued.moveToCompleted(outcome, token, false));
    } catch (error) {
      log.warn({ frame: (queued.data as Partial<Job>).frame?.id }, messageOf(error));
      const cause = new Error(messageOf(error));
      await report(signal.aborted ? queued.moveToWait(token) : queued.moveToFailed(cause, token, false));
    }
    needProcess.delete(queued);
    inHand.delete(queued);
    wake();
  }

  let fetching: Promise<void> | undefined;
  async function fetchOne(): Promise<void> {
    try {
      const queued: QueuedJob | undefined = await worker.getNextJob(randomUUID());
      if (queued && signal.aborted) await queued.moveToWait(queued.token);
      else if (queued) {
        inHand.add(queued);
        needProcess.add(queued);
        void handle(queued);
      }
    } catch (error) {
      note(error);
      await sleep(500);
    }
    fetching = undefined;
    wake();
  }

  const renewal = setInterval(() => {
    const [ids, tokens] = [[...inHand].map((job) => job.id as string), [...inHand].map((job) => job.token as string)];
    if (ids.length > 0 && redis.status === 'ready') worker.extendJobLocks(ids, tokens, lockDuration).catch(note);
  }, lockDuration / 4);
  await worker.startStalledCheckTimer();

  while (!signal.aborted || inHand.size > 0) {
    const hasRoom = needProcess.size < pool.size && inHand.size < pool.size * framesInHandPerProcess;
    if (hasRoom && !signal.aborted) fetching ??= fetchOne();
    await change();
  }
  clearInterval(renewal);
  // A job may be on its way here, and should not have to wait for its lock to run out.
  await report(Promise.race([fetching, sleep(100)]));
  await report(worker.close(true));
}
