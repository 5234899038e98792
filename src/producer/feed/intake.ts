// Takes each of a feed's frames to its outcome.
import pLimit from 'p-limit';
import type { Run } from '../../runs/record/run-file.ts';
import type { Dispatcher } from '../../shared/contracts/dispatcher.ts';
import { type FrameError, messageOf } from '../../shared/contracts/errors.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { hasResult, type Outcome } from '../../shared/contracts/result.ts';
import { publishFailure } from '../../shared/contracts/result-files.ts';
import { type Log, logOutcome } from '../../shared/service/log.ts';
import type { FrameObserver } from '../../shared/service/metrics.ts';
import { bringsNewTags } from '../../shared/storage/captures.ts';
import { Backlog } from '../dispatch/backlog.ts';
import type { Ledger } from './ledger.ts';
import { wrongStackSize } from './stack-size.ts';

export interface IntakeOptions {
  run: Run;
  line: string;
  ledger: Ledger;
  /** Frames are taken while it is still to come, as when Redis is away at the start. */
  dispatcher: Promise<Dispatcher>;
  log: Log;
  /** Hears of the outcomes that no pool gave. */
  observe: FrameObserver;
  /** The most frames of each kind that wait in memory. */
  backlog: number;
  settleMs: number;
  deadlineMs?: number;
  stack?: number;
}

export interface Arrival {
  kind: Job['kind'];
  /** For how long its files have not changed. */
  stillMs: number;
  /** Why it fails without being read. */
  fault?: FrameError;
  /** It has an entry in the inbox. */
  isPosted?: boolean;
  /** An earlier feed left it without an outcome in the record. */
  isUnfinished?: boolean;
}

interface Taken extends Arrival {
  frame: Frame;
  settlesAt: number;
  admitted?: Promise<void>;
  listed?: Promise<void>;
  hasBegun?: boolean;
  outcome?: Outcome;
  /** Posts that came while its outcome was being written down. */
  afterwards?: () => void;
  waiters: Set<() => void>;
}

export class Intake {
  readonly #options: IntakeOptions;
  readonly #taken = new Map<string, Taken>();
  readonly #counts = { live: 0, archive: 0 };
  /** Thousands of frames that come at once must leave the store free for the next live one. */
  readonly #turns = { live: pLimit(32), archive: pLimit(8) };
  readonly #endings = pLimit(64);
  readonly #steps = new Set<Promise<void>>();
  readonly #backlogs: Promise<Record<Job['kind'], Backlog>>;
  #open?: { dispatcher: Dispatcher; backlogs: Backlog[] };
  #isStopped = false;

