import type { Job } from './job.ts';
import type { Outcome } from './result.ts';

/** Gets frames processed: by this machine's pool, or by workers through the queue. */
export interface Dispatcher {
  /** How many frames in flight keep it busy. A producer holds back the rest, so that memory and Redis stay small. */
  readonly window: number;
  /** The local pool, for its metrics. */
  readonly pool?: { size: number; busySeconds: number };
  /** Resolves once the frame's outcome is in the store, through any outage. Gives nothing for a withdrawn job. */
  submit(job: Job): Promise<Outcome | undefined>;
  /** Takes back the jobs that have not begun. Submit none after it. */
  withdraw(): Promise<void>;
  close(): Promise<void>;
}
