// What a run's frames have done lately, gathered in one pass and in bounded memory. Times are milliseconds since 1970.
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Status } from '../../shared/contracts/result.ts';
import { type Entry, noCounts } from '../record/run-index.ts';
import { Newest } from './newest.ts';
import { RejectRate } from './reject-rate.ts';

/** All that a run's state needs to know of one frame. */
export interface Timing extends Pick<Entry, 'frame' | 'outcome'> {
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
    frame,
    outcome,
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

/** The feed that took a frame, among those of `folders`. One that follows a folder within another's comes first. */
function feedOf({ input, posted }: Frame, folders: Iterable<string>): string {
  if (posted) return posted.folder;
  let found = '';
  for (const folder of folders) {
    const isWithin = input.startsWith(folder) && /[/\\]/.test(input.slice(folder.length - 1, folder.length + 1));
    if (isWithin && folder.length > found.length) found = folder;
  }
  return found;
}

/** `add` takes each frame of a run once, in any order. */
export class Activity<Timed extends Timing = Timing> {
  readonly now: number;
  /** When the producer at work started, or 0. What ended before then says nothing of its rate. */
  readonly startedAt: number;
  /** Where several feeds share the run: the part of each, by its folder. */
  readonly feeds = new Map<string, Activity<Timed>>();
  /** Kept only for a feed's part. */
  readonly counts = noCounts();
  /** Counts of the last half minute. Only live frames arrive. */
  readonly lately = { arrived: 0, finished: 0, lost: 0 };
  /** By origin: how many frames are pending, and since when. */
  readonly pending: Record<Timing['origin'], { count: number; since: number }>;
  readonly latest = new Newest<Timed>();
  /** Files from before a feed started say nothing of the camera or the goods as they are now, so these leave them out. */
  readonly live = new Newest<Timed>();
  readonly objects = new RejectRate();
  readonly items = new RejectRate();
  firstReceivedAt: number;
  lastReceived?: Timed;
  readonly #latelyFrom: number;

  constructor(now: number, startedAt = 0) {
    this.now = this.firstReceivedAt = now;
    this.startedAt = startedAt;
    this.#latelyFrom = Math.max(now - latelyMs, startedAt);
    const none = () => ({ count: 0, since: now });
    this.pending = { listing: none(), live: none(), earlier: none(), retry: none() };
  }

  add(timed: Timed): void {
    const { receivedAt, finishedAt, origin } = timed;
    if (this.feeds.size > 0 && origin !== 'listing') this.#addToFeed(timed);
    if (receivedAt < this.firstReceivedAt) this.firstReceivedAt = receivedAt;
    if (receivedAt >= (this.lastReceived?.receivedAt ?? 0)) this.lastReceived = timed;
    if (receivedAt > this.#latelyFrom && origin === 'live') this.lately.arrived++;
    if (finishedAt === Number.POSITIVE_INFINITY) {
      const pending = this.pending[origin];
      pending.count++;
      if (receivedAt < pending.since) pending.since = receivedAt;
      return;
    }
    if (finishedAt > this.#latelyFrom) {
      this.lately.finished++;
      if (isLost(timed)) this.lately.lost++;
    }
    this.latest.add(timed);
    if (origin !== 'live') return;
    this.live.add(timed);
    this.objects.add(timed);
  }

  /** An item, in the form of its last frame with itself as the only object. */
  addItem(timed: Timed): void {
    if (timed.origin === 'live') this.items.add(timed);
    this.feeds.get(feedOf(timed.frame, this.feeds.keys()))?.addItem(timed);
  }

  #addToFeed(timed: Timed): void {
    const part = this.feeds.get(feedOf(timed.frame, this.feeds.keys()));
    if (!part) return;
    part.add(timed);
    part.counts.listed++;
    part.counts[timed.status ?? 'pending']++;
  }
}
