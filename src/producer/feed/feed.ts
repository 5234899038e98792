// A live line: the hot folder and the posts, joined to the intake, and taken up again after a stop.
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import pTimeout from 'p-timeout';
import type { FeedStatus } from '../../runs/record/producer-status.ts';
import { prunedBefore } from '../../runs/record/pruned.ts';
import { mendRecord } from '../../runs/record/rebuild.ts';
import { findRecorded } from '../../runs/record/run-index.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Frame, Tags } from '../../shared/contracts/frame.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { sizeAndTime } from '../../shared/storage/sources/files.ts';
import { Lifecycle } from '../lifecycle.ts';
import { checkpointFile, recall } from './checkpoint.ts';
import { type FeedState, inboxOf, stackSizeFile, stateFile } from './files.ts';
import { Framing } from './framing.ts';
import { HotFolder, type HotFolderOptions } from './hot-folder.ts';
import { Intake, type IntakeOptions } from './intake.ts';
import { type Message, messageFor, type News } from './message.ts';
import { Outbox } from './outbox.ts';
import { captureOfPost, Refusal } from './posted.ts';
import type { Receiver } from './receivers.ts';
import { addressOf, type SeenCapture, type SeenFile } from './seen.ts';
import { Wholeness } from './wholeness.ts';

type FeedOptions = Omit<HotFolderOptions, 'wholeness' | 'framing' | 'hasRoom' | 'take'> &
  Omit<IntakeOptions, 'lifecycle' | 'posted' | 'outboxes'> & {
    outages: Outages;
    receivers: Receiver[];
    /** No feed has followed this folder for this run before. */
    isFirstStart: boolean;
  };

const checkpointEveryMs = 600_000;
const storeAnswersWithinMs = 5000;
const clockSlackMs = 120_000;

/** A store that hangs must not hang the client. */
const promptly = <Value>(step: Promise<Value>) =>
  pTimeout(step, { milliseconds: storeAnswersWithinMs, message: 'it does not answer' });

export class Feed {
  readonly outboxes: Outbox[];
  readonly #parts: FeedOptions & IntakeOptions & HotFolderOptions;
  readonly #intake: Intake;
  readonly #hotFolder: HotFolder;
  readonly #startedAt = Date.now();
  #hasRecalled = Promise.resolve();
  #checkpoints?: NodeJS.Timeout;
  #isStopped = false;
  #hasStopped = false;

  /** From when it resolves, a new file is a live frame. */
  static async start(options: FeedOptions): Promise<Feed> {
    const { run, folder, line, stackSize, isFirstStart } = options;
    const earlier = (await stateFile(run, folder).get()) ?? { firstStartedAt: isFirstStart ? Date.now() : 0 };
    const state = { ...earlier, line, receivers: options.receivers.map(({ kind }) => kind) };
    await stateFile(run, folder).put(state);
    if (stackSize) await stackSizeFile(run, folder).put({ folder, bands: stackSize });
    const feed = new Feed(options, state);
    await feed.#hotFolder.start();
    return feed;
  }

