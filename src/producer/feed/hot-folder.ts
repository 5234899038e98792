// The state machine of a camera's files: each is `writing` until its capture is `whole`, and then `taken` or `failed`.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findCaptures, groupByImage, isImageName } from '../../imaging/naming.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { nameOf, parentOf, pathWithin } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { sizeAndTime } from '../../shared/storage/sources/files.ts';
import { superseded } from '../../shared/storage/sources/source.ts';
import { inBatches } from '../in-batches.ts';
import type { Kind } from './files.ts';
import { type Framing, markOf } from './framing.ts';
import { addressOf, asInput, keepRecent, type SeenCapture, type SeenFile, SeenFolder, servesFolder } from './seen.ts';
import { FolderTree, type TreeOptions } from './tree.ts';
import { noteEnding, originsOfFile, type Wholeness, type WholenessOptions } from './wholeness.ts';

export interface HotFolderOptions extends WholenessOptions, Omit<TreeOptions, 'onChange' | 'onLoss'> {
  folder: string;
  /** No file is taken. The folder is followed only to spare each post a listing. */
  postedOnly: boolean;
  wholeness: Wholeness;
  framing: Framing;
  hasRoom: (kind: Kind) => boolean;
  take: (frame: Frame, kind: Kind, main: SeenFile) => void;
}

/** By a file's mark: what became of it under an earlier feed. */
export type Known = Map<string, 'taken' | 'failed'>;

const roomCheckMs = 100;
const mostOldTimers = 1000;
const betweenWritesMs = 20;
const rememberedFiles = 10_000;

const isPending = ({ state }: SeenFile) => state === 'writing' || state === 'whole';
const summaryOf = (files: SeenFile[]) => files.map((file) => file.name + file.changedAt + file.origin).join('/');

export class HotFolder {
  /** The main files of whole captures for which the backlog has no room, oldest first. */
  readonly heldBack = new Set<SeenFile>();
  readonly #options: HotFolderOptions;
  readonly #tree: FolderTree;
  readonly #timers = new Map<SeenFile, NodeJS.Timeout>();
  /** Since when each file has been written again and again, and never been still. */
  readonly #restless = new Map<SeenFile, number>();
  /** By a file's identity, which tells one that was renamed from one that was lost. */
  readonly #lastAddresses = new Map<number, string>();
  readonly #losses = new Set<() => void>();
  readonly #toldOf = new Set<string>();
  #isLettingIn = false;
  #isStopped = false;

  constructor(options: HotFolderOptions) {
    this.#options = options;
    const root = new SeenFolder(options.folder, options.stackSize !== undefined);
    this.#tree = new FolderTree(root, { ...options, onChange: this.#onChange, onLoss: this.#onLoss });
  }

