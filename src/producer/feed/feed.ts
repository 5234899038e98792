// A live line: the hot folder and the posts, joined to the intake, and taken up again after a stop.
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { FeedStatus } from '../../runs/record/producer-status.ts';
import { mendRecord } from '../../runs/record/rebuild.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import { isPostsOnly, postedKey } from '../../shared/contracts/frame.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { OverlapWatch } from '../items/overlap-watch.ts';
import type { FeedItems, FeedItemsOptions } from '../items/feed-items.ts';
import { Lifecycle } from '../lifecycle.ts';
import { CameraWatch } from './camera-watch.ts';
import { checkpointFile, recall } from './checkpoint.ts';
import { type FeedState, inboxOf, stackSizeFile, stateFile } from './files.ts';
import { Framing, markOf } from './framing.ts';
import { takeOverFrames, takeOverMessages } from './handover.ts';
import { HotFolder, type HotFolderOptions } from './hot-folder.ts';
import { Intake, type IntakeOptions } from './intake.ts';
import { Outbox } from './outbox.ts';
import { Posts } from './posts.ts';
import type { Receiver } from './receivers.ts';
import type { FedRun, Start } from './starts.ts';
import { Switching } from './switching.ts';
import { Wholeness } from './wholeness.ts';

type FeedOptions = Omit<HotFolderOptions, 'wholeness' | 'framing' | 'hasRoom' | 'take'> &
  Omit<IntakeOptions, 'lifecycle' | 'posted' | 'outboxes' | 'items' | 'onOutcome'> &
  Pick<FeedItemsOptions, 'onItem'> & {
    outages: Outages;
    receivers: Receiver[];
    start: Start;
    /** The runs that the line has had on this folder before this start, which may include this one. */
    lineRuns: FedRun[];
  };

const checkpointEveryMs = 600_000;
const picturesInDoubt = 200;

export class Feed {
  readonly outboxes: Outbox[];
  readonly posts: Posts;
  readonly switching: Switching;
  readonly camera = new CameraWatch();
  readonly #parts: FeedOptions & IntakeOptions & HotFolderOptions;
  readonly #intake: Intake;
  readonly #hotFolder?: HotFolder;
  /** The marks of the files whose messages the line's other runs have seen to. */
  readonly #settled = new Set<string>();
  readonly #stopping = new AbortController();
  #checkpoints?: NodeJS.Timeout;
  #hasStopped = false;

