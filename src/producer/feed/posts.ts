// What a feed does for its HTTP clients: takes a posted path or picture, and looks a frame up.
import pTimeout from 'p-timeout';
import { prunedBefore } from '../../runs/record/pruned.ts';
import { findRecorded } from '../../runs/record/run-index.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import type { Frame, Tags } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { sizeAndTime } from '../../shared/storage/sources/files.ts';
import type { HotFolder, HotFolderOptions } from './hot-folder.ts';
import type { Intake, IntakeOptions } from './intake.ts';
import { earlyMessageFor, type Message, messageFor, type News } from './message.ts';
import { frameOfPicture, type PostedPicture, requirePicture } from './pictures.ts';
import { captureOfPost, Refusal } from './posted.ts';
import { addressOf, type SeenCapture, type SeenFile } from './seen.ts';
import { untilItHas } from './taken.ts';

const storeAnswersWithinMs = 5000;
const clockSlackMs = 120_000;

/** A store that hangs must not hang the client. */
const promptly = <Value>(step: Promise<Value>) =>
  pTimeout(step, { milliseconds: storeAnswersWithinMs, message: 'it does not answer' });

function refuseForStore(error: unknown): never {
  if (error instanceof Refusal) throw error;
  throw new Refusal(503, 'outage', `The store cannot take the frame: ${messageOf(error)}. Post it again later.`);
}

export class Posts {
  /** Settles once the frames that an earlier feed left are known. */
  hasRecalled = Promise.resolve();
  readonly #parts: IntakeOptions & HotFolderOptions;
  readonly #intake: Intake;
  readonly #hotFolder?: HotFolder;
  readonly #startedAt = Date.now();

  constructor(parts: IntakeOptions & HotFolderOptions, intake: Intake, hotFolder?: HotFolder) {
    this.#parts = parts;
    this.#intake = intake;
    this.#hotFolder = hotFolder;
  }

  requireRoom(): void {
    if (this.#intake.isStopped) throw new Refusal(503, 'stopping', 'The feed is stopping.');
    if (!this.#intake.hasRoom('live')) throw new Refusal(503, 'full', 'The backlog is full. Post it again later.');
  }

  /** Resolves once the frame is in the store's inbox, or with `waitMs` once it has ended. */
  async takePath(path: string, tags: Tags, waitMs: number): Promise<Message> {
    const { wholeness, framing, posted } = this.#parts;
    const hotFolder = this.#hotFolder;
    if (!hotFolder)
      throw new Refusal(400, 'no-folder', "This feed has no folder. Post the picture's bytes to /images.");
    const capture = await captureOfPost(path, this.#parts, (address) => hotFolder.folderOf(address));
    const [{ fault }, found] = await Promise.all([wholeness.judge(capture), framing.frameOf(capture)]);
    this.requireRoom();
    const earlier = await promptly(this.#findEarlier(capture, found));
    if (earlier?.isOnlyRecorded) return messageFor(this.#parts, earlier);
    const frame = { ...(earlier?.frame ?? this.#intake.underSwitch({ ...found, fault })), tags };
    await promptly(this.#intake.storeFirst().then(() => posted.put(frame.id, frame))).catch(refuseForStore);
    this.#intake.take({ frame, kind: 'live', isPosted: true });
    // It is in the inbox, so the client gets its id even if the store has gone since.
    const ended = waitMs > 0 ? await this.lookUp(frame.id, waitMs).catch(() => undefined) : undefined;
    return ended ?? messageFor(this.#parts, { frame, kind: 'live' });
  }

  /** Resolves once the frame is in the store and has what is `awaited`, or has waited `waitMs` or until its deadline. */
  async takePicture(picture: PostedPicture, waitMs: number, awaited: Job['awaited']): Promise<Message> {
    const { deadlineMs = Number.POSITIVE_INFINITY } = this.#parts;
    const deadline = Date.parse(picture.receivedAt) + deadlineMs;
    const byDeadline = (mostMs: number) => Math.max(1, Math.min(mostMs, deadline - Date.now()));
    const message = 'there is no verdict, and the frame is not stored yet';
    // A strip's objects are settled only after it is encoded.
    const isToldEarly = waitMs > 0 && !this.#parts.run.recipe.strips;
    const stored = pTimeout(this.#store(picture, isToldEarly ? awaited : undefined), {
      milliseconds: byDeadline(storeAnswersWithinMs),
      message,
    });
    const news = await stored.catch(refuseForStore);
    const taken = waitMs > 0 && this.#intake.underWay(news.frame.id);
    if (taken) await untilItHas(taken, 'early', byDeadline(waitMs));
    return news.outcome ? promptly(messageFor(this.#parts, news)) : earlyMessageFor(this.#parts, news);
  }

  async lookUp(id: string, waitMs: number): Promise<Message | undefined> {
    const find = () => this.#find(id, waitMs);
    const found = (await find()) ?? (await promptly(this.hasRecalled).then(find));
    return found && promptly(messageFor(this.#parts, found));
  }

  /** What it gives gains the verdict and the outcome as they come. */
  async #store(picture: PostedPicture, awaited: Job['awaited']): Promise<News> {
    const { run, folder } = this.#parts;
    try {
      await requirePicture(picture);
      const frame = this.#intake.underSwitch(frameOfPicture(run, folder, picture));
      const ended = picture.key !== undefined && (await this.hasRecalled.then(() => this.#intake.ended.find(frame.id)));
      if (ended && ended.outcome) return ended;
      this.requireRoom();
      const taken = this.#intake.take({ frame, kind: 'live', picture, awaited });
      await taken.admitted;
      return taken;
    } finally {
      picture.release();
    }
  }

  async #find(id: string, waitMs = 0): Promise<News | undefined> {
    const taken = this.#intake.underWay(id);
    if (taken) await untilItHas(taken, 'outcome', waitMs);
    return taken ?? promptly(this.#intake.ended.find(id));
  }

  /** The frame of a posted file where its id alone would not find it: with no files left, or taken with no digest. */
  async #findEarlier(capture: SeenCapture, found: Frame): Promise<(News & { isOnlyRecorded?: boolean }) | undefined> {
    const { run, framing } = this.#parts;
    const touchedAt = Math.max(...capture.files.map((file) => file.touchedAt));
    const plainly = (file: SeenFile) => ({ address: addressOf(file), version: sizeAndTime(file.version) });
    const { id } = framing.plainFrameOf(capture, plainly);
    const plain = id !== found.id && touchedAt < this.#startedAt ? await this.#find(id) : undefined;
    if (plain) return plain;
    const findableSince = Math.max(await prunedBefore(run), this.#intake.ended.since);
    if (touchedAt > findableSince || (await this.#find(found.id))) return undefined;
    const entry = await findRecorded(run, found.id, touchedAt - clockSlackMs);
    return entry?.outcome && { ...entry, kind: 'late', isOnlyRecorded: true };
  }
}
