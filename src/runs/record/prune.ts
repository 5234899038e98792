// Removes old frames' pictures. It goes by the frames' own files, since a feed's record can outgrow memory.
import { pMapIterable } from 'p-map';
import { framesFolder } from '../../shared/contracts/frame.ts';
import { failureFile, type Result, resultFile } from '../../shared/contracts/result.ts';
import { getJson } from '../../shared/storage/stores/store.ts';
import type { Run } from './run-file.ts';

interface Pictures {
  folder: string;
  keys: string[];
}

async function* picturesByFrame({ store, name }: Run): AsyncGenerator<Pictures> {
  let current: Pictures | undefined;
  for await (const key of store.list(framesFolder(name))) {
    const folder = key.slice(0, key.lastIndexOf('/') + 1);
    if (key === folder + resultFile || key === folder + failureFile) continue;
    if (current?.folder !== folder) {
      if (current) yield current;
      current = { folder, keys: [] };
    }
    current.keys.push(key);
  }
  if (current) yield current;
}

/** Of each frame that was finished before a time, in milliseconds since 1970, only the JSON of its outcome stays. */
export async function pruneRun(run: Run, before: number): Promise<{ frames: number; files: number; kept: number }> {
  const { store } = run;
  async function prune({ folder, keys }: Pictures): Promise<number> {
    // Pictures with no result are those of a frame that is being published.
    const result = await getJson<Result>(store, folder + resultFile);
    if (!result || !(Date.parse(result.finishedAt) < before)) return 0;
    await Promise.all(keys.map((key) => store.delete(key)));
    return keys.length;
  }

  await store.sweep(run.name);
  const counts = { frames: 0, files: 0, kept: 0 };
  for await (const files of pMapIterable(picturesByFrame(run), prune, { concurrency: 16 })) {
    counts[files > 0 ? 'frames' : 'kept']++;
    counts.files += files;
  }
  return counts;
}
