// What a run's frames have done lately, gathered in one pass and in bounded memory. Times are milliseconds since 1970.
import type { Status } from '../../shared/contracts/result.ts';
import type { Entry } from '../record/run-index.ts';

/** All that a run's state needs to know of one frame. */
export interface Timing {
  receivedAt: number;
  /** Infinite while it is pending. */
  finishedAt: number;
  status?: Status;
  /** An archive's listing; or of a feed: its camera as it watched, a file from before it started, or `runs retry`. */
  origin: 'listing' | 'live' | 'earlier' | 'retry';
}

// Parsing a time is slow, and a listing gives many frames in a row the same one.
let received = { text: '', time: Number.NaN };

export function timingOf({ frame, outcome, listing, isLive, isRetried }: Entry): Timing {
  if (frame.receivedAt !== received.text) received = { text: frame.receivedAt, time: Date.parse(frame.receivedAt) };
  const finishedAt = outcome ? Date.parse(outcome.finishedAt) : Number.POSITIVE_INFINITY;
  return {
    // Another machine's clock, or a frame that was listed again, can put the two the wrong way round.
    receivedAt: Math.min(received.time, finishedAt),
    finishedAt,
    status: outcome?.status,
    origin: listing ? 'listing' : isRetried ? 'retry' : isLive ? 'live' : 'earlier',
  };
}

/** A retry that finds a newer version of an old failure says nothing of the line's pace. */
export const isLost = ({ status, origin }: Timing) =>
  origin !== 'retry' && (status === 'expired' || status === 'superseded');

export const quantile = (values: number[], share: number): number | undefined =>
  Float64Array.from(values).sort()[Math.floor((values.length - 1) * share)];

export const latelyMs = 30_000;
const latestKept = 100;

/** `add` takes each frame of a run once, in any order. */
export class Activity<Timed extends Timing = Timing> {
  readonly now: number;
  /** When the producer at work started, or 0. What ended before then says nothing of its rate. */
  readonly startedAt: number;
  /** Counts of the last half minute. Only live frames arrive. */
  readonly lately = { arrived: 0, finished: 0, lost: 0 };
  /** By origin: how many frames are pending, and since when. */
  readonly pending: Record<Timing['origin'], { count: number; since: number }>;
  firstReceivedAt: number;
  lastReceived?: Timed;
  #latest: Timed[] = [];
  #latestFrom = 0;
  readonly #latelyFrom: number;

  constructor(now: number, startedAt = 0) {
    this.now = this.firstReceivedAt = now;
    this.startedAt = startedAt;
    this.#latelyFrom = Math.max(now - latelyMs, startedAt);
    const none = () => ({ count: 0, since: now });
    this.pending = { listing: none(), live: none(), earlier: none(), retry: none() };
  }

  add(frame: Timed): void {
    const { receivedAt, finishedAt, origin } = frame;
    if (receivedAt < this.firstReceivedAt) this.firstReceivedAt = receivedAt;
    if (receivedAt >= (this.lastReceived?.receivedAt ?? 0)) this.lastReceived = frame;
    if (receivedAt > this.#latelyFrom && origin === 'live') this.lately.arrived++;
    if (finishedAt === Number.POSITIVE_INFINITY) {
      const pending = this.pending[origin];
      pending.count++;
      if (receivedAt < pending.since) pending.since = receivedAt;
      return;
    }
    if (finishedAt > this.#latelyFrom) {
      this.lately.finished++;
      if (isLost(frame)) this.lately.lost++;
    }
    if (finishedAt >= this.#latestFrom && this.#latest.push(frame) >= 20 * latestKept) {
      this.#latestFrom = this.latest().at(-1)?.finishedAt ?? 0;
    }
  }

  /** The last hundred that ended, newest first. */
  latest(): Timed[] {
    this.#latest = this.#latest.sort((a, b) => b.finishedAt - a.finishedAt).slice(0, latestKept);
    return this.#latest;
  }
}
