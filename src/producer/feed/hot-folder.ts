// Turns the changes in a tree of folders into frames, each once its files are whole.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { familyOf, findCaptures, isImageName } from '../../imaging/naming.ts';
import { FrameError } from '../../shared/contracts/errors.ts';
import { createFrame, type Frame, type InputFile } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { nameOf, parentOf, pathWithin } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { inBatches } from '../in-batches.ts';
import { ExpectedPosts } from './expected-posts.ts';
import { ExpectedReferences, type Shade } from './expected-references.ts';
import type { Arrival } from './intake.ts';
import { Losses } from './losses.ts';
import { addressOf, asInput, lastChangeOf, type SeenCapture, type SeenFile, SeenFolder, servesFolder } from './seen.ts';
import { type StillnessOptions, wholeAt } from './stillness.ts';
import { Tree, type TreeOptions } from './tree.ts';

export interface HotFolderOptions extends StillnessOptions, Omit<TreeOptions, 'onChange' | 'onLoss'> {
  folder: string;
  /** It takes nothing, and only knows the names. */
  postedOnly: boolean;
  /** Those for which a capture's own references are applied. */
  shades: Shade[];
  hasRoom(kind: Job['kind']): boolean;
  take(frame: Frame, arrival: Arrival): void;
}

const roomCheckMs = 100;
const mostOldTimers = 1000;
const betweenWritesMs = 20;
/** From here on, listing a folder would add much to a post's latency. */
const manyNames = 1000;

/** Stands for one version of one file. */
export const markOf = ({ address, version }: InputFile) => `${version} ${address}`;

function unreferenced({ input }: Frame, lacking: Shade[]): FrameError {
  const finding = `${input} got no ${lacking.join(' or ')} reference within --patience, though the captures before it had one`;
  return new FrameError('truncated', `${finding}. It is done if that comes, and "segline runs retry" does it without.`);
}

export class HotFolder {
  readonly posts = new ExpectedPosts();
  readonly #options: HotFolderOptions;
  readonly #tree: Tree;
  readonly #references: ExpectedReferences;
  readonly #losses: Losses;
  readonly #timers = new Map<SeenFile, NodeJS.Timeout>();
  /** The main files of captures that failed for want of references, which may yet come. */
  readonly #unreferenced = new Set<SeenFile>();
  /** Whole frames for which the backlog has no room, oldest first. */
  readonly #heldBack = new Set<SeenFile>();
  readonly #changingSince = new WeakMap<SeenFile, number>();
  #isLettingIn = false;
  #isStopped = false;

  constructor(options: HotFolderOptions) {
    this.#options = options;
    this.#references = new ExpectedReferences(options.shades, options);
    this.#losses = new Losses(options.settleMs + 2 * options.pollMs, (frame) =>
      options.take(frame, { kind: 'live', stillMs: Number.POSITIVE_INFINITY }),
    );
    const root = new SeenFolder(options.folder, options.stack ? () => 'stack' : familyOf);
    const onChange = (file: SeenFile) => {
      this.#losses.onSeen(file);
      this.#noticeRestless(file);
      if (file.arrival === 'written') this.#considerIn(betweenWritesMs, file);
      // By then any event of a write that is under way has been heard.
      else void nextTurn().then(() => this.#consider(file));
    };
    this.#tree = new Tree(root, { ...options, onChange, onLoss: (file) => this.#onLoss(file) });
  }

  get problem(): string | undefined {
    return this.#tree.root.problem;
  }

  get heldBack(): number {
    return this.#heldBack.size;
  }

  start = () => this.#tree.start();

  stop(): void {
    this.#isStopped = true;
    this.#tree.stop();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#losses.flush();
  }

