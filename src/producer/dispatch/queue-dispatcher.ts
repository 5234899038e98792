import { Queue } from 'bullmq';
import type { Judgement } from '../../grading/types.ts';
import type { Dispatcher, Posting } from '../../shared/contracts/dispatcher.ts';
import { type Job, jobIdOf } from '../../shared/contracts/job.ts';
import { hasResult, type Outcome } from '../../shared/contracts/result.ts';
import { publishFailure } from '../../shared/contracts/result-files.ts';
import type { Log } from '../../shared/service/log.ts';
import type { FrameObserver } from '../../shared/service/metrics.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { handBackMark, priorityOf } from '../../shared/service/queue.ts';
import type { QueueLink } from '../../shared/service/queue-link.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { followJobEvents, type JobEvent } from './job-events.ts';

interface QueueDispatcherOptions {
  /** The dispatcher closes it. */
  link: QueueLink;
  window: number;
  log: Log;
  outages: Outages;
  /** Hears of the frames that workers gave up. They count the others themselves. */
  observe?: FrameObserver;
}

interface Submission {
  id: string;
  job: Job;
  posting?: Posting;
  resolve(outcome: Outcome | undefined | Promise<Outcome>): void;
  outcome: Promise<Outcome | undefined>;
  /** The last sweep did not find it in Redis. */
  isMissing?: boolean;
}

const sweepIntervalMs = 1000;
const sweepsBeforeNoWorker = 3;
const workerPlace = 'a worker';
const handBackToldEveryMs = 60_000;

/** Hands frames to workers through BullMQ. It remembers what is in flight, so Redis may forget. */
export class QueueDispatcher implements Dispatcher {
  readonly window: number;
  readonly #options: QueueDispatcherOptions;
  readonly #queue: Queue;
  readonly #link: QueueLink;
  readonly #events: ReturnType<typeof followJobEvents>;
  readonly #submitted = new Map<string, Submission>();
  readonly #sweeper: NodeJS.Timeout;
  #unsent: Submission[] = [];
  #isSweeping = false;
  #isWithdrawn = false;
  #quietSweeps = 0;
  #handBackToldAt = 0;

  constructor(options: QueueDispatcherOptions) {
    const { link } = options;
    this.window = options.window;
    this.#options = options;
    this.#link = link;
    this.#queue = new Queue(link.name, link.bullOptions).on('error', link.note);
    this.#events = followJobEvents(link, (event) => this.#onEvent(event));
    link.on('back', () => {
      this.#quietSweeps = 0;
      // It may have come back empty.
      void this.#send([...this.#submitted.values()]);
    });
    this.#sweeper = setInterval(() => void this.#sweep(), sweepIntervalMs);
  }

  submit(job: Job, posting?: Posting): Promise<Outcome | undefined> {
    const id = jobIdOf(job);
    const earlier = this.#submitted.get(id);
    if (earlier) return earlier.outcome;
    const submission = { id, job, posting } as Submission;
    submission.outcome = new Promise((resolve) => (submission.resolve = resolve));
    this.#submitted.set(id, submission);
    this.#sendSoon(submission);
    return submission.outcome;
  }

  async withdraw(): Promise<void> {
    this.#isWithdrawn = true;
    await this.#link.unlessAway(this.#takeBack());
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    this.#events.close();
    await this.#link.unlessAway(this.#queue.close());
    await this.#link.close();
  }

  #onEvent(event: JobEvent): void {
    if (event.event === 'completed') this.#remove(event.jobId)?.resolve(JSON.parse(event.returnvalue) as Outcome);
    if (event.event === 'progress')
      this.#submitted.get(event.jobId)?.posting?.onVerdict?.(JSON.parse(event.data) as Judgement);
    if (event.event !== 'failed') return;
    const { jobId, failedReason } = event;
    if (failedReason.startsWith(handBackMark)) return this.#sendAgain(jobId, failedReason.slice(handBackMark.length));
    const submission = this.#remove(jobId);
    submission?.resolve(this.#recordAbandoned(submission.job, failedReason));
  }

  #remove(id: string): Submission | undefined {
    const submission = this.#submitted.get(id);
    if (this.#submitted.delete(id)) this.#quietSweeps = 0;
    return submission;
  }

