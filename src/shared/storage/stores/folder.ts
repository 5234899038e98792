import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { link, opendir, readdir, rm, rmdir, stat, unlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../../contracts/errors.ts';
import { isSystemFile, type NamedFile, putThenCreate, RunMissing, type Store } from './store.ts';

// For small files these cost half of what their twins in `fs/promises` do.
const readFile = promisify(fs.readFile);
const writeFile = promisify(fs.writeFile);
const mkdir = promisify(fs.mkdir);
const rename = promisify(fs.rename);
const open = promisify(fs.open);
const fsync = promisify(fs.fsync);
const close = promisify(fs.close);
const exists = (path: string) => new Promise<boolean>((done) => fs.access(path, (error) => done(!error)));

const isDraft = (name: string) => name.startsWith('.') && name.endsWith('.draft');
// No write takes as long, and the clocks of two machines may differ.
const draftLifeMs = 3_600_000;

/** Resolves once the bytes are on the disk. */
async function writeToDisk(path: string, body: Uint8Array | string): Promise<void> {
  // This flag spares a call, but Node lacks it on Windows, and on macOS only `fsync` empties the drive's own cache.
  if (process.platform === 'linux') return writeFile(path, body, { flag: 'as' });
  const descriptor = await open(path, 'w');
  try {
    await writeFile(descriptor, body);
    await fsync(descriptor);
  } finally {
    await close(descriptor);
  }
}

async function moveUnlessTaken(draft: string, path: string): Promise<boolean> {
  try {
    await link(draft, path);
  } catch (error) {
    // FAT and some network shares have no links, and so no step that both tests and writes.
    const isNew = codeOf(error) !== 'EEXIST' && !(await exists(path));
    await (isNew ? rename(draft, path) : unlink(draft));
    return isNew;
  }
  await unlink(draft);
  return true;
}

export class FolderStore implements Store {
  readonly address: string;
  readonly keepsDeleted = false;
  /** Set by `forRun`: the folder that must be there, and that is never made. */
  readonly #runFolder?: string;

  constructor(folder: string, run?: string) {
    this.address = resolve(folder);
    this.#runFolder = run && resolve(this.addressOf(run));
  }

  forRun(run: string) {
    return new FolderStore(this.address, run);
  }

  addressOf(key: string): string {
    if (/(^|[/\\])\.\.([/\\]|$)/.test(key)) throw new RangeError(`The key ${key} leads out of the store.`);
    return join(this.address, key);
  }

  async get(key: string) {
    return readFile(this.addressOf(key)).catch(this.#ifMissing);
  }

  put(key: string, body: Uint8Array | string) {
    return this.#throughDraft(key, body, rename);
  }

  async replace(key: string, body: Uint8Array | string) {
    await this.put(key, body);
    return true;
  }

  create(key: string, body: Uint8Array | string) {
    return this.#throughDraft(key, body, moveUnlessTaken);
  }

  /** The files are written into a draft of the folder, and one rename publishes them all. */
  async createLast(folder: string, files: NamedFile[], makeLast: () => NamedFile): Promise<boolean> {
    const [path, draft] = [this.addressOf(folder), this.#draftFor(folder)];
    const write = ({ name, bytes }: NamedFile) => writeToDisk(join(draft, name), bytes);
    try {
      await this.#inFolderOf(draft, () => mkdir(draft));
      // Side by side they share the disk's flushes, which take most of the time.
      await Promise.all([...files, makeLast()].map(write));
      await this.#inFolderOf(path, () => rename(draft, path));
      return true;
    } catch {
      // Mostly the folder holds something already, such as an earlier failure. Any other fault comes again here.
      await rm(draft, { recursive: true, force: true }).catch(() => {});
      return putThenCreate(this, folder, files, makeLast);
    }
  }

  async delete(key: string) {
    await unlink(this.addressOf(key)).catch(this.#ifMissing);
  }

  async removeEmptyFolder(folder: string) {
    for (let key = folder; key.includes('/'); key = key.slice(0, key.lastIndexOf('/'))) {
      if (!(await this.#removeIfEmpty(key))) return;
    }
  }

  async *list(folder: string, after = ''): AsyncIterable<string> {
    for (const entry of await this.#entries(folder)) {
      const key = folder ? `${folder}/${entry.name}` : entry.name;
      if (isDraft(entry.name)) continue;
      if (entry.isDirectory()) {
        if (`${key}/` > after || after.startsWith(`${key}/`)) yield* this.list(key, after);
      } else if (key > after && !isSystemFile(entry.name)) yield key;
    }
  }

  async folders(folder: string) {
    const entries = await this.#entries(folder);
    return entries.filter((entry) => entry.isDirectory() && !isDraft(entry.name)).map((entry) => entry.name);
  }

  async presence() {
    return async (key: string) => {
      if (await exists(this.addressOf(key))) return true;
      await this.#requireRun();
      return false;
    };
  }

  async sweep(run: string) {
    for (const { name } of await this.#entries(run)) {
      const path = this.addressOf(`${run}/${name}`);
      const draft = isDraft(name) && (await stat(path).catch(this.#ifMissing));
      // Another user's may be beyond reach, which is no reason to refuse the run.
      if (draft && draft.mtimeMs < Date.now() - draftLifeMs) await rm(path, { recursive: true }).catch(() => {});
    }
  }

  /** Says whether the folder is gone. It reads no further than the first entry that counts, since a run's may be huge. */
  async #removeIfEmpty(folder: string): Promise<boolean> {
    const leftovers: string[] = [];
    for await (const entry of (await opendir(this.addressOf(folder)).catch(this.#ifMissing)) ?? []) {
      if (entry.isDirectory() || !isSystemFile(entry.name)) return false;
      leftovers.push(`${folder}/${entry.name}`);
    }
    for (const key of leftovers) await this.delete(key);
    return rmdir(this.addressOf(folder)).then(
      () => true,
      (error: unknown) => codeOf(error) === 'ENOENT',
    );
  }

  async #entries(folder: string) {
    const entries = await readdir(this.addressOf(folder), { withFileTypes: true }).catch(this.#ifMissing);
    if (entries?.length === 0) await this.#requireRun();
    return entries ?? [];
  }

  async #requireRun(): Promise<void> {
    if (this.#runFolder && !(await exists(this.#runFolder))) throw new RunMissing(this.#runFolder);
  }

  readonly #ifMissing = async (error: unknown): Promise<undefined> => {
    if (codeOf(error) !== 'ENOENT') throw error;
    await this.#requireRun();
  };

  /** One level at a time, since a mount can go between any check and a recursive `mkdir`. */
  async #makeFolder(folder: string): Promise<void> {
    if (folder === this.#runFolder) return this.#requireRun();
    await this.#inFolderOf(folder, () => mkdir(folder)).catch((error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
  }

  /** Where the folder of `path` is missing, makes it and takes the step again. A prune may remove it once more. */
  async #inFolderOf<Result>(path: string, step: () => Promise<Result>): Promise<Result> {
    for (let attempts = 1; ; attempts++) {
      try {
        return await step();
      } catch (error) {
        if (codeOf(error) !== 'ENOENT' || dirname(path) === path || attempts === 4) throw error;
        await this.#makeFolder(dirname(path));
      }
    }
  }

  /** All drafts lie at the top of their run, where `sweep` finds them with one look. */
  #draftFor(key: string): string {
    return join(this.address, key.slice(0, key.indexOf('/') + 1), `.${randomUUID()}.draft`);
  }

  /** The bytes reach the disk under a hidden name first, so that not even a power cut leaves half a file. */
  async #throughDraft<Result>(
    key: string,
    body: Uint8Array | string,
    publish: (draft: string, path: string) => Promise<Result>,
  ): Promise<Result> {
    const [path, draft] = [this.addressOf(key), this.#draftFor(key)];
    try {
      await this.#inFolderOf(draft, () => writeToDisk(draft, body));
      return await this.#inFolderOf(path, () => publish(draft, path));
    } catch (error) {
      await unlink(draft).catch(() => {});
      throw error;
    }
  }
}
