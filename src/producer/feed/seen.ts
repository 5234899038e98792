// What a feed remembers of the files and folders that it follows.
import type { Stats } from 'node:fs';
import { extname } from 'node:path';
import { type Capture, familyOf } from '../../imaging/naming.ts';
import type { Ending } from '../../pipeline/ending.ts';
import type { InputFile } from '../../shared/contracts/frame.ts';
import { childOf } from '../../shared/storage/address.ts';
import { versionFrom } from '../../shared/storage/sources/files.ts';

export interface SeenFile {
  readonly folder: SeenFolder;
  readonly name: string;
  /** Any change makes it `writing`. A `whole` file waits for room in the backlog. */
  state: 'writing' | 'whole' | 'taken' | 'failed';
  /** It was there at the start, and has not changed since. It counts as taken until the record says otherwise. */
  isOld: boolean;
  /** See `stampOf`. Empty until it is first looked at. */
  version: string;
  size: number;
  inode: number;
  identity: number;
  /** When it was seen to change, by this process's clock, since a share's may differ. */
  changedAt: number;
  /** The file system's time of that change. */
  touchedAt: number;
  /** How it came by its size. `presized`: before its data. `overwritten`: from the frame before. */
  origin: 'moved' | 'grown' | 'presized' | 'overwritten';
  /** Parts that were never written, and take no space on the disk. */
  holes: 'none' | 'some' | 'filled';
  /** How it ends now, and how it did before its last change. */
  ending?: Pick<Ending, 'tail' | 'noise'>;
  earlierEnding?: SeenFile['ending'];
}

export interface SeenCapture {
  files: [SeenFile, ...SeenFile[]];
  white?: SeenFile[];
  dark?: SeenFile[];
}

/** Size and time tell a version, unless the time is a whole second or was copied. Then `+` and its change time follow. */
export const stampOf = (stats: Stats) =>
  versionFrom(stats) + (stats.mtimeMs % 1000 === 0 || stats.mtimeMs < stats.birthtimeMs ? `+${stats.ctimeMs}` : '');

export const addressOf = ({ folder, name }: SeenFile) => childOf(folder.address, name);
export const asInput = (file: SeenFile): InputFile => ({ address: addressOf(file), version: file.version });
export const formatOf = ({ name }: { name: string }) => extname(name).toLowerCase();

/** A reference for the whole folder, which is no capture's own. */
export const servesFolder = ({ folder, name }: SeenFile) => folder.familyOf(name) === '';

/** The camera has since written to another capture of the same format in the same folder. */
export function isLeftBehind(file: SeenFile): boolean {
  const { folder } = file;
  const { latest } = folder;
  const isLater = latest && latest.changedAt > file.changedAt && formatOf(latest) === formatOf(file);
  return Boolean(isLater && folder.familyOf(latest.name) !== folder.familyOf(file.name) && !servesFolder(latest));
}

export class SeenFolder {
  readonly address: string;
  readonly parent?: SeenFolder;
  readonly files = new Map<string, SeenFile>();
  readonly folders = new Map<string, SeenFolder>();
  /** The image that changed last. */
  latest?: SeenFile;
  /** Its own time of change at the last listing, and when that was first seen. */
  stamp = { value: 0, seenAt: 0 };
  listedAt = Number.NEGATIVE_INFINITY;
  identity?: number;
  isGone = false;
  /** Why it cannot be listed just now. */
  problem?: string;
  /** When it was renamed into place with its files, by the file system's clock. */
  placedAt = Number.NEGATIVE_INFINITY;
  readonly isStack: boolean;
  readonly #families = new Map<string, SeenFile[]>();

  constructor(address: string, isStack: boolean, parent?: SeenFolder) {
    this.address = address;
    this.isStack = isStack;
    this.parent = parent;
  }

  /** All of a stack's files are one family, but for the folder's references. */
  familyOf(name: string): string {
    return this.isStack ? familyOf(name) && 'stack' : familyOf(name);
  }

  add(name: string, isOld: boolean): SeenFile {
    const [folder, state] = [this, isOld ? 'taken' : 'writing'] as const;
    const unseen = {
      version: '',
      size: 0,
      inode: 0,
      identity: 0,
      changedAt: 0,
      touchedAt: 0,
      origin: 'grown',
      holes: 'none',
    } as const;
    const file: SeenFile = { folder, name, state, isOld, ...unseen };
    this.files.set(name, file);
    const family = this.familyOf(name);
    if (!this.#families.get(family)?.push(file)) this.#families.set(family, [file]);
    return file;
  }

  remove(file: SeenFile): void {
    this.files.delete(file.name);
    const family = this.familyOf(file.name);
    const others = this.#families.get(family)?.filter((other) => other !== file) ?? [];
    if (others.length > 0) this.#families.set(family, others);
    else this.#families.delete(family);
  }

  /** The few files that can share a capture with this name, so that a full folder costs a frame nothing. */
  relativesOf(name: string): SeenFile[] {
    return [...new Set([this.familyOf(name), ''])].flatMap((family) => this.#families.get(family) ?? []);
  }

  captureOf({ files, white, dark }: Capture): SeenCapture {
    const seen = (names: string[]) => names.map((name) => this.files.get(name)) as SeenCapture['files'];
    return { files: seen(files), white: white && seen(white), dark: dark && seen(dark) };
  }

  *everyFolder(): Generator<SeenFolder> {
    yield this;
    for (const folder of this.folders.values()) yield* folder.everyFolder();
  }

  *everyFile(): Generator<SeenFile> {
    for (const folder of this.everyFolder()) yield* folder.files.values();
  }
}

/** Makes `key` the newest of a map that holds at most `limit`, and gives what fell out. */
export function keepRecent<Key, Value>(map: Map<Key, Value>, limit: number, key: Key, value: Value): Value | undefined {
  map.delete(key);
  if (map.set(key, value).size <= limit) return undefined;
  const [oldestKey, oldest] = map.entries().next().value as [Key, Value];
  map.delete(oldestKey);
  return oldest;
}
