// A feed's own files in the store. Feeds of several folders can share a run, so each has an inbox of its own.
import type { Run } from '../../runs/record/run-file.ts';
import { hashOf } from '../../shared/contracts/frame.ts';
import { getJson, jsonType, type Store } from '../../shared/storage/stores/store.ts';

const feedVersion = 1;

/** A folder of the store with one JSON file for each id. */
export class Shelf<Item extends object> {
  readonly store: Store;
  readonly #folder: string;

  constructor(store: Store, folder: string) {
    this.store = store;
    this.#folder = folder;
  }

  #keyOf = (id: string) => `${this.#folder}/${id}.json`;

  put = (id: string, item: Item) =>
    this.store.put(this.#keyOf(id), `${JSON.stringify({ version: feedVersion, item })}\n`, jsonType);

  delete = (id: string) => this.store.delete(this.#keyOf(id));

  async get(id: string): Promise<Item | undefined> {
    const file = await getJson<{ version: number; item: Item }>(this.store, this.#keyOf(id));
    if (!file || file.version === feedVersion) return file?.item;
    throw new SyntaxError(`${this.store.addressOf(this.#keyOf(id))} is not of version ${feedVersion}.`);
  }

  async ids(limit = Number.POSITIVE_INFINITY): Promise<string[]> {
    const ids: string[] = [];
    for await (const key of this.store.list(this.#folder)) {
      if (key.endsWith('.json') && ids.push(key.slice(this.#folder.length + 1, -5)) >= limit) break;
    }
    return ids;
  }
}

export const feedIdOf = (folder: string) => hashOf(folder, 8);

/** What the folder cannot tell again: `posted` frames, and the messages owed to each receiver. */
export const inboxOf = <Item extends object>({ store, name }: Run, folder: string, part: string) =>
  new Shelf<Item>(store, `${name}/inbox/${feedIdOf(folder)}/${part}`);
