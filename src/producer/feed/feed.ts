// A live line: the hot folder and the posts, joined to the intake, and taken up again after a stop.

import { setTimeout as sleep } from 'node:timers/promises';
import { pMapIterable } from 'p-map';
import pTimeout from 'p-timeout';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Frame, Tags } from '../../shared/contracts/frame.ts';
import type { Log } from '../../shared/service/log.ts';
import { recall, saveCheckpoint } from './checkpoint.ts';
import { shadesUsedBy } from './expected-references.ts';
import { inboxOf } from './files.ts';
import { HotFolder, type HotFolderOptions } from './hot-folder.ts';
import { Intake, type IntakeOptions } from './intake.ts';
import { Ledger, type LedgerOptions } from './ledger.ts';
import type { Message } from './message.ts';
import { Outbox } from './outbox.ts';
import { frameOfPost, Refusal } from './posted.ts';
import type { Receiver } from './receivers.ts';
import { saveStackSize } from './stack-size.ts';

type FeedOptions = Omit<HotFolderOptions, 'shades' | 'hasRoom' | 'take'> &
  Omit<IntakeOptions, 'ledger'> &
  Omit<LedgerOptions, 'outboxes'> & { receivers: Receiver[]; log: Log };

const checkpointEveryMs = 600_000;
const storeAnswersWithinMs = 5000;

/** A store that hangs must not hang the client. */
const promptly = <Value>(step: Promise<Value>) =>
  pTimeout(step, { milliseconds: storeAnswersWithinMs, message: 'it does not answer' });

export class Feed {
  readonly outboxes: Outbox[];
  readonly #intake: Intake;
  readonly #options: FeedOptions;
  readonly #ledger: Ledger;
  readonly #hotFolder: HotFolder;
  #hasRecalled: Promise<unknown> = Promise.resolve();
  #checkpoints?: NodeJS.Timeout;
  #isStopped = false;

  constructor(options: FeedOptions) {
    const { run, folder, log, receivers } = options;
    this.#options = options;
    this.outboxes = receivers.map((receiver) => new Outbox(receiver, inboxOf(run, folder, receiver.kind), log));
    this.#ledger = new Ledger({ ...options, outboxes: this.outboxes });
    this.#intake = new Intake({ ...options, ledger: this.#ledger });
    this.#hotFolder = new HotFolder({
      ...options,
      shades: shadesUsedBy(run.recipe),
      hasRoom: this.#intake.hasRoom,
      take: (frame, arrival) => this.#intake.take(frame, arrival),
    });
  }

  /** What holds up frames just now. A receiver never does. */
  problems(): string[] {
    const storeProblem = this.#options.outages.ongoing ? 'a store is away' : undefined;
    return [storeProblem, this.#hotFolder.problem].filter((problem) => problem !== undefined);
  }

  backlog(): { frames: number; oldestReceivedAt?: number } {
    const { frames, oldestReceivedAt } = this.#intake.backlog();
    return { frames: frames + this.#hotFolder.heldBack, oldestReceivedAt };
  }

  /** From when it resolves, a new file is a live frame. */
  async start(): Promise<void> {
    const { run, folder, stack } = this.#options;
    if (stack) await this.#ledger.patiently(() => saveStackSize(run, { folder, bands: stack }));
    await this.#hotFolder.start();
  }

  /** Takes what an earlier feed left undone, and then the files that came while there was none. */
  async catchUp(): Promise<void> {
    const recalled = this.#takeUnfinished();
    this.#hasRecalled = recalled;
    const known = await recalled;
    this.#hasRecalled = Promise.resolve();
    await this.#hotFolder.takeOld(known);
    if (this.#isStopped) return;
    this.#checkpoints = setInterval(() => void this.#checkpoint(), checkpointEveryMs);
    this.#options.log.info({}, 'Looked through the files that were there at the start');
    await this.#checkpoint();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#checkpoints);
    this.#hotFolder.stop();
    await this.#intake.stop();
    await Promise.all([this.#ledger.flush(), ...this.outboxes.map((outbox) => outbox.close())]);
    if (this.#checkpoints) await this.#checkpoint();
    // The clients that were waiting get their answers.
    await sleep(20);
  }

  /** Resolves once the frame is in the store's inbox, or with `waitMs` once it has ended. */
  async post(path: string, tags: Tags, waitMs: number): Promise<Message> {
    const namesBeside = (address: string) => this.#hotFolder.namesBeside(address);
    const frame = await frameOfPost(path, tags, { ...this.#options, namesBeside });
    if (this.#isStopped) throw new Refusal(503, 'stopping', 'The feed is stopping.');
    if (!this.#intake.hasRoom('live')) throw new Refusal(503, 'full', 'The backlog is full. Post it again later.');
    if (Object.keys(tags).length > 0) this.#hotFolder.posts.onPost();
    await promptly(this.#ledger.posted.put(frame.id, frame)).catch((error: unknown) => {
      throw new Refusal(503, 'outage', `The store cannot take the frame: ${messageOf(error)}. Post it again later.`);
    });
    this.#intake.take(frame, { kind: 'live', stillMs: 0, isPosted: true });
    // It is in the inbox, so the client gets its id even if the store has gone since.
    const ended = waitMs > 0 ? await this.lookUp(frame.id, waitMs).catch(() => undefined) : undefined;
    return ended ?? this.#ledger.describe(frame);
  }

  async lookUp(id: string, waitMs: number): Promise<Message | undefined> {
    const find = async () => (await this.#intake.find(id, waitMs)) ?? promptly(this.#ledger.findEnded(id));
    const found = (await find()) ?? (await promptly(this.#hasRecalled).then(find));
    return found && promptly(this.#ledger.describe(found.frame, found.outcome));
  }

  /** Gives the marks of the files that were taken before. */
  async #takeUnfinished(): Promise<Set<string>> {
    const { run, folder } = this.#options;
    const { posted, patiently } = this.#ledger;
    const read = (id: string) => patiently(() => posted.get(id));
    const frames: Frame[] = [];
    for await (const frame of pMapIterable(await patiently(() => posted.ids()), read, { concurrency: 8 }))
      if (frame) frames.push(frame);
    for (const frame of frames.sort((a, b) => (a.receivedAt < b.receivedAt ? -1 : 1))) {
      this.#intake.take(frame, { kind: 'live', stillMs: 0, isPosted: true, isUnfinished: true });
    }
    const { known, unfinished, expectsPosts } = await patiently(() => recall(run, folder));
    if (expectsPosts) this.#hotFolder.posts.onPost();
    for (const { frame, isLive } of unfinished) {
      this.#intake.take(frame, { kind: isLive ? 'live' : 'archive', stillMs: 0, isUnfinished: true });
    }
    return known;
  }

  /** It only saves time, so one that fails is left for the next. */
  async #checkpoint(): Promise<void> {
    const { run, folder, log } = this.#options;
    const since = this.#intake.backlog().oldestReceivedAt ?? Date.now();
    const marks = this.#hotFolder.takenMarks();
    try {
      await this.#intake.listed();
      await saveCheckpoint(run, folder, { since, marks, expectsPosts: this.#hotFolder.posts.waitMs > 0 });
    } catch (error) {
      log.debug({}, `No checkpoint was saved: ${messageOf(error)}`);
    }
  }
}