  /** Takes the files that were there at the start, but for those whose marks are known. */
  async takeOld(known: Set<string>): Promise<void> {
    if (this.#options.postedOnly) return;
    const old = [...this.#tree.root.everyFile()].filter((file) => file.isOld);
    const untaken: SeenFile[] = [];
    for (const files of inBatches(old, 32)) {
      await this.#lookAt(files.filter((file) => !file.version));
      if (this.#isStopped) return;
      for (const file of files) if (file.isOld && !known.has(markOf(asInput(file)))) untaken.push(file);
    }
    for (const file of untaken) file.isTaken = false;
    for (const file of untaken) {
      while (!this.#isStopped && (!this.#options.hasRoom('archive') || this.#timers.size > mostOldTimers)) {
        await sleep(roomCheckMs);
      }
      if (this.#isStopped) return;
      await this.#consider(file);
    }
  }

  /** Of the files that are in the folder now and part of a frame. */
  takenMarks(): string[] {
    if (this.#options.postedOnly) return [];
    return [...this.#tree.root.everyFile()].filter((file) => file.isTaken).map((file) => markOf(asInput(file)));
  }

  /** In a full folder, the names beside a file that may belong to its capture. They may be a poll behind the disk. */
  namesBeside(address: string): string[] | undefined {
    const path = pathWithin(this.#options.folder, parentOf(address))?.split('/') ?? [];
    const folder = path.reduce<SeenFolder | undefined>((above, name) => above?.folders.get(name), this.#tree.root);
    if (!folder || folder.files.size < manyNames) return undefined;
    return folder.relativesOf(nameOf(address)).map(({ name }) => name);
  }

  #lookAt = (files: SeenFile[]) => Promise.all(files.map((file) => this.#tree.look(file.folder, file.name)));

  #ownFilesOf = (capture: SeenCapture) => [...capture.files, ...this.#references.ownOf(capture)];

  /** The captures that this file is part of, and that have not been taken as they are. */
  #untakenCapturesOf(file: SeenFile): SeenCapture[] {
    if (this.#options.postedOnly) return [];
    const { folder } = file;
    const names = folder.relativesOf(file.name).map(({ name }) => name);
    const seen = (some: string[]) => some.map((name) => folder.files.get(name)) as SeenCapture['files'];
    return findCaptures(names, { stack: this.#options.stack !== undefined })
      .captures.map(({ files, white, dark }) => ({
        files: seen(files),
        white: white && seen(white),
        dark: dark && seen(dark),
      }))
      .filter((capture) => filesOf(capture).includes(file) && this.#ownFilesOf(capture).some((own) => !own.isTaken));
  }

  async #consider(file: SeenFile): Promise<void> {
    // A reference for the whole folder may be what other captures are waiting for.
    const waiting = servesFolder(file) ? [...this.#timers.keys(), ...this.#unreferenced] : [];
    for (const main of waiting) if (main.folder === file.folder && main !== file) this.#considerIn(0, main);
    for (const capture of this.#untakenCapturesOf(file)) await this.#takeIfWhole(capture);
  }

  #considerIn(ms: number, main: SeenFile): void {
    clearTimeout(this.#timers.get(main));
    const consider = async () => {
      this.#timers.delete(main);
      // Without events, only a look shows that nothing was written meanwhile.
      await this.#lookAt(this.#untakenCapturesOf(main).flatMap(filesOf));
      await this.#consider(main);
    };
    if (this.#isStopped) return;
    this.#timers.set(
      main,
      setTimeout(() => void consider(), Math.ceil(ms)),
    );
  }

  async #takeIfWhole(capture: SeenCapture): Promise<void> {
    const [[main], files] = [capture.files, filesOf(capture)];
    await this.#lookAt(files.filter((file) => !file.version));
    const stateOf = (some: SeenFile[]) => some.map(({ name, version, arrival }) => name + version + arrival).join('/');
    const judged = stateOf(files);
    const waitMs = Math.max(this.posts.waitMs, this.#references.waitMsOf(capture));
    const dueAt = Math.max(lastChangeOf(capture) + waitMs, await wholeAt(capture, this.#options));
    const [now] = this.#untakenCapturesOf(main);
    if (!now || this.#isStopped) return;
    if (stateOf(filesOf(now)) !== judged) return this.#considerIn(0, main);

    if (performance.now() < dueAt) return this.#considerIn(dueAt - performance.now(), main);
    const kind = this.#ownFilesOf(capture).every((file) => file.isOld) ? 'archive' : 'live';
    for (const file of files) this.#changingSince.delete(file);
    if (kind === 'live' && !this.#options.hasRoom(kind)) return this.#holdBack(main);
    this.#take(capture, kind);
  }

  #take(capture: SeenCapture, kind: Job['kind']): void {
    const [frame, changedAt] = [this.#frameOf(capture), lastChangeOf(capture)];
    const lacking = this.#references.judge(capture, kind === 'live');
    const fault = lacking.length > 0 ? unreferenced(frame, lacking) : undefined;
    this.#unreferenced[fault ? 'add' : 'delete'](capture.files[0]);
    // Files that fail for want of others are still to be part of a frame.
    const isShort = fault || capture.files.length < (this.#options.stack ?? 0);
    for (const file of isShort ? [] : filesOf(capture)) file.isTaken = true;
    if (kind === 'live') this.posts.onTaken(changedAt);
    this.#options.take(frame, { kind, stillMs: performance.now() - changedAt, fault });
  }

  #holdBack(main: SeenFile): void {
    this.#heldBack.add(main);
    if (!this.#isLettingIn) void this.#letIn();
  }

  async #letIn(): Promise<void> {
    this.#isLettingIn = true;
    for (const main of this.#heldBack) {
      while (!this.#isStopped && !this.#options.hasRoom('live')) await sleep(roomCheckMs);
      if (this.#isStopped) return;
      this.#heldBack.delete(main);
      await this.#consider(main);
    }
    this.#isLettingIn = false;
  }

  /** A camera that writes one name in place, again and again, would give no frame and no sign of why. */
  #noticeRestless(file: SeenFile): void {
    const since = this.#changingSince.get(file) ?? file.changedAt;
    const isRestless = file.changedAt - since > this.#options.patienceMs && isImageName(file.name);
    this.#changingSince.set(file, isRestless ? Number.POSITIVE_INFINITY : since);
    const advice = 'If it is written again for each frame, have it renamed into place, or shorten --settle.';
    if (isRestless) this.#options.log.warn({}, `${addressOf(file)} keeps changing, and has not been taken. ${advice}`);
  }

  #onLoss(file: SeenFile): void {
    this.#heldBack.delete(file);
    this.#unreferenced.delete(file);
    if (file.isTaken || file.size === 0) return;
    const capture = this.#untakenCapturesOf(file).find(({ files }) => files.includes(file));
    // Where a part of a capture is replaced, the capture as a whole is still to come.
    if (capture?.files[0] === file) this.#losses.add(file, this.#frameOf(capture));
  }

  #frameOf({ files, white, dark }: SeenCapture): Frame {
    const input = this.#options.stack ? files[0].folder.address : addressOf(files[0]);
    const name = pathWithin(this.#options.folder, input) ?? nameOf(input);
    const references = { white: white?.map(asInput), dark: dark?.map(asInput) };
    return createFrame({ input, name, files: files.map(asInput), ...references, tags: {} });
  }
}
