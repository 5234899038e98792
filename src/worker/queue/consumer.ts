// Takes jobs from the queue. It fetches them one by one, each when a process is free: a job that is fetched early
// would hold up a live frame that arrives after it, and a fixed count of jobs would idle cores while frames are published.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job as QueuedJob, Worker } from 'bullmq';
import { messageOf } from '../../shared/contracts/errors.ts';
import { type Job, jobSchema } from '../../shared/contracts/job.ts';
import type { Log } from '../../shared/service/log.ts';
import { longestBlockMs } from '../../shared/service/queue.ts';
import type { QueueLink } from '../../shared/service/queue-link.ts';
import { type FrameContext, processFrame } from '../process-frame.ts';
import { type RunAccess, RunUnreachable } from './run-access.ts';

export interface ConsumerOptions extends FrameContext {
  link: QueueLink;
  log: Log;
  access: RunAccess;
  /** Take no more jobs, and finish those in hand. */
  signal: AbortSignal;
}

// A dead worker's job is free again after at most the lock and two checks.
const lockDuration = 8000;
const stalledInterval = 2000;
// Only a frame that takes its whole worker down, again and again, should ever use these up.
const maxStalledCount = 10;
const framesInHandPerProcess = 4;
// Jobs must not race between a producer and a worker that cannot do them, and other workers get to them meanwhile.
const restMs = 100;

/** Resolves after `signal`, once the frames in hand are done. */
export async function consume(options: ConsumerOptions): Promise<void> {
  const { link, pool, log, access, signal } = options;
  const worker = new Worker(link.name, null, {
    ...link.bullOptions,
    lockDuration,
    stalledInterval,
    maxStalledCount,
    drainDelay: longestBlockMs / 1000,
  });
  worker.on('error', link.note);
  const inHand = new Set<QueuedJob>();
  const needProcess = new Set<QueuedJob>();
  let rest: Promise<void> | undefined;
  let wake = () => {};
  const change = () => new Promise<void>((resolve) => (wake = resolve));
  signal.addEventListener('abort', () => wake());

  async function giveUp(queued: QueuedJob, error: unknown): Promise<unknown> {
    const token = queued.token as string;
    const { frame, wasHandedBack } = queued.data as Partial<Job>;
    if (!(error instanceof RunUnreachable)) log.warn({ frame: frame?.id }, messageOf(error));
    // With no rest the first time, the jobs of a run that was deleted are soon gone.
    else if (wasHandedBack) rest = sleep(restMs);
    return signal.aborted ? queued.moveToWait(token) : queued.moveToFailed(new Error(messageOf(error)), token, false);
  }

  async function handle(queued: QueuedJob): Promise<void> {
    const onSegmented = () => needProcess.delete(queued) && wake();
    try {
      if (queued.deferredFailure)
        throw new Error('Each worker that took it died or lost the queue before it was done.');
      const job = jobSchema.parse(queued.data);
      await access.requireStore(job);
      const onStoreFault = (error: unknown) => access.onStoreFault(job, error);
      const onVerdict = (judgement: object) => void queued.updateProgress(judgement).catch(link.note);
      const outcome = await processFrame(job, options, { onSegmented, onStoreFault, onVerdict });
      onSegmented();
      access.onSeen(job);
      // Where this fails the lock was lost. Whoever gets the job next finds the frame done.
      await link.unlessAway(queued.moveToCompleted(outcome, queued.token as string, false));
    } catch (error) {
      await link.unlessAway(giveUp(queued, error));
    }
    needProcess.delete(queued);
    inHand.delete(queued);
    wake();
  }

  let fetching: Promise<void> | undefined;
  async function fetchOne(): Promise<void> {
    await rest;
    try {
      const queued: QueuedJob | undefined = signal.aborted ? undefined : await worker.getNextJob(randomUUID());
      if (queued && signal.aborted) await queued.moveToWait(queued.token);
      else if (queued) {
        inHand.add(queued);
        needProcess.add(queued);
        void handle(queued);
      }
    } catch (error) {
      link.note(error);
      await sleep(500);
    }
    fetching = undefined;
    wake();
  }

  const renewal = setInterval(() => {
    const ids = Array.from(inHand, (job) => job.id as string);
    const tokens = Array.from(inHand, (job) => job.token as string);
    if (ids.length > 0 && link.isUp) worker.extendJobLocks(ids, tokens, lockDuration).catch(link.note);
  }, lockDuration / 4);
  await worker.startStalledCheckTimer();

  while (!signal.aborted || inHand.size > 0) {
    const hasRoom = needProcess.size < pool.size && inHand.size < pool.size * framesInHandPerProcess;
    if (hasRoom && !signal.aborted) fetching ??= fetchOne();
    await change();
  }
  clearInterval(renewal);
  // A job may be on its way here, and should not have to wait for its lock to run out.
  await link.unlessAway(Promise.race([fetching, sleep(100)]));
  await link.unlessAway(worker.close(true));
}
