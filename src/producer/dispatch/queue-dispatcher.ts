import { Queue, QueueEvents } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Dispatcher } from '../../shared/contracts/dispatcher.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import { type Job, jobIdOf } from '../../shared/contracts/job.ts';
import { hasResult, type Outcome } from '../../shared/contracts/result.ts';
import { publishFailure } from '../../shared/contracts/result-files.ts';
import type { Log } from '../../shared/service/log.ts';
import type { FrameObserver } from '../../shared/service/metrics.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { handBackMark, longestBlockMs, priorityOf, queueName, unlessAway } from '../../shared/service/queue.ts';
import { openStore } from '../../shared/storage/stores/open.ts';

interface QueueDispatcherOptions {
  /** The dispatcher closes it. */
  redis: Redis;
  queue: string;
  window: number;
  log: Log;
  outages: Outages;
  /** Hears of the frames that workers gave up. They count the others themselves. */
  observe?: FrameObserver;
}

interface Submission {
  id: string;
  job: Job;
  resolve(outcome: Outcome | undefined | Promise<Outcome>): void;
  outcome: Promise<Outcome | undefined>;
  /** The last sweep did not find it in Redis. */
  isMissing?: boolean;
}

const sweepIntervalMs = 1000;
const sweepsBeforeNoWorker = 3;
const handBackToldEveryMs = 60_000;

/** Hands frames to workers through BullMQ. It remembers what is in flight, so Redis may forget. */
export class QueueDispatcher implements Dispatcher {
  readonly window: number;
  readonly #options: QueueDispatcherOptions;
  readonly #queue: Queue;
  readonly #events: QueueEvents;
  readonly #submitted = new Map<string, Submission>();
  readonly #sweeper: NodeJS.Timeout;
  #unsent: Submission[] = [];
  #isSweeping = false;
  #isWithdrawn = false;
  #quietSweeps = 0;
  #handBackToldAt = 0;

  static async open(options: QueueDispatcherOptions): Promise<QueueDispatcher> {
    const queue = new Queue(queueName(options.queue), { connection: options.redis });
    // Listening from a known point misses no event of ours, and hears none from a frame's earlier attempt.
    const [last] = await options.redis.xrevrange(queue.toKey('events'), '+', '-', 'COUNT', 1);
    const events = new QueueEvents(queue.name, {
      connection: options.redis,
      lastEventId: last?.[0] ?? '0-0',
      blockingTimeout: longestBlockMs,
    });
    return new QueueDispatcher(options, queue, events);
  }

  private constructor(options: QueueDispatcherOptions, queue: Queue, events: QueueEvents) {
    this.window = options.window;
    this.#options = options;
    this.#queue = queue.on('error', this.#note);
    this.#events = events.on('error', this.#note);
    events.on('completed', ({ jobId, returnvalue }) => this.#remove(jobId)?.resolve(returnvalue as Outcome));
    events.on('failed', ({ jobId, failedReason }) => {
      if (failedReason.startsWith(handBackMark)) return this.#sendAgain(jobId, failedReason.slice(handBackMark.length));
      const submission = this.#remove(jobId);
      submission?.resolve(this.#recordAbandoned(submission.job, failedReason));
    });
    // It may have come back empty.
    options.redis.on('ready', () => void this.#send([...this.#submitted.values()]));
    this.#sweeper = setInterval(() => void this.#sweep(), sweepIntervalMs);
  }

  problems(): string[] {
    return this.#options.redis.status === 'ready' ? [] : ['Redis is away'];
  }

  submit(job: Job): Promise<Outcome | undefined> {
    const id = jobIdOf(job);
    const earlier = this.#submitted.get(id);
    if (earlier) return earlier.outcome;
    const submission = { id, job } as Submission;
    submission.outcome = new Promise((resolve) => (submission.resolve = resolve));
    this.#submitted.set(id, submission);
    this.#sendSoon(submission);
    return submission.outcome;
  }

  async withdraw(): Promise<void> {
    this.#isWithdrawn = true;
    await unlessAway(this.#options.redis, this.#takeBack());
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    const { redis } = this.#options;
    await unlessAway(redis, Promise.all([this.#events.close(), this.#queue.close()]).catch(this.#note));
    redis.disconnect();
  }

  // The connection logs an outage itself, once.
  readonly #note = (error: unknown) => this.#options.log.debug({}, messageOf(error));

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
    this.#options.log.warn({}, `A worker hands frames back, and they wait for one that sees the store: ${finding}`);
  }

  /** A job that does not get there is sent again later. One that is there already is ignored by BullMQ. */
  async #send(submissions: Submission[]): Promise<void> {
    if (submissions.length === 0 || this.#isWithdrawn || this.#options.redis.status !== 'ready') return;
    const jobs = submissions.map(({ id, job }) => ({
      name: job.kind,
      data: job,
      opts: { jobId: id, priority: priorityOf[job.kind], removeOnComplete: true, removeOnFail: true },
    }));
    await this.#queue.addBulk(jobs).catch((error: unknown) => {
      this.#options.log.warn({}, `Redis took no jobs, which will be sent again: ${messageOf(error)}`);
    });
  }

  /** A job in a worker's hands cannot be removed, and is waited for. */
  async #takeBack(): Promise<void> {
    const remove = async (id: string) => {
      const isAway = this.#options.redis.status !== 'ready';
      if (isAway || (await this.#queue.remove(id)) === 1) this.#remove(id)?.resolve(undefined);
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
    if (this.#isWithdrawn) return this.#takeBack().catch(this.#note);
    if (this.#isSweeping || this.#submitted.size === 0 || this.#options.redis.status !== 'ready') return;
    this.#isSweeping = true;
    await Promise.all([this.#resendLost(), this.#noticeNoWorker()]).catch(this.#note);
    this.#isSweeping = false;
  }

  /** Redis lost the job, or we missed its end. Either way a worker settles it, and segments only if there is no result. */
  async #resendLost(): Promise<void> {
    const all = [...this.#submitted.values()];
    // While frames keep ending, the oldest few tell whether anything was lost.
    const oldest = await this.#missingAmong(this.#quietSweeps > 0 ? all : all.slice(0, 50));
    // A job that has only just ended is missing too, until its event is read.
    const isLost = oldest.some((submission) => submission.isMissing && this.#submitted.has(submission.id));
    for (const submission of oldest) submission.isMissing = true;
    if (!isLost) return;
    const lost = (await this.#missingAmong(all)).filter(({ id }) => this.#submitted.has(id));
    for (const submission of lost) submission.isMissing = false;
    await this.#send(lost);
  }

  async #missingAmong(submissions: Submission[]): Promise<Submission[]> {
    const checks = submissions.map(({ id }) => ['exists', this.#queue.toKey(id)]);
    const answers = await this.#options.redis.pipeline(checks).exec();
    return submissions.filter((_, index) => answers?.[index]?.[1] === 0);
  }

  async #noticeNoWorker(): Promise<void> {
    if (++this.#quietSweeps % 60 !== sweepsBeforeNoWorker || (await this.#queue.getWorkersCount()) > 0) return;
    const { name } = this.#queue;
    this.#options.log.warn(
      { queue: name },
      `No worker is on the queue ${name}. Start "segline worker", of this version, with the same --redis and --queue.`,
    );
  }
}
