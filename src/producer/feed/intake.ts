// Takes each of a feed's frames to its outcome, and knows those that are under way.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Dispatcher } from '../../shared/contracts/dispatcher.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import { type Frame, postedKey } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { type EarlyResult, isFileless, type Outcome } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import { type Log, logOutcome } from '../../shared/service/log.ts';
import { bringsNewTags } from '../../shared/storage/captures.ts';
import { Backlog } from '../dispatch/backlog.ts';
import type { FeedItems } from '../items/feed-items.ts';
import type { Lifecycle } from '../lifecycle.ts';
import { Ended } from './ended.ts';
import type { JsonFolder, Kind } from './files.ts';
import { announce, fileAsEnded, type News, type Sender } from './message.ts';
import type { HeldPicture } from './pictures.ts';
import { type Arrival, advance, type Taken } from './taken.ts';

export interface IntakeOptions extends Sender {
  lifecycle: Lifecycle;
  /** Frames that were posted and have no outcome in the record yet. */
  posted: JsonFolder<Frame>;
  /** Frames are taken while it is still to come, as when Redis is away at the start. */
  dispatcher: Promise<Dispatcher>;
  log: Log;
  /** The most frames that wait in memory: live ones, and as many others. */
  backlog: number;
  deadlineMs?: number;
  keep?: Job['keep'];
  /** With `--track`. */
  items?: FeedItems;
  onOutcome(news: News): void;
}

// Frames that come together share a chunk of the record.
const listedWithinMs = 25;
const outcomeWithinMs = 200;
// A larger picture reaches a pool process sooner through the store.
const mostHandedBytes = 2 ** 24;

const priorityOf = (kind: Kind) => (kind === 'live' ? 'live' : 'archive');

export class Intake {
  readonly ended: Ended;
  readonly #options: IntakeOptions;
  readonly #taken = new Map<string, Taken>();
  readonly #counts = { live: 0, archive: 0 };
  /** Thousands of frames that come at once must leave the store free for the next live one. */
  readonly #turns = { live: pLimit(32), archive: pLimit(8), ending: pLimit(64) };
  readonly #steps = new Set<Promise<void>>();
  readonly #backlogs: Promise<Record<Job['kind'], Backlog>>;
  #open?: { dispatcher: Dispatcher; backlogs: Backlog[] };
  #stored: Promise<unknown> = Promise.resolve();
  #isStopped = false;

