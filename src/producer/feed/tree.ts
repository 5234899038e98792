// Keeps up with a tree of folders: by events where the file system gives them, and always by polling.
import { type Dirent, type FSWatcher, lstat, type Stats, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isHidden, isImageName } from '../../imaging/naming.ts';
import { isRunFolder } from '../../runs/record/run-file.ts';
import { codeOf, messageOf } from '../../shared/contracts/errors.ts';
import { isFrameFolder } from '../../shared/contracts/frame.ts';
import type { Log } from '../../shared/service/log.ts';
import { plainly } from '../../shared/service/outage.ts';
import { childOf } from '../../shared/storage/address.ts';
import { showsNothing } from '../../shared/storage/inputs-away.ts';
import { forEachEntry, identityOf, inspect } from '../../shared/storage/sources/disk.ts';
import { inBatches } from '../in-batches.ts';
import { addressOf, isLeftBehind, keepRecent, type SeenFile, SeenFolder, stampOf } from './seen.ts';

export interface TreeOptions {
  pollMs: number;
  pollOnly: boolean;
  /** Files and folders to leave out. */
  excluded: Set<string>;
  log: Log;
  onChange(file: SeenFile): void;
  /** The file is gone or replaced. It is still in its folder during the call. */
  onLoss(file: SeenFile): void;
}

// Each poll looks at what changed last, and at the next few of all the rest, so its cost is the same in any tree.
const perPoll = { recentFiles: 32, recentFolders: 16, files: 64, folders: 32 };
const watchedFolders = 1000;
// Listing a folder costs about a microsecond a name, so this rest keeps it to a few per cent of a core.
const restMsPerName = 0.03;
// A change may hide for this long behind a folder's time that was already seen. Whole seconds mean a coarse clock.
const hidingMs = (time: number) => (time % 1000 === 0 ? 2500 : 100);
// Some shares never change a folder's time.
const restsBeforeListingAnyway = 100;
// A writer that comes back to a file after this long, and has written others meanwhile, is writing its next frame.
const nextFrameMs = 500;
const blockBytes = 4096;

/** How a file that was changed in place came by its size. */
function originAfter(file: SeenFile, stats: Stats): SeenFile['origin'] {
  if (stats.size > file.size || !file.version || stats.size === 0) return 'grown';
  if (file.state !== 'writing' || file.origin === 'overwritten') return 'overwritten';
  const isNextFrame = isLeftBehind(file) && performance.now() - file.changedAt > nextFrameMs;
  if (isNextFrame && file.origin !== 'presized') return 'overwritten';
  // Setting a file's times is no write.
  return stats.ctimeMs > stats.mtimeMs && file.origin === 'grown' ? 'grown' : 'presized';
}

/** Gives the next few at each call, and starts again after the last. */
function rotation<Item>(all: () => Iterator<Item>, count: number): () => Item[] {
  let items = all();
  return () => {
    const some = Array.from({ length: count }, () => items.next()).flatMap((next) => (next.done ? [] : next.value));
    if (some.length < count) items = all();
    return some;
  };
}

export class FolderTree {
  readonly root: SeenFolder;
  readonly #options: TreeOptions;
  readonly #recentFiles = new Map<string, SeenFile>();
  readonly #recentFolders = new Map<SeenFolder, FSWatcher | undefined>();
  /** By address, the last event that no look has dealt with yet. */
  readonly #events = new Map<string, string>();
  readonly #looks = new Map<string, Promise<void>>();
  readonly #queued = new Set<string>();
  #isStopped = false;

  constructor(root: SeenFolder, options: TreeOptions) {
    this.root = root;
    this.#options = options;
  }

  /** Resolves once the names of the old files are known. */
  async start(): Promise<void> {
    await this.#enter(this.root, true);
    void this.#poll();
  }

