// For supervisors, such as Docker, that start a feed again whatever its exit status.
import { setTimeout as sleep } from 'node:timers/promises';
import { findRun, type Run } from '../runs/record/run-file.ts';
import type { Log } from '../shared/service/log.ts';

const checkEveryMs = 1000;

/** Resolves once the run is active. After `signal` it ends the process, which has begun nothing yet. */
export async function untilResumed(run: Run, log: Log, signal: AbortSignal): Promise<void> {
  if (run.state === 'active') return;
  const remedy = run.state === 'paused' ? `"segline runs resume ${run.name}"` : 'a start without --stay-paused';
  log.info({}, `The run ${run.name} is ${run.state}, so the feed waits for ${remedy}`);
  while (await sleep(checkEveryMs, true, { signal }).catch(() => false)) {
    const now = await findRun(run.store, run.name).catch(() => undefined);
    if (now?.state === 'active') return;
  }
  process.exit(0);
}
