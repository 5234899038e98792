// A feed's own files in the store. Feeds of several folders can share a run, so each has files of its own.
import type { Run } from '../../runs/record/run-file.ts';
import { type Frame, hashOf } from '../../shared/contracts/frame.ts';
import { getJson, jsonType } from '../../shared/storage/stores/store.ts';

const feedVersion = 1;

/** `archive`: it came while no feed ran. `late`: it had failed, or was left to another command. */
export type Kind = 'live' | 'archive' | 'late';

/** What a feed keeps beyond its frames. */
export interface FeedState {
  line: string;
  receivers: string[];
  /** Files from before this time, in milliseconds since 1970, give no messages. */
  firstStartedAt: number;
}

/** A folder of the run with one JSON file for each id. */
export function jsonFolder<Item>({ store, name }: Run, path: string) {
  const folder = `${name}/${path}`;
  const keyOf = (id: string) => `${folder}/${id}.json`;
  return {
    put: (id: string, item: Item) =>
      store.put(keyOf(id), `${JSON.stringify({ version: feedVersion, item })}\n`, jsonType),
    delete: (id: string) => store.delete(keyOf(id)),
    async get(id: string): Promise<Item | undefined> {
      const file = await getJson<{ version: number; item: Item }>(store, keyOf(id));
      if (!file || file.version === feedVersion) return file?.item;
      throw new SyntaxError(`${store.addressOf(keyOf(id))} is not of version ${feedVersion}.`);
    },
    async ids(): Promise<string[]> {
      const ids: string[] = [];
      for await (const key of store.list(folder)) if (key.endsWith('.json')) ids.push(key.slice(folder.length + 1, -5));
      return ids.sort();
    },
  };
}
export type JsonFolder<Item> = ReturnType<typeof jsonFolder<Item>>;

const feedIdOf = (folder: string) => hashOf(folder, 8);

/** The one file that the feed of `folder` has under `path`. */
export function feedFile<Item>(run: Run, path: string, folder: string) {
  const [files, id] = [jsonFolder<Item>(run, path), feedIdOf(folder)];
  return { get: () => files.get(id), put: (item: Item) => files.put(id, item) };
}

export const stateFile = (run: Run, folder: string) => feedFile<FeedState>(run, 'lines', folder);

/** Neither a worker nor `runs retry` could tell a feed's `--stack-size` from its frames. */
export const stackSizeFile = (run: Run, folder: string) =>
  feedFile<{ folder: string; bands: number }>(run, 'stacks', folder);

/** Frames that have ended, by id alone. A frame's own key needs its name too. */
export const endedFrames = (run: Run) => jsonFolder<Frame & { kind?: Kind }>(run, 'ids');

/** What the folder cannot tell again: `posted` frames, and the messages owed to each receiver. */
export const inboxOf = <Item>(run: Run, folder: string, part: string) =>
  jsonFolder<Item>(run, `inbox/${feedIdOf(folder)}/${part}`);