  /** From when it resolves, a new file is a live frame. */
  static async start(options: FeedOptions): Promise<Feed> {
    const { run, folder, line, stackSize, lineRuns } = options;
    const firstStartedAt = Math.min(Date.now(), ...lineRuns.map(({ state }) => state?.firstStartedAt ?? 0));
    const earlier = (await stateFile(run, folder).get()) ?? { firstStartedAt };
    const state = { ...earlier, line, receivers: options.receivers.map(({ kind }) => kind) };
    await stateFile(run, folder).put(state);
    if (stackSize) await stackSizeFile(run, folder).put({ folder, bands: stackSize });
    const lifecycle = new Lifecycle(options);
    await lifecycle.readSwitches();
    const outboxes = options.receivers.map(
      (receiver) => new Outbox(receiver, inboxOf(run, folder, receiver.kind), options.log),
    );
    const tracking = run.recipe.track ? await import('../items/feed-items.ts') : undefined;
    const items = await tracking?.FeedItems.open({ ...options, outboxes, lifecycle });
    const feed = new Feed(options, state, { lifecycle, outboxes, items });
    await feed.switching.save();
    void feed.switching.follow(feed.#stopping.signal);
    await feed.#hotFolder?.start();
    return feed;
  }

  private constructor(
    options: FeedOptions,
    state: FeedState,
    opened: { lifecycle: Lifecycle; outboxes: Outbox[]; items?: FeedItems },
  ) {
    const { run, folder, log, lineRuns } = options;
    const { lifecycle, outboxes, items } = opened;
    const overlap = items ? undefined : new OverlapWatch((notice) => log.warn({}, notice));
    this.switching = new Switching({ ...options, lifecycle });
    this.outboxes = outboxes;
    const storeFirst = (step: () => Promise<void>) => void this.#intake.storeFirst(step);
    this.#parts = {
      ...options,
      ...opened,
      posted: inboxOf(run, folder, 'posted'),
      wholeness: new Wholeness(options, this.switching.recipe),
      framing: new Framing({ ...options, storeFirst }),
      hasRoom: (kind) => this.#intake.hasRoom(kind),
      take: (frame, kind, { touchedAt }) => {
        const predatesLine = lineRuns.length === 0 || touchedAt < state.firstStartedAt;
        const isSilent =
          kind === 'archive' && (predatesLine || frame.files.every((file) => this.#settled.has(markOf(file))));
        const marks = { ...(isSilent && { isSilent }), ...(items && { arrivedAt: touchedAt }) };
        this.#intake.take({ frame: this.#intake.underSwitch({ ...frame, ...marks }), kind });
      },
      onOutcome: ({ frame, kind, outcome }) => {
        if (outcome) overlap?.add(frame, outcome);
        if (kind === 'live' && hasResult(outcome)) this.camera.add(outcome);
      },
    };
    this.#intake = new Intake(this.#parts);
    this.#hotFolder = isPostsOnly(folder) ? undefined : new HotFolder(this.#parts);
    this.posts = new Posts(this.#parts, this.#intake, this.#hotFolder);
  }

  /** What holds up frames just now. A receiver never does. */
  problems = () => [...this.#parts.outages.problems(), ...(this.#hotFolder?.problems() ?? [])];

  status(): FeedStatus {
    const { folder, stackSize } = this.#parts;
    const { frames, oldestReceivedAt, hasOld } = this.#intake.backlog();
    const backlog = { frames: frames + (this.#hotFolder?.heldBack.size ?? 0), oldestReceivedAt };
    const undelivered = this.outboxes.flatMap(({ problem }) => problem ?? []);
    const isCatchingUp = hasOld || !this.#checkpoints;
    return { folder, stackSize, backlog, isCatchingUp, undelivered, hasStopped: this.#hasStopped };
  }

  /** Takes what an earlier feed left undone, and then the files that came while there was none. */
  async catchUp(): Promise<void> {
    const recalled = this.#takeUnfinished();
    this.posts.hasRecalled = Promise.allSettled([recalled]).then(() => {});
    const known = await recalled;
    await this.#hotFolder?.takeOld(known);
    if (this.#stopping.signal.aborted) return;
    const { items } = this.#parts;
    if (items) void Promise.resolve(this.#hotFolder?.untilOldTaken()).then(() => items.caughtUp());
    this.#checkpoints = setInterval(() => void this.#checkpoint(), checkpointEveryMs);
    this.#parts.log.info({}, 'Looked through the files that were there at the start');
    await this.#checkpoint();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    clearInterval(this.#checkpoints);
    this.#hotFolder?.stop();
    await this.#intake.stop();
    await Promise.all(this.outboxes.map((outbox) => outbox.close()));
    if (this.#checkpoints) await this.#checkpoint();
    this.#hasStopped = true;
    // The clients that were waiting get their answers.
    await sleep(20);
  }

  async #takeUnfinished() {
    const { run, folder, posted, lifecycle, outages, log } = this.#parts;
    const slowly = <Value>(step: () => Promise<Value>) => outages.waitOut(run.store.address, step, { isLong: true });
    const isThere = (address: string) => this.#hotFolder?.has(address) ?? false;
    for (const earlier of this.#parts.lineRuns.filter((fed) => fed.run.name !== run.name)) {
      // Damage in an old run must not stop the line.
      await slowly(() => this.#takeOver(earlier, isThere)).catch((error: unknown) =>
        log.error({}, `Not all of the run ${earlier.run.name} was taken over: ${messageOf(error)}`),
      );
    }
    const read = (id: string) => lifecycle.patiently(() => posted.get(id));
    const frames = await pMap(await lifecycle.patiently(() => posted.ids()), read, { concurrency: 8 });
    for (const frame of frames.filter((frame) => !!frame).sort((a, b) => (a.receivedAt < b.receivedAt ? -1 : 1))) {
      this.#intake.take({ frame, kind: 'live', isPosted: true, isUnfinished: true });
    }
    const mended = await slowly(() => mendRecord(run));
    if (mended > 0) log.warn({}, `The record lacked ${mended} frames, which were written back from their own files`);
    const { known, unfinished, fileless } = await slowly(() => recall(run, folder, isThere));
    for (const entry of fileless) this.#intake.ended.addFileless({ ...entry, kind: entry.isLive ? 'live' : 'archive' });
    for (const { frame, isLive } of unfinished) {
      this.#intake.take({ frame, kind: isLive ? 'live' : 'archive', isUnfinished: true });
    }
    // A kill may have come between a frame's outcome and the removal of its picture.
    const inDoubt = run.recipe.strips ? [] : fileless.slice(-picturesInDoubt);
    const pictures = inDoubt.flatMap(({ frame }) => postedKey(run.name, frame) ?? []);
    await slowly(() => pMap(pictures, (key) => run.store.delete(key), { concurrency: 8 }));
    return known;
  }

  async #takeOver(earlier: FedRun, isThere: (address: string) => boolean): Promise<void> {
    await takeOverMessages(this.#parts, earlier);
    if (!this.switching.start.follows.includes(earlier.run.name)) return;
    for (const mark of await takeOverFrames(this.#parts, earlier.run, isThere)) this.#settled.add(mark);
  }

  /** It only saves time, so one that fails is left for the next. */
  async #checkpoint(): Promise<void> {
    const { run, folder, log } = this.#parts;
    const since = this.#intake.backlog().oldestReceivedAt ?? Date.now();
    const checkpoint = {
      since,
      marks: this.#hotFolder?.marks('taken') ?? [],
      failed: this.#hotFolder?.marks('failed'),
    };
    const save = async () => {
      await this.#intake.listed();
      await checkpointFile(run, folder).put(checkpoint);
      if (this.switching.start.follows.length > 0) await this.switching.save({ follows: [] });
    };
    await save().catch((error: unknown) => log.debug({}, `No checkpoint was saved: ${messageOf(error)}`));
  }
}
