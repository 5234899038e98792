import { frameKey, framesFolder } from '../../shared/contracts/frame.ts';
import { failureFile, hasResult, isFileless, type Outcome, resultFile } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import { isPruned, missingBefore, prunedBefore } from './pruned.ts';
import type { Run } from './run-file.ts';
import type { Entry } from './run-index.ts';

/**
 * Returns a look-up of what became of a listed frame. The frame's own files decide, so one whose result was deleted is
 * to do again, unless it was pruned or never had files. In S3 it costs one listing, and no request for a recorded frame.
 */
export function storedOutcomes(run: Run): (entry: Entry) => Promise<Outcome | undefined> {
  const { store, name } = run;
  let before = 0;
  let presence: ReturnType<Store['presence']> | undefined;
  return async ({ frame, outcome }) => {
    if (isFileless(outcome) || isPruned(outcome, before)) return outcome;
    presence ??= store.presence(framesFolder(name)).catch((error: unknown) => {
      presence = undefined;
      throw error;
    });
    const has = await presence;
    const isSegmented = await has(frameKey(name, frame, resultFile));
    if (!isSegmented && !(await has(frameKey(name, frame, failureFile)))) {
      // Read only now, since a prune may have begun after this command did.
      if (!outcome) return undefined;
      before = await prunedBefore(run);
      return isPruned(outcome, before) || isPruned(outcome, await missingBefore(run)) ? outcome : undefined;
    }
    return outcome && hasResult(outcome) === isSegmented ? outcome : readOutcome(store, name, frame);
  };
}
