// What a feed remembers of the files and folders that it follows.

import type { InputFile } from '../../shared/contracts/frame.ts';
import { childOf } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';

export interface SeenFile {
  readonly folder: SeenFolder;
  readonly name: string;
  /** Empty until it is first looked at. */
  version: string;
  size: number;
  inode: number;
  identity: number;
  /** When it was seen to change, by this process's clock, since a share's may differ. */
  changedAt: number;
  /** `renamed`: an event showed it come with no write. `closed`: its times suggest as much. */
  arrival: 'written' | 'renamed' | 'closed';
  /** It was there at the start, and has not changed since. */
  isOld: boolean;
  /** This version is part of a frame. An old file counts as taken until the record says otherwise. */
  isTaken: boolean;
}

export interface SeenCapture {
  files: [SeenFile, ...SeenFile[]];
  white?: SeenFile[];
  dark?: SeenFile[];
}

export const addressOf = ({ folder, name }: SeenFile) => childOf(folder.address, name);
export const asInput = (file: SeenFile): InputFile => ({ address: addressOf(file), version: file.version });

export const lastChangeOf = (capture: SeenCapture) => Math.max(...filesOf(capture).map((file) => file.changedAt));

/** A reference for the whole folder, which is no capture's own. */
export const servesFolder = ({ folder, name }: SeenFile) => folder.familyOf(name) === '';

export class SeenFolder {
  readonly address: string;
  readonly parent?: SeenFolder;
  readonly files = new Map<string, SeenFile>();
  readonly folders = new Map<string, SeenFolder>();
  /** Its own time of change at the last listing, and when that was first seen. */
  stamp = { value: 0, seenAt: 0 };
  listedAt = Number.NEGATIVE_INFINITY;
  identity?: number;
  isGone = false;
  /** Why it cannot be listed just now. */
  problem?: string;
  /** When it was renamed into place with its files, by the file system's clock. */
  placedAt = Number.NEGATIVE_INFINITY;
  readonly familyOf: (name: string) => string;
  readonly #families = new Map<string, SeenFile[]>();

  constructor(address: string, familyOf: (name: string) => string, parent?: SeenFolder) {
    this.address = address;
    this.familyOf = familyOf;
    this.parent = parent;
  }

  add(name: string, isOld: boolean): SeenFile {
    const file: SeenFile = {
      folder: this,
      name,
      version: '',
      size: 0,
      inode: 0,
      identity: 0,
      changedAt: 0,
      arrival: 'written',
      isOld,
      isTaken: isOld,
    };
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
