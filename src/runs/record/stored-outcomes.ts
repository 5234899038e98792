import { frameKey, framesFolder } from '../../shared/contracts/frame.ts';
import { failureFile, hasResult, type Outcome, resultFile } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import type { Run } from './run-file.ts';
import type { Entry } from './run-index.ts';

/**
 * Returns a look-up of what became of a listed frame. The frame's own files decide, so one whose result was deleted is
 * to do again; the record only saves reading them. In S3 it costs one listing, and no request for a recorded frame.
 */
export function storedOutcomes({ store, name }: Run): (entry: Entry) => Promise<Outcome | undefined> {
  let presence: ReturnType<Store['presence']> | undefined;
  return async ({ frame, outcome }) => {
    presence ??= store.presence(framesFolder(name)).catch((error: unknown) => {
      presence = undefined;
      throw error;
    });
    const has = await presence;
    const isSegmented = await has(frameKey(name, frame, resultFile));
    if (!isSegmented && !(await has(frameKey(name, frame, failureFile)))) return undefined;
    return outcome && hasResult(outcome) === isSegmented ? outcome : readOutcome(store, name, frame);
  };
}
