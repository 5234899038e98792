// Goes through the frames' own folders, for what cannot rely on the record.
import { framesFolder } from '../../shared/contracts/frame.ts';
import { type Failure, failureFile, type Result, resultFile } from '../../shared/contracts/result.ts';
import { summariseFailure, summariseResult } from '../../shared/contracts/result-files.ts';
import { getJson } from '../../shared/storage/stores/store.ts';
import type { Run } from './run-file.ts';

export const framesAtOnce = 16;

export interface FrameFolder {
  /** Its key, with the closing slash. */
  folder: string;
  /** The names of its files. */
  files: string[];
}

export async function* frameFolders({ store, name }: Run): AsyncGenerator<FrameFolder> {
  let current: FrameFolder | undefined;
  for await (const key of store.list(framesFolder(name))) {
    const folder = key.slice(0, key.lastIndexOf('/') + 1);
    if (current?.folder !== folder) {
      if (current) yield current;
      current = { folder, files: [] };
    }
    current.files.push(key.slice(folder.length));
  }
  if (current) yield current;
}

/** A file that is not JSON is as good as none: the frame is then done again, or reported where it is listed. */
export const readIfWhole = <Value>({ store }: Run, key: string) =>
  getJson<Value>(store, key).catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  });

export async function readEnding(run: Run, { folder }: FrameFolder) {
  const result = await readIfWhole<Result>(run, folder + resultFile);
  if (result) return { heading: result, outcome: summariseResult(result) };
  const failure = await readIfWhole<Failure>(run, folder + failureFile);
  return failure && { heading: failure, outcome: summariseFailure(failure) };
}