  stop(): void {
    this.#isStopped = true;
    for (const watcher of this.#recentFolders.values()) watcher?.close();
  }

  /** Brings one name up to date. Looks at one name take turns, so that an older answer never follows a newer. */
  look(folder: SeenFolder, name: string): Promise<void> {
    const address = childOf(folder.address, name);
    const lookNow = async () => {
      this.#queued.delete(address);
      const hadEvent = this.#events.has(address);
      await this.#update(folder, name, await inspect(address), hadEvent);
      if (this.#looks.get(address) !== look) return;
      this.#looks.delete(address);
      this.#events.delete(address);
    };
    this.#queued.add(address);
    const look: Promise<void> = this.#looks.get(address)?.then(lookNow) ?? lookNow();
    this.#looks.set(address, look);
    return look;
  }

  #isWanted(folder: SeenFolder, name: string): boolean {
    return !isHidden(name) && !isFrameFolder(name) && !this.#options.excluded.has(childOf(folder.address, name));
  }

  #onEvent(folder: SeenFolder, event: string, name: string | null): void {
    if (!name || !this.#isWanted(folder, name)) return;
    const file = folder.files.get(name);
    if (file?.origin === 'moved' && event === 'change') file.origin = 'grown';
    const address = childOf(folder.address, name);
    this.#events.set(address, event);
    // A writer can give thousands of events while one look waits its turn.
    if (!this.#queued.has(address)) void this.look(folder, name);
  }

  /** Its files are not lost then. An empty folder in its place is a bare mount point. */
  async #isRootAway(stats: Stats | null | undefined): Promise<boolean> {
    return !stats || (identityOf(stats) !== this.root.identity && showsNothing(this.root.address));
  }

  isAway = async () => this.#isRootAway(await inspect(this.root.address));

  /** It looks again, since the root may have come back just now. */
  #isLost = async (address: string) => !(await this.isAway()) && (await inspect(address)) === null;

  async #update(folder: SeenFolder, name: string, stats: Stats | null | undefined, hadEvent: boolean): Promise<void> {
    if (stats === undefined || folder.isGone || this.#isStopped) return;
    const [file, below] = [folder.files.get(name), folder.folders.get(name)];
    if (!stats && (file || below) && !(await this.#isLost(childOf(folder.address, name)))) return;
    if (file && !stats?.isFile()) this.#lose(file);
    if (below && !stats?.isDirectory()) this.#leave(below, name);
    if (stats?.isFile()) return this.#updateFile(folder, name, stats, hadEvent);
    if (!stats?.isDirectory()) return;
    if (below) return this.#check(below);
    // A link to a folder can lead in a circle.
    if ((await inspect(childOf(folder.address, name), lstat))?.isDirectory())
      await this.#enterBelow(folder, name, false);
  }

  #updateFile(folder: SeenFolder, name: string, stats: Stats, hadEvent: boolean): void {
    const version = stampOf(stats);
    let file = folder.files.get(name);
    // Where times are coarse, only the event tells of a write.
    if (file?.version === version && !(hadEvent && stats.ctimeMs % 1000 === 0)) return;
    const isFirstSight = !file?.version || file.inode !== stats.ino;
    const isReplaced = isFirstSight || stats.size < (file?.size ?? 0);
    const earlier = isReplaced ? undefined : file;
    if (file?.version && (isReplaced || file.state === 'whole')) {
      this.#lose(file);
      file = undefined;
    }
    file ??= folder.add(name, false);
    // Elsewhere the events of a write come late, or as renames.
    const isRenamed = this.#events.get(addressOf(file)) === 'rename' && process.platform === 'linux';
    const isClosed = isFirstSight && (stats.ctimeMs > stats.mtimeMs || stats.ctimeMs <= folder.placedAt);
    if (isRenamed || isClosed) file.origin = 'moved';
    else file.origin = file.isOld && !file.version ? 'overwritten' : originAfter(earlier ?? file, stats);
    if (512 * stats.blocks < stats.size) file.holes = 'some';
    else if (file.holes === 'some') file.holes = stats.size > blockBytes ? 'filled' : 'none';
    Object.assign(file, { version, size: stats.size, inode: stats.ino, identity: identityOf(stats) });
    [file.changedAt, file.touchedAt] = [performance.now(), stats.ctimeMs];
    if (file.isOld && isFirstSight && !hadEvent) return;

    // A copying program sets the times of what it has just written.
    if (earlier?.state !== 'writing' || stats.ctimeMs <= stats.mtimeMs) file.earlierEnding = earlier?.ending;
    Object.assign(file, { state: 'writing', isOld: false, ending: earlier?.ending });
    if (isImageName(name)) folder.latest = file;
    keepRecent(this.#recentFiles, perPoll.recentFiles, addressOf(file), file);
    this.#keepWatching(folder);
    this.#options.onChange(file);
  }

  #lose(file: SeenFile): void {
    this.#options.onLoss(file);
    this.#recentFiles.delete(addressOf(file));
    file.folder.remove(file);
  }

  #leave(top: SeenFolder, name: string): void {
    top.parent?.folders.delete(name);
    for (const file of top.everyFile()) this.#lose(file);
    for (const folder of top.everyFolder()) {
      folder.isGone = true;
      this.#unwatch(folder);
    }
  }

  async #enterBelow(parent: SeenFolder, name: string, isOld: boolean): Promise<void> {
    // Another run's pictures are no frames, and its record would fill the memory.
    const isOfRun = /^(frames|record|ids|inbox)$/.test(name) && (await isRunFolder(parent.address));
    if (isOfRun || parent.folders.has(name)) return;
    const folder = new SeenFolder(childOf(parent.address, name), parent.isStack, parent);
    parent.folders.set(name, folder);
    await this.#enter(folder, isOld);
  }