  constructor(options: IntakeOptions) {
    this.#options = options;
    this.ended = new Ended(options.run, options.keep === 'rejects' ? Date.now() : 0);
    this.#backlogs = new Promise((resolve) => {
      const open = (dispatcher: Dispatcher) => {
        const dispatch = ({ id }: Frame) => this.#dispatch(dispatcher, this.#taken.get(id));
        const [live, archive] = [new Backlog(dispatcher.window, dispatch), new Backlog(dispatcher.window, dispatch)];
        this.#open = { dispatcher, backlogs: [live, archive] };
        if (!this.#isStopped) resolve({ live, archive });
      };
      // The command reports a dispatcher that cannot be opened.
      options.dispatcher.then(open, () => {});
    });
  }

  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** Binds a new frame to the switch in force, so that its verdict is the same whenever it is done. */
  underSwitch = (frame: Frame): Frame => ({ ...frame, switch: this.#options.lifecycle.switches.length || undefined });

  hasRoom = (kind: Kind) => this.#counts[priorityOf(kind)] < this.#options.backlog;

  /** Takes a step in the store, and admits no further frame before it is done. */
  storeFirst = (step: () => Promise<void> = async () => {}): Promise<unknown> => {
    this.#stored = this.#stored.then(() => this.#options.lifecycle.patiently(step));
    // It fails only as the feed stops, and the frames that wait for it hear of that.
    this.#stored.catch(() => {});
    return this.#stored;
  };

  backlog(): { frames: number; oldestReceivedAt?: number; hasOld: boolean } {
    let [oldest, hasOld] = ['', false];
    for (const { frame, kind, isUnfinished } of this.#taken.values()) {
      if (!oldest || frame.receivedAt < oldest) oldest = frame.receivedAt;
      hasOld ||= kind === 'archive' || isUnfinished === true;
    }
    return { frames: this.#taken.size, oldestReceivedAt: oldest ? Date.parse(oldest) : undefined, hasOld };
  }

  /** A frame that is taken twice is done once. It keeps its first name and time, and takes any new tags. */
  take(arrival: Arrival): Taken {
    const { frame, kind, isPosted, isUnfinished } = arrival;
    const earlier = this.#taken.get(frame.id);
    if (!earlier) {
      const taken: Taken = { ...arrival, priority: priorityOf(kind), waiters: new Set() };
      this.#taken.set(frame.id, taken);
      this.#counts[taken.priority]++;
      const { picture } = arrival;
      const admit = () => (picture ? this.#admitPicture(taken, picture) : this.#admit(taken));
      this.#step(taken, () => (taken.admitted = this.#turns[taken.priority](admit).then((rest) => rest())));
      return taken;
    }
    const hasNewTags = bringsNewTags(frame, earlier.frame);
    if (hasNewTags) earlier.frame = { ...earlier.frame, tags: frame.tags };
    earlier.isUnfinished ||= isUnfinished;
    if (earlier.outcome && isPosted) earlier.next = arrival;
    earlier.isPosted ||= isPosted;
    if (hasNewTags && earlier.listed && !earlier.outcome) this.#list(earlier);
    return earlier;
  }

  underWay = (id: string) => this.#taken.get(id);

  /** Resolves once all that has been taken so far is in the record. */
  async listed(): Promise<void> {
    await Promise.all(Array.from(this.#taken.values(), ({ admitted }) => admitted as Promise<void>));
    await this.#options.lifecycle.record.flush();
  }

  /** Finishes the frames in hand. The rest are in the record, for the next start. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    const { dispatcher, backlogs = [] } = this.#open ?? {};
    for (const backlog of backlogs) backlog.stop();
    await dispatcher?.withdraw();
    await Promise.all(backlogs.map((backlog) => backlog.drained()));
    await this.#options.items?.close();
    while (this.#steps.size > 0) await Promise.all(this.#steps);
    for (const taken of this.#taken.values()) advance(taken, { isLeft: true });
    await Promise.all([dispatcher?.close(), this.#options.lifecycle.record.close()]);
  }

  /** A frame that the store can never hold must not stop the line. */
  #step(taken: Taken, run: () => Promise<void>): void {
    const fail = (error: unknown) => {
      if (this.#isStopped) return;
      this.#options.log.error({ frame: taken.frame.id, input: taken.frame.input }, messageOf(error));
      void this.#options.items?.ended(taken.frame);
      this.#forget(taken);
    };
    const step: Promise<void> = run().catch(fail);
    this.#steps.add(step);
    void step.then(() => this.#steps.delete(step));
  }

  /** Gives the steps that need no turn, since they may wait for other frames. */
  async #admit(taken: Taken): Promise<() => Promise<void>> {
    const { run, lifecycle, log } = this.#options;
    const [ended] = await Promise.all([lifecycle.patiently(() => this.ended.find(taken.frame.id)), this.#stored]);
    if (ended?.outcome) {
      const hasNewTags = bringsNewTags(taken.frame, ended.frame);
      taken.frame = hasNewTags ? { ...ended.frame, tags: taken.frame.tags } : ended.frame;
      taken.kind = hasNewTags ? 'late' : ended.kind;
      const { outcome } = ended;
      const conclude = async () => {
        if (!taken.isUnfinished || (await this.#track(taken))) await this.#conclude(taken, outcome, false);
      };
      if (!hasNewTags) return conclude;
    }
    log.debug({ frame: taken.frame.id, input: taken.frame.input }, 'Took a frame');
    // Workers go on while no feed runs.
    const stored = () => readOutcome(run.store, run.name, taken.frame);
    const outcome = taken.isUnfinished ? await lifecycle.patiently(stored) : ended?.outcome;
    return async () => {
      if (!(await this.#track(taken))) return;
      this.#list(taken);
      if (outcome) return this.#conclude(taken, outcome);
      // After a kill, its file could be taken with another reference or switch, and a first result would belong to nothing.
      if (!taken.isPosted) await lifecycle.record.flush(taken.listed);
      this.#queue(taken);
    };
  }

  /** With `--track`, gives the frame its place among the others. False if the feed stops first. */
  async #track(taken: Taken): Promise<boolean> {
    const { items } = this.#options;
    const frame = items ? await items.taken(taken.frame, taken.kind) : taken.frame;
    if (frame?.earlierStrips) taken.frame = { ...taken.frame, earlierStrips: frame.earlierStrips };
    return frame !== undefined;
  }

  /** The picture gets one attempt, since its client can post it again, while waiting for a store would fill the memory. */
  async #admitPicture(taken: Taken, { bytes }: HeldPicture): Promise<() => Promise<void>> {
    const { run, lifecycle } = this.#options;
    // The local pool judges it from memory meanwhile. A worker has only the store.
    const { strips } = run.recipe;
    const isHanded = this.#open?.dispatcher.pool && bytes.length <= mostHandedBytes && !strips;
    if (!strips) void this.#track(taken);
    if (isHanded) this.#queue(taken);
    await run.store.put(postedKey(run.name, taken.frame) as string, bytes);
    return async () => {
      // Later strips are joined to it, so it takes its place only once it is stored.
      if (strips) await this.#track(taken);
      this.#list(taken);
      await lifecycle.record.flush(taken.listed);
      taken.picture = undefined;
      if (!isHanded) this.#queue(taken);
    };
  }

  #queue(taken: Taken): void {
    void this.#backlogs.then((backlogs) => backlogs[taken.priority].add([taken.frame]));
  }

  #list(taken: Taken): void {
    taken.listed = this.#options.lifecycle.list(taken.frame, { isLive: taken.priority === 'live' }, listedWithinMs);
  }

  async #dispatch(dispatcher: Dispatcher, taken?: Taken): Promise<void> {
    // The store has refused its picture meanwhile.
    if (!taken) return;
    const { lifecycle, deadlineMs } = this.#options;
    const submit = async () => {
      const job = { ...lifecycle.jobFor(taken.frame, taken.priority, deadlineMs), awaited: taken.awaited };
      const picture = taken.picture && { bytes: taken.picture.bytes, stored: taken.admitted as Promise<void> };
      const onVerdict = (early: EarlyResult) => advance(taken, { early });
      return dispatcher.submit(job, { picture, onVerdict });
    };
    const submitted = submit();
    this.#step(taken, () => submitted.then((outcome) => outcome && this.#conclude(taken, outcome)));
    await submitted.catch(() => {});
  }

  async #conclude(taken: Taken, outcome: Outcome, isNews = true): Promise<void> {
    const { lifecycle, posted, log, run, items } = this.#options;
    const { frame } = taken;
    advance(taken, { outcome });
    const isTracked = items?.ended(frame, outcome) ?? true;
    if (isNews) {
      this.#options.onOutcome(taken);
      logOutcome(log, { run: run.name, frame }, outcome);
      // Its file may be gone before the next feed starts, so no one is told of a frame that is not in the record.
      await lifecycle.record.flush(taken.listed);
      const tell = () => announce(this.#options, { frame, kind: taken.kind, outcome });
      await this.#turns.ending(() => lifecycle.patiently(tell));
    }
    // The next start takes up a frame that the saved items lack.
    if (!(await isTracked)) return;
    if (isNews) await this.#turns.ending(() => lifecycle.patiently(() => fileAsEnded(run, taken)));
    if (isNews || taken.isUnfinished) await lifecycle.end(outcome, outcomeWithinMs);
    if (isFileless(outcome)) await this.#discardFiles(taken);
    if (taken.isPosted && !taken.next) {
      await lifecycle.record.flush();
      await lifecycle.patiently(() => posted.delete(frame.id));
    }
    this.#forget(taken);
    if (taken.next) this.take(taken.next);
  }

  /** Only the record will have its outcome, so that must be stored before its picture goes. */
  async #discardFiles(taken: Taken): Promise<void> {
    const { run, lifecycle } = this.#options;
    this.ended.addFileless(taken);
    // On a busy line the next frame's listing takes the outcome along.
    await sleep(listedWithinMs);
    await lifecycle.record.flush();
    const key = postedKey(run.name, taken.frame);
    // Later strips are joined to a strip.
    if (key && !run.recipe.strips) await lifecycle.patiently(() => run.store.delete(key));
  }

  #forget(taken: Taken): void {
    if (this.#taken.get(taken.frame.id) !== taken) return;
    this.#taken.delete(taken.frame.id);
    this.#counts[taken.priority]--;
    advance(taken, { isLeft: true });
  }
}