  problems(): string[] {
    const isStuck = ([file, since]: [SeenFile, number]) => file.changedAt - since > this.#options.patienceMs;
    const [stuck] = [...this.#restless].find(isStuck) ?? [];
    const advice = 'Have the camera rename each frame into place, or shorten --settle.';
    const restless = stuck && `${addressOf(stuck)} is written again before it has been still. ${advice}`;
    return [this.#tree.root.problem, restless].filter((problem) => problem !== undefined);
  }

  start = () => this.#tree.start();

  stop(): void {
    this.#isStopped = true;
    this.#tree.stop();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const report of this.#losses) report();
  }

  /** The folder that holds `address`, if it is followed. */
  folderOf(address: string): SeenFolder | undefined {
    const path = pathWithin(this.#options.folder, parentOf(address))?.split('/') ?? [];
    return path.reduce<SeenFolder | undefined>((above, name) => above?.folders.get(name), this.#tree.root);
  }

  has = (address: string) => this.folderOf(address)?.files.has(nameOf(address)) ?? false;

  /** Takes the files that were there at the start, but for those that are known. */
  async takeOld(known: Known): Promise<void> {
    if (this.#options.postedOnly) return;
    const old = [...this.#tree.root.everyFile()].filter((file) => file.isOld);
    const stateOf = (file: SeenFile, version: string) => known.get(markOf({ address: addressOf(file), version }));
    for (const files of inBatches(old, 32)) if (!this.#isStopped) await this.#lookAtUnseen(files);
    for (const file of old) {
      if (file.isOld) file.state = stateOf(file, file.version) ?? stateOf(file, sizeAndTime(file.version)) ?? 'writing';
    }
    void this.#noteEndings(old.filter((file) => !isPending(file)).slice(0, rememberedFiles));
    for (const file of old.filter(isPending)) {
      await this.#until(() => this.#options.hasRoom('archive') && this.#timers.size <= mostOldTimers);
      await this.#consider(file);
    }
  }

  /** After `takeOld`: resolves once those of its files that had to be still first are taken too. */
  async untilOldTaken(): Promise<void> {
    for (const file of [...this.#tree.root.everyFile()].filter(({ isOld }) => isOld)) {
      await this.#until(() => !file.isOld || !isPending(file) || this.#capturesOf(file).length === 0);
    }
  }

  /** The marks of the files in the folder that are in this state. */
  marks(state: SeenFile['state']): string[] {
    if (this.#options.postedOnly) return [];
    return [...this.#tree.root.everyFile()].filter((file) => file.state === state).map((file) => markOf(asInput(file)));
  }

  /** The camera may come round to these names again. One at a time leaves the disk to live frames. */
  async #noteEndings(files: SeenFile[]): Promise<void> {
    for (const file of files) {
      if (this.#isStopped) return;
      const images = file.isOld ? groupByImage(this.#capturesAround(file).flatMap(filesOf)) : [];
      const image = images.find(([first]) => first === file);
      if (image) await noteEnding(image);
    }
  }

  async #until(isReady: () => boolean): Promise<void> {
    while (!this.#isStopped && !isReady()) await sleep(roomCheckMs);
  }

  #lookAt = (files: SeenFile[]) => Promise.all(files.map((file) => this.#tree.look(file.folder, file.name)));
  #lookAtUnseen = (files: SeenFile[]) => this.#lookAt(files.filter((file) => !file.version));

  readonly #onChange = (file: SeenFile): void => {
    if (this.#options.postedOnly) return;
    keepRecent(this.#lastAddresses, rememberedFiles, file.identity, addressOf(file));
    const isRewritten = file.origin !== 'grown' && file.holes !== 'some' && isImageName(file.name);
    if (isRewritten && !this.#restless.has(file)) this.#restless.set(file, file.changedAt);
    if (file.origin === 'moved') setImmediate(() => void this.#consider(file));
    else this.#considerIn(betweenWritesMs, file);
    // A reference for the whole folder may be what other captures are waiting for.
    for (const other of servesFolder(file) ? file.folder.files.values() : []) {
      if (other !== file && other.state !== 'taken') this.#considerIn(betweenWritesMs, other);
    }
  };

  /** A capture that went before it was taken gets an outcome too, unless its file turns out to have been renamed. */
  readonly #onLoss = (file: SeenFile): void => {
    const { settleMs, pollMs, framing, take } = this.#options;
    this.heldBack.delete(file);
    this.#restless.delete(file);
    const capture = isPending(file) && file.size > 0 && this.#capturesOf(file).find(({ files }) => files[0] === file);
    if (!capture) return;
    const [frame, address] = [framing.plainFrameOf(capture), addressOf(file)];
    const report = () => {
      if (!this.#losses.delete(report) || (this.#lastAddresses.get(file.identity) ?? address) !== address) return;
      const { code, message } = file.folder.files.has(file.name)
        ? superseded(address)
        : { code: 'gone', message: `${address} was deleted or moved before it was whole.` };
      take({ ...frame, fault: { code, message } }, file.isOld ? 'archive' : 'live', file);
    };
    this.#losses.add(report);
    setTimeout(report, settleMs + 2 * pollMs);
  };

  #contentsAround({ folder, name }: SeenFile) {
    const names = folder.relativesOf(name).map((file) => file.name);
    return findCaptures(names, { stack: folder.isStack });
  }

  #capturesAround = (file: SeenFile) =>
    this.#contentsAround(file).captures.map((capture) => file.folder.captureOf(capture));

  /** The captures that this file is part of, and that have not been taken as they are. */
  #capturesOf(file: SeenFile): SeenCapture[] {
    if (this.#options.postedOnly || this.#isStopped) return [];
    const isUntaken = (capture: SeenCapture) =>
      this.#options.wholeness.ownFilesOf(capture).some(({ state }) => state !== 'taken');
    return this.#capturesAround(file).filter((capture) => filesOf(capture).includes(file) && isUntaken(capture));
  }

  async #consider(file: SeenFile): Promise<void> {
    const captures = this.#capturesOf(file);
    for (const capture of captures) await this.#advance(capture);
    if (captures.length > 0) return;
    this.#restless.delete(file);
    const kind = this.#contentsAround(file).passedOver.find(({ name }) => name === file.name)?.kind;
    if (kind) this.#passOver(kind, file);
  }

  #passOver(kind: string, file: SeenFile): void {
    if (this.#toldOf.has(kind)) return;
    this.#toldOf.add(kind);
    const level = kind === 'images of unsupported formats' ? 'warn' : 'info';
    this.#options.log[level]({}, `Passing over ${kind}, such as ${addressOf(file)}`);
  }

  #considerIn(ms: number, file: SeenFile): void {
    clearTimeout(this.#timers.get(file));
    if (this.#isStopped) return;
    const consider = async () => {
      this.#timers.delete(file);
      // Without events, only a look shows that nothing was written meanwhile.
      await this.#lookAt(this.#capturesOf(file).flatMap(filesOf));
      await this.#consider(file);
    };
    const timer = setTimeout(() => void consider(), Math.ceil(ms));
    this.#timers.set(file, timer);
  }

  /** The one step of the machine: the capture waits longer, waits for room, fails or is taken. */
  async #advance(capture: SeenCapture): Promise<void> {
    const { wholeness, framing, settleMs, pollMs, hasRoom, take } = this.#options;
    const [[main], files] = [capture.files, filesOf(capture)];
    const recheckMs = Math.max(settleMs / 4, betweenWritesMs);
    // The next poll may find that the folder is back.
    if (this.#tree.root.problem) return this.#considerIn(Math.min(recheckMs, pollMs), main);
    if (originsOfFile(main).some((path) => this.has(join(main.folder.address, path)))) {
      for (const file of capture.files) file.state = 'taken';
      return this.#passOver("a camera's previews and results", main);
    }
    await this.#lookAtUnseen(files);
    const [judged, stillMs] = [summaryOf(files), performance.now() - Math.max(...files.map((file) => file.changedAt))];
    const { ms, fault } = await wholeness.judge(capture);
    const hasFailed = () => capture.files.some(({ state }) => state === 'failed');
    const isReported = () => fault && hasFailed() && !capture.files.some(isPending);
    if (isReported()) return;
    // A wait can shorten, as when the camera goes on to another file or one long write reaches the end.
    if (stillMs < ms) return this.#considerIn(Math.min(ms - stillMs, recheckMs), main);

    // Whatever keeps an unchanged file from being read is for the worker to report.
    const frame = await framing.frameOf(capture).catch(() => this.#lookAt(files).then(() => undefined));
    // A slow writer may have gone on while it was judged, and the event or the poll be still to come.
    if (ms > 0) await this.#lookAt(files);
    // A file on a share that has just gone could not be judged.
    if (ms > 0 && (await this.#tree.isAway())) return this.#considerIn(recheckMs, main);
    const [now] = this.#capturesOf(main);
    if (!now || isReported()) return;
    if (summaryOf(filesOf(now)) !== judged) return this.#considerIn(0, main);
    for (const file of files) this.#restless.delete(file);
    const kind = wholeness.ownFilesOf(capture).every((file) => file.isOld) ? 'archive' : hasFailed() ? 'late' : 'live';
    if (kind === 'live' && !hasRoom(kind)) return void this.#holdBack(main);
    for (const file of fault ? capture.files : files) file.state = fault ? 'failed' : 'taken';
    take({ ...(frame ?? framing.plainFrameOf(capture)), fault }, kind, main);
  }

  async #holdBack(whole: SeenFile): Promise<void> {
    whole.state = 'whole';
    this.heldBack.add(whole);
    if (this.#isLettingIn) return;
    this.#isLettingIn = true;
    for (const main of this.heldBack) {
      await this.#until(() => this.#options.hasRoom('live'));
      this.heldBack.delete(main);
      await this.#consider(main);
    }
    this.#isLettingIn = false;
  }
}
