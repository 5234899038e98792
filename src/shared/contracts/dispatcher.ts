import type { Job } from './job.ts';
import type { EarlyResult, Outcome } from './result.ts';

/** What goes with a job whose client is waiting. */
export interface Posting {
  /** Hears what is `awaited` of the job, unless the outcome comes first. It may hear it twice. */
  onVerdict?(early: EarlyResult): void;
  /** For the local pool: the frame's picture, which it judges while that is still being `stored`. */
  picture?: { bytes: Uint8Array; stored: Promise<unknown> };
}

/** Gets frames processed: by this machine's pool, or by workers through the queue. */
export interface Dispatcher {
  /** How many frames in flight keep it busy. A producer holds back the rest, so that memory and Redis stay small. */
  readonly window: number;
  /** The local pool, for its metrics. */
  readonly pool?: { size: number; busySeconds: number };
  /** Resolves once the frame's outcome is in the store, through any outage. Gives nothing for a withdrawn job. */
  submit(job: Job, posting?: Posting): Promise<Outcome | undefined>;
  /** Takes back the jobs that have not begun. Submit none after it. */
  withdraw(): Promise<void>;
  close(): Promise<void>;
}