  private constructor(options: FeedOptions, state: FeedState) {
    const { run, folder, log, receivers, isFirstStart } = options;
    this.outboxes = receivers.map((receiver) => new Outbox(receiver, inboxOf(run, folder, receiver.kind), log));
    const storeFirst = (step: () => Promise<void>) => void this.#intake.storeFirst(step);
    this.#parts = {
      ...options,
      outboxes: this.outboxes,
      lifecycle: new Lifecycle(options),
      posted: inboxOf(run, folder, 'posted'),
      wholeness: new Wholeness(options, run.recipe),
      framing: new Framing({ ...options, storeFirst }),
      hasRoom: (kind) => this.#intake.hasRoom(kind),
      take: (frame, kind, { touchedAt }) => {
        const isSilent = kind === 'archive' && (isFirstStart || touchedAt < state.firstStartedAt);
        this.#intake.take({ frame: isSilent ? { ...frame, isSilent } : frame, kind });
      },
    };
    this.#intake = new Intake(this.#parts);
    this.#hotFolder = new HotFolder(this.#parts);
  }

  /** What holds up frames just now. A receiver never does. */
  problems = () => [...this.#parts.outages.problems(), ...this.#hotFolder.problems()];

  status(): FeedStatus {
    const { folder, stackSize } = this.#parts;
    const { frames, oldestReceivedAt, hasOld } = this.#intake.backlog();
    const backlog = { frames: frames + this.#hotFolder.heldBack.size, oldestReceivedAt };
    const undelivered = this.outboxes.flatMap(({ problem }) => problem ?? []);
    const isCatchingUp = hasOld || !this.#checkpoints;
    return { folder, stackSize, backlog, isCatchingUp, undelivered, hasStopped: this.#hasStopped };
  }

  /** Takes what an earlier feed left undone, and then the files that came while there was none. */
  async catchUp(): Promise<void> {
    const recalled = this.#takeUnfinished();
    this.#hasRecalled = Promise.allSettled([recalled]).then(() => {});
    await this.#hotFolder.takeOld(await recalled);
    if (this.#isStopped) return;
    this.#checkpoints = setInterval(() => void this.#checkpoint(), checkpointEveryMs);
    this.#parts.log.info({}, 'Looked through the files that were there at the start');
    await this.#checkpoint();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#checkpoints);
    this.#hotFolder.stop();
    await this.#intake.stop();
    await Promise.all(this.outboxes.map((outbox) => outbox.close()));
    if (this.#checkpoints) await this.#checkpoint();
    this.#hasStopped = true;
    // The clients that were waiting get their answers.
    await sleep(20);
  }

  /** Resolves once the frame is in the store's inbox, or with `waitMs` once it has ended. */
  async post(path: string, tags: Tags, waitMs: number): Promise<Message> {
    const { wholeness, framing, posted } = this.#parts;
    const capture = await captureOfPost(path, this.#parts, (address) => this.#hotFolder.folderOf(address));
    const [{ fault }, found] = await Promise.all([wholeness.judge(capture), framing.frameOf(capture)]);
    if (this.#isStopped) throw new Refusal(503, 'stopping', 'The feed is stopping.');
    if (!this.#intake.hasRoom('live')) throw new Refusal(503, 'full', 'The backlog is full. Post it again later.');
    const earlier = await promptly(this.#findEarlier(capture, found));
    if (earlier?.isPruned) return messageFor(this.#parts, earlier);
    const news = { frame: { ...(earlier?.frame ?? { ...found, fault }), tags }, kind: 'live' } as const;
    const stored = this.#intake.storeFirst().then(() => posted.put(news.frame.id, news.frame));
    await promptly(stored).catch((error: unknown) => {
      throw new Refusal(503, 'outage', `The store cannot take the frame: ${messageOf(error)}. Post it again later.`);
    });
    this.#intake.take({ ...news, isPosted: true });
    // It is in the inbox, so the client gets its id even if the store has gone since.
    const ended = waitMs > 0 ? await this.lookUp(news.frame.id, waitMs).catch(() => undefined) : undefined;
    return ended ?? messageFor(this.#parts, news);
  }

  async lookUp(id: string, waitMs: number): Promise<Message | undefined> {
    const find = () => this.#find(id, waitMs);
    const found = (await find()) ?? (await promptly(this.#hasRecalled).then(find));
    return found && promptly(messageFor(this.#parts, found));
  }

  #find = async (id: string, waitMs = 0) =>
    (await this.#intake.findUnderWay(id, waitMs)) ?? promptly(this.#intake.findEnded(id));

  /** The frame of a posted file where its id alone would not find it: pruned, or taken with no digest. */
  async #findEarlier(capture: SeenCapture, found: Frame): Promise<(News & { isPruned?: boolean }) | undefined> {
    const { run, framing } = this.#parts;
    const touchedAt = Math.max(...capture.files.map((file) => file.touchedAt));
    const plainly = (file: SeenFile) => ({ address: addressOf(file), version: sizeAndTime(file.version) });
    const { id } = framing.plainFrameOf(capture, plainly);
    const plain = id !== found.id && touchedAt < this.#startedAt ? await this.#find(id) : undefined;
    if (plain || touchedAt > (await prunedBefore(run)) || (await this.#find(found.id))) return plain;
    const entry = await findRecorded(run, found.id, touchedAt - clockSlackMs);
    return entry?.outcome && { ...entry, kind: 'late', isPruned: true };
  }

  async #takeUnfinished() {
    const { run, folder, posted, lifecycle, outages, log } = this.#parts;
    const read = (id: string) => lifecycle.patiently(() => posted.get(id));
    const frames = await pMap(await lifecycle.patiently(() => posted.ids()), read, { concurrency: 8 });
    for (const frame of frames.filter((frame) => !!frame).sort((a, b) => (a.receivedAt < b.receivedAt ? -1 : 1))) {
      this.#intake.take({ frame, kind: 'live', isPosted: true, isUnfinished: true });
    }
    const slowly = <Value>(step: () => Promise<Value>) => outages.waitOut(run.store.address, step, { isLong: true });
    const mended = await slowly(() => mendRecord(run));
    if (mended > 0) log.warn({}, `The record lacked ${mended} frames, which were written back from their own files`);
    const { known, unfinished } = await slowly(() => recall(run, folder, this.#hotFolder.has));
    for (const { frame, isLive } of unfinished) {
      this.#intake.take({ frame, kind: isLive ? 'live' : 'archive', isUnfinished: true });
    }
    return known;
  }

  /** It only saves time, so one that fails is left for the next. */
  async #checkpoint(): Promise<void> {
    const { run, folder, log } = this.#parts;
    const since = this.#intake.backlog().oldestReceivedAt ?? Date.now();
    const checkpoint = { since, marks: this.#hotFolder.marks('taken'), failed: this.#hotFolder.marks('failed') };
    const saved = this.#intake.listed().then(() => checkpointFile(run, folder).put(checkpoint));
    await saved.catch((error: unknown) => log.debug({}, `No checkpoint was saved: ${messageOf(error)}`));
  }
}
