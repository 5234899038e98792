import { randomUUID } from 'node:crypto';
import { access, readFile, writeFile } from 'node:fs';
import { link, mkdir, readdir, rename, unlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../errors.ts';
import type { Store } from './store.ts';

// For small files these cost half of what their twins in `fs/promises` do.
const read = promisify(readFile);
const write = promisify(writeFile);
const exists = (path: string) => new Promise<boolean>((done) => access(path, (error) => done(!error)));

function ifMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}

export class FolderStore implements Store {
  readonly address: string;

  constructor(folder: string) {
    this.address = resolve(folder);
  }

  addressOf(key: string): string {
    if (/(^|[/\\])\.\.([/\\]|$)/.test(key)) throw new RangeError(`The key ${key} leads out of the store.`);
    return join(this.address, key);
  }

  async get(key: string) {
    return read(this.addressOf(key)).catch(ifMissing);
  }

  put(key: string, body: Uint8Array | string) {
    return this.#throughDraft(key, body, rename);
  }

  create(key: string, body: Uint8Array | string) {
    return this.#throughDraft(key, body, async (draft, path) => {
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
    });
  }

  async delete(key: string) {
    await unlink(this.addressOf(key)).catch(ifMissing);
  }

  async *list(folder: string, after = ''): AsyncIterable<string> {
    for (const entry of await this.#entries(folder)) {
      const key = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.isDirectory()) {
        if (`${key}/` > after || after.startsWith(`${key}/`)) yield* this.list(key, after);
      } else if (key > after && !entry.name.endsWith('.draft')) yield key;
    }
  }

  async folders(folder: string) {
    return (await this.#entries(folder)).filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  }

  async presence() {
    return (key: string) => exists(this.addressOf(key));
  }

  async #entries(folder: string) {
    return (await readdir(this.addressOf(folder), { withFileTypes: true }).catch(ifMissing)) ?? [];
  }

  /** The bytes reach the disk under a hidden name first, so that not even a power cut leaves half a file. */
  async #throughDraft<Result>(
    key: string,
    body: Uint8Array | string,
    publish: (draft: string, path: string) => Promise<Result>,
  ): Promise<Result> {
    const path = this.addressOf(key);
    const draft = join(dirname(path), `.${randomUUID()}.draft`);
    try {
      await mkdir(dirname(path), { recursive: true });
      await write(draft, body, { flush: true });
      return await publish(draft, path);
    } catch (error) {
      await unlink(draft).catch(() => {});
      throw error;
    }
  }
}