  /** All that come in one turn go in one round trip. */
  #sendSoon(submission: Submission): void {
    if (this.#unsent.push(submission) === 1) process.nextTick(() => void this.#send(this.#unsent.splice(0)));
  }

  /** At once, since another worker may see what this one could not. */
  #sendAgain(id: string, finding: string): void {
    const submission = this.#submitted.get(id);
    if (!submission) return;
    submission.job = { ...submission.job, wasHandedBack: true };
    this.#sendSoon(submission);
    if (Date.now() - this.#handBackToldAt < handBackToldEveryMs) return;
    this.#handBackToldAt = Date.now();
    this.#options.log.warn({}, `A worker hands frames back, and they wait for one that sees their files: ${finding}`);
  }

  /** A job that does not get there is sent again later. One that is there already is ignored by BullMQ. */
  async #send(submissions: Submission[]): Promise<void> {
    await this.#events.isListening;
    if (submissions.length === 0 || this.#isWithdrawn || !this.#link.isUp) return;
    const jobs = submissions.map(({ id, job }) => ({
      name: job.kind,
      data: job,
      opts: { jobId: id, priority: priorityOf[job.kind], removeOnComplete: true, removeOnFail: true },
    }));
    await this.#queue.addBulk(jobs).catch(this.#link.note);
  }

  /** A job in a worker's hands cannot be removed, and is waited for. */
  async #takeBack(): Promise<void> {
    const remove = async (id: string) => {
      if (!this.#link.isUp || (await this.#queue.remove(id)) === 1) this.#remove(id)?.resolve(undefined);
    };
    await Promise.all([...this.#submitted.keys()].map(remove));
  }

  async #recordAbandoned(job: Job, reason: string): Promise<Outcome> {
    const { store: address, run, frame } = job;
    const store = await openStore(address);
    const error = { code: 'abandoned', message: `${frame.input}: ${reason}` };
    const outcome = await this.#options.outages.waitOut(address, () => publishFailure(store, run, frame, error));
    if (!hasResult(outcome)) this.#options.observe?.(job, outcome);
    return outcome;
  }

  async #sweep(): Promise<void> {
    if (this.#isWithdrawn) return this.#takeBack().catch(this.#link.note);
    if (!this.#link.isUp) return;
    this.#noticeNoWorker();
    if (this.#isSweeping || this.#submitted.size === 0) return;
    this.#isSweeping = true;
    await this.#resendLost().catch(this.#link.note);
    this.#isSweeping = false;
  }

  /** Redis lost the job, or we missed its end. Either way a worker settles it, and segments only if there is no result. */
  async #resendLost(): Promise<void> {
    const all = [...this.#submitted.values()];
    // While frames keep ending, the oldest few tell whether anything was lost.
    const oldest = await this.#missingAmong(this.#quietSweeps > 1 ? all : all.slice(0, 50));
    // A job that has only just ended is missing too, until its event is read.
    const isLost = oldest.some((submission) => submission.isMissing && this.#submitted.has(submission.id));
    for (const submission of oldest) submission.isMissing = true;
    if (!isLost) return;
    const lost = (await this.#missingAmong(all)).filter(({ id }) => this.#submitted.has(id));
    for (const submission of lost) submission.isMissing = false;
    await this.#send(lost);
  }

  async #missingAmong(submissions: Submission[]): Promise<Submission[]> {
    const checks = submissions.map(({ id }) => ['exists', this.#link.key(id)]);
    const answers = await this.#link.redis.pipeline(checks).exec();
    return submissions.filter((_, index) => answers?.[index]?.[1] === 0);
  }

  #noticeNoWorker(): void {
    const { outages } = this.#options;
    this.#quietSweeps = this.#submitted.size > 0 ? this.#quietSweeps + 1 : 0;
    if (this.#link.workerCount > 0) return outages.end(workerPlace);
    if (this.#quietSweeps < sweepsBeforeNoWorker) return;
    const advice = 'Start "segline worker", of this version, with the same --redis and --queue.';
    outages.report(workerPlace, `No worker is on the queue ${this.#link.name}. ${advice}`);
  }
}