  constructor(options: IntakeOptions) {
    this.#options = options;
    this.#backlogs = new Promise((resolve) => {
      const open = (dispatcher: Dispatcher) => {
        const dispatch = ({ id }: Frame) => this.#dispatch(dispatcher, this.#taken.get(id) as Taken);
        const [live, archive] = [new Backlog(dispatcher.window, dispatch), new Backlog(dispatcher.window, dispatch)];
        this.#open = { dispatcher, backlogs: [live, archive] };
        if (!this.#isStopped) resolve({ live, archive });
      };
      // The command reports a dispatcher that cannot be opened.
      options.dispatcher.then(open, () => {});
    });
  }

  hasRoom = (kind: Job['kind']) => this.#counts[kind] < this.#options.backlog;

  backlog(): { frames: number; oldestReceivedAt?: number } {
    let oldest: string | undefined;
    for (const { frame } of this.#taken.values()) if (!oldest || frame.receivedAt < oldest) oldest = frame.receivedAt;
    return { frames: this.#taken.size, oldestReceivedAt: oldest ? Date.parse(oldest) : undefined };
  }

  /** A frame that is taken twice is done once. It keeps its first name and time, and takes any new tags. */
  take(frame: Frame, arrival: Arrival): void {
    const earlier = this.#taken.get(frame.id);
    if (earlier) return this.#takeAgain(earlier, frame, arrival);
    const settlesAt = performance.now() + this.#options.settleMs - arrival.stillMs;
    const taken: Taken = { ...arrival, frame, settlesAt, waiters: new Set() };
    this.#taken.set(frame.id, taken);
    this.#counts[taken.kind]++;
    this.#step(taken, () => (taken.admitted = this.#turns[taken.kind](() => this.#admit(taken))));
  }

  /** Among the frames that are under way. With `waitMs`, it gives the frame that long to end. */
  async find(id: string, waitMs = 0): Promise<{ frame: Frame; outcome?: Outcome } | undefined> {
    const taken = this.#taken.get(id);
    if (!taken || taken.outcome || waitMs === 0 || this.#isStopped) return taken;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        taken.waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, waitMs);
      taken.waiters.add(wake);
    });
    return taken;
  }

  /** Resolves once all that has been taken so far is in the record. */
  async listed(): Promise<void> {
    await Promise.all([...this.#taken.values()].map((taken) => taken.admitted as Promise<void>));
    await this.#options.ledger.flush();
  }

  /** Finishes the frames in hand. The rest are in the record, for the next start. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    const { dispatcher, backlogs = [] } = this.#open ?? {};
    for (const backlog of backlogs) backlog.stop();
    await dispatcher?.withdraw();
    await Promise.all(backlogs.map((backlog) => backlog.drained()));
    while (this.#steps.size > 0) await Promise.all(this.#steps);
    for (const { waiters } of this.#taken.values()) for (const wake of waiters) wake();
    await dispatcher?.close();
  }

  #takeAgain(earlier: Taken, frame: Frame, arrival: Arrival): void {
    const hasNewTags = bringsNewTags(frame, earlier.frame);
    if (hasNewTags) earlier.frame = { ...earlier.frame, tags: frame.tags };
    earlier.isUnfinished ||= arrival.isUnfinished;
    if (earlier.outcome) {
      if (arrival.isPosted) earlier.afterwards = () => this.take(frame, arrival);
      return;
    }
    earlier.isPosted ||= arrival.isPosted;
    if (hasNewTags && earlier.listed)
      earlier.listed = this.#options.ledger.list(earlier.frame, earlier.kind === 'live');
  }

  /** A frame that the store can never hold must not stop the line. */
  #step(taken: Taken, run: () => Promise<void>): void {
    const step = run()
      .catch((error: unknown) => {
        if (this.#isStopped) return;
        this.#options.log.error({ frame: taken.frame.id, input: taken.frame.input }, messageOf(error));
        this.#forget(taken);
      })
      .finally(() => this.#steps.delete(step));
    this.#steps.add(step);
  }

  async #admit(taken: Taken): Promise<void> {
    const { ledger, log } = this.#options;
    const ended = await ledger.patiently(() => ledger.findEnded(taken.frame.id));
    if (ended) {
      const hasNewTags = bringsNewTags(taken.frame, ended.frame);
      taken.frame = hasNewTags ? { ...ended.frame, tags: taken.frame.tags } : ended.frame;
      if (ended.outcome && !hasNewTags && !taken.isUnfinished) return this.#conclude(taken, ended.outcome, false);
    }
    log.debug({ frame: taken.frame.id, input: taken.frame.input }, 'Took a frame');
    // Workers go on while no feed runs.
    const stored = taken.isUnfinished ? await ledger.patiently(() => ledger.outcomeOf(taken.frame)) : ended?.outcome;
    // A fault is stored before the frame is listed, or `runs resume` could segment it.
    const outcome = stored ?? (await this.#failIfFaulty(taken));
    taken.listed = ledger.list(taken.frame, taken.kind === 'live');
    if (outcome) return this.#conclude(taken, outcome);
    this.#enqueue(taken);
  }

  async #failIfFaulty(taken: Taken): Promise<Outcome | undefined> {
    const { stack, run, ledger, observe } = this.#options;
    const fault = (stack && wrongStackSize(taken.frame, stack)) || taken.fault;
    if (!fault) return undefined;
    const outcome = await ledger.patiently(() => publishFailure(run.store, run.name, taken.frame, fault));
    if (!hasResult(outcome)) observe(this.#jobFor(taken), outcome);
    return outcome;
  }

  #enqueue({ kind, frame }: Taken): void {
    void this.#backlogs.then((backlogs) => backlogs[kind].add([frame]));
  }

  #jobFor({ frame, kind, hasBegun }: Taken): Job {
    const { run, line, deadlineMs } = this.#options;
    const job: Job = { store: run.store.address, run: run.name, recipe: run.recipe, frame, kind, line };
    if (deadlineMs !== undefined && !hasBegun) job.deadline = Date.parse(frame.receivedAt) + deadlineMs;
    return job;
  }

  async #dispatch(dispatcher: Dispatcher, taken: Taken): Promise<void> {
    const submitted = dispatcher.submit(this.#jobFor(taken));
    this.#step(taken, async () => {
      const outcome = await submitted;
      if (outcome) await this.#conclude(taken, outcome);
    });
    await submitted.catch(() => {});
  }

  async #conclude(taken: Taken, outcome: Outcome, isNews = true): Promise<void> {
    const { ledger, log, run } = this.#options;
    const { frame } = taken;
    taken.outcome = outcome;
    for (const wake of taken.waiters) wake();
    if (isNews) {
      logOutcome(log, { run: run.name, frame }, outcome);
      await this.#endings(() => ledger.end(frame, outcome, taken.listed));
    }
    if (taken.isPosted && !taken.afterwards) await ledger.settlePost(frame.id);
    this.#forget(taken);
    taken.afterwards?.();
  }

  #forget(taken: Taken): void {
    this.#taken.delete(taken.frame.id);
    this.#counts[taken.kind]--;
    for (const wake of taken.waiters) wake();
  }
}