  async #enter(folder: SeenFolder, isOld: boolean): Promise<void> {
    const stats = await inspect(folder.address);
    const isPlaced = stats && stats.ctimeMs > stats.mtimeMs;
    if (!isOld) folder.placedAt = Math.max(folder.parent?.placedAt ?? 0, isPlaced ? stats.ctimeMs : 0);
    folder.stamp = { value: stats?.mtimeMs ?? 0, seenAt: performance.now() };
    folder.identity = stats ? identityOf(stats) : undefined;
    this.#keepWatching(folder);
    await this.#list(folder, isOld);
  }

  /** Watches are few on some systems, so they go to the folders that were busy last. */
  #keepWatching(folder: SeenFolder): void {
    if (folder.isGone) return;
    let watcher = this.#recentFolders.get(folder);
    try {
      if (!this.#options.pollOnly && !this.#isStopped) {
        watcher ??= watch(folder.address, (event, name) => this.#onEvent(folder, event, name));
        if (watcher.listenerCount('error') === 0) watcher.on('error', () => this.#unwatch(folder));
      }
    } catch (error) {
      this.#options.log.debug({}, `${folder.address} gives no events, and is only polled: ${messageOf(error)}`);
    }
    keepRecent(this.#recentFolders, watchedFolders, folder, watcher)?.close();
    if (folder.parent) this.#keepWatching(folder.parent);
  }

  #unwatch(folder: SeenFolder): void {
    this.#recentFolders.get(folder)?.close();
    this.#recentFolders.delete(folder);
  }

  #onUnlistable(folder: SeenFolder, error: unknown): void {
    const problem = `${folder.address} cannot be listed: ${plainly(messageOf(error))}`;
    // The folder above tells of one that is gone.
    if (folder.problem || (folder.parent && codeOf(error) === 'ENOENT')) return;
    folder.problem = problem;
    this.#options.log.warn({}, problem);
  }

  async #list(folder: SeenFolder, isOld = false): Promise<void> {
    folder.listedAt = performance.now();
    const isKnown = (name: string) => folder.files.has(name) || folder.folders.has(name);
    const [known, unknown, changed]: [string[], Dirent[], string[]] = [[], [], []];
    try {
      await forEachEntry(folder.address, (entry) =>
        isKnown(entry.name) ? known.push(entry.name) : unknown.push(entry),
      );
    } catch (error) {
      return this.#onUnlistable(folder, error);
    }
    folder.problem = undefined;

    if (known.length < folder.files.size + folder.folders.size) {
      const present = new Set(known);
      for (const name of [...folder.files.keys(), ...folder.folders.keys()]) if (!present.has(name)) changed.push(name);
    }
    for (const entry of unknown.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (!this.#isWanted(folder, entry.name) || isKnown(entry.name)) continue;
      if (!isOld) changed.push(entry.name);
      else if (entry.isDirectory()) await this.#enterBelow(folder, entry.name, true);
      else folder.add(entry.name, true);
    }
    for (const names of inBatches(changed, 64)) await Promise.all(names.map((name) => this.look(folder, name)));
  }

  /** Lists a folder again if it may have changed, and has had its rest. */
  async #check(folder: SeenFolder): Promise<void> {
    const restMs = (folder.files.size + folder.folders.size) * restMsPerName;
    const sinceListing = performance.now() - folder.listedAt;
    if (sinceListing < restMs) return;
    const stats = await inspect(folder.address);
    const cause = 'it is gone, or an empty folder is in its place. Is its disk or share still mounted?';
    if (folder === this.root && (await this.#isRootAway(stats))) return this.#onUnlistable(folder, cause);
    // A folder that was made or mounted anew is not the one that is watched.
    const identity = stats ? identityOf(stats) : undefined;
    const isAnother = identity !== folder.identity;
    folder.identity = identity;
    if (isAnother) this.#unwatch(folder);
    if (isAnother || stats?.mtimeMs !== folder.stamp.value) {
      folder.stamp = { value: stats?.mtimeMs ?? 0, seenAt: performance.now() };
      if (stats) this.#keepWatching(folder);
    }
    const isOverdue = sinceListing > restsBeforeListingAnyway * Math.max(restMs, this.#options.pollMs);
    const mayHaveChanged = folder.listedAt < folder.stamp.seenAt + hidingMs(folder.stamp.value);
    if (isOverdue || folder.problem || mayHaveChanged) await this.#list(folder);
  }

  async #poll(): Promise<void> {
    const nextFolders = rotation(() => this.root.everyFolder(), perPoll.folders);
    const nextFiles = rotation(() => this.root.everyFile(), perPoll.files);
    while (!this.#isStopped) {
      await sleep(this.#options.pollMs);
      const recent = [...this.#recentFolders.keys()].slice(-perPoll.recentFolders);
      const folders = new Set([this.root, ...recent, ...nextFolders()]);
      const files = [...new Set([...this.#recentFiles.values(), ...nextFiles()])];
      await Promise.all([...folders].map((folder) => this.#check(folder)));
      // Most are unchanged, and need no turn among the looks.
      const found = await Promise.all(files.map((file) => inspect(addressOf(file))));
      const changed = files.filter(({ version }, at) => !found[at] || stampOf(found[at]) !== version);
      await Promise.all(changed.map((file) => this.look(file.folder, file.name)));
    }
  }
}
