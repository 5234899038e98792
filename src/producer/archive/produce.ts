// The producer of a finite run: settles what the store has already, dispatches the rest, and keeps the record.
import { unmarkDropped } from '../../runs/record/dropped.ts';
import { type Run, untilPausedOrCancelled } from '../../runs/record/run-file.ts';
import type { Entry, RunIndex } from '../../runs/record/run-index.ts';
import { storedOutcomes } from '../../runs/record/stored-outcomes.ts';
import type { Dispatcher } from '../../shared/contracts/dispatcher.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import { isFileless, type Outcome } from '../../shared/contracts/result.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { bringsNewTags } from '../../shared/storage/captures.ts';
import { Backlog } from '../dispatch/backlog.ts';
import { announce, fileAsEnded, type Sender } from '../feed/message.ts';
import type { ArchiveItems } from '../items/archive-items.ts';
import { Lifecycle } from '../lifecycle.ts';
import { type Departure, Departures } from './departures.ts';
import { type FeedFinder, readFeeds } from './fed-frames.ts';

export interface Batch {
  frames: Frame[];
  /** Which of the run's `inputs` they came from. */
  listing?: string;
  endsListing?: boolean;
  /** With `endsListing`: all that those inputs hold now has been given. */
  isWhole?: boolean;
}

export interface ProducerEvents {
  onListed(count: number): void;
  onListingEnd(): void;
  onDeparture(departure: Departure): void;
  /** `isEarlier`: the outcome was in the store already. */
  onOutcome(frame: Frame, outcome: Outcome, isEarlier: boolean): void;
}

interface ProducerOptions {
  /** The record as it stood at the start. To spare memory, each frame's entry is dropped once the frame is taken. */
  index: RunIndex;
  dispatcher: Dispatcher;
  line: string;
  keep?: Job['keep'];
  /** The run is to hold just what this folder holds now, as an evaluation must. */
  mirrored?: string;
  outages: Outages;
  events: ProducerEvents;
  /** With `--track`. */
  items?: ArchiveItems;
  /** Dispatch no more, and finish the frames in hand. */
  signal: AbortSignal;
}

export type Ending = 'finished' | 'interrupted' | 'paused' | 'cancelled';

const listedWithinMs = 250;

export class Producer {
  readonly #options: ProducerOptions;
  readonly #run: Run;
  readonly #lifecycle: Lifecycle;
  readonly #backlog: Backlog;
  readonly #taken = new Set<string>();
  readonly #unfinished: Set<string | undefined>;
  readonly #startedAt = performance.now();
  readonly #storedOutcome: (entry: Entry) => Promise<Outcome | undefined>;
  /** The ids of the frames that a feed took, and whose receivers are yet to be told. */
  readonly #fed = new Set<string>();
  #feedOf: FeedFinder = () => undefined;
  #ending: Ending = 'finished';

  constructor(options: ProducerOptions) {
    this.#options = options;
    this.#run = options.index.run;
    this.#lifecycle = new Lifecycle({ ...options, run: this.#run });
    this.#unfinished = new Set(options.index.unfinishedListings().map(([listing]) => listing));
    this.#storedOutcome = storedOutcomes(this.#run);
    this.#backlog = new Backlog(options.dispatcher.window, (frame) => this.#dispatch(frame));
  }

  /** Takes each frame to an outcome, unless the run is stopped first. Work starts while the listing goes on. */
  async produce(batches: AsyncIterable<Batch>): Promise<Ending> {
    const { signal, events, items } = this.#options;
    if (signal.aborted) return 'interrupted';
    signal.addEventListener('abort', () => this.#stop('interrupted'));
    const watch = new AbortController();
    void untilPausedOrCancelled(this.#run, watch.signal).then((state) => state && this.#stop(state));
    try {
      // A listing can wait without end, as on a pipe.
      await Promise.race([this.#takeAll(items?.prepare(batches) ?? batches), this.#backlog.stopped]);
      events.onListingEnd();
    } catch (error) {
      this.#stop('interrupted');
      throw error;
    } finally {
      await this.#backlog.drained().finally(() => {
        watch.abort();
        return Promise.all([this.#lifecycle.record.close(), items?.finish()]);
      });
    }
    return this.#ending;
  }

  async #takeAll(batches: AsyncIterable<Batch>): Promise<void> {
    await this.#lifecycle.readSwitches();
    this.#feedOf = await this.#lifecycle.patiently(() => readFeeds(this.#run));
    const { index, events, mirrored } = this.#options;
    const departures = new Departures(index, this.#lifecycle, (departure) => events.onDeparture(departure));
    const wholeListings: string[] = [];
    for await (const { frames, listing, endsListing, isWhole } of batches) {
      if (this.#ending !== 'finished') return;
      if (listing && isWhole) wholeListings.push(listing);
      const untaken = frames.filter(({ id }) => !this.#taken.has(id));
      const found = listing ? await departures.follow(untaken) : untaken;
      const fresh = found.filter(({ id }) => !this.#taken.has(id) && this.#taken.add(id));
      events.onListed(fresh.length);
      const toDo = await Promise.all(fresh.map((frame) => this.#take(frame, listing)));
      this.#backlog.add(toDo.filter((frame) => frame !== undefined));
      if (endsListing && this.#unfinished.delete(listing))
        this.#lifecycle.record.append({ listedAll: listing }, listedWithinMs);
    }
    await departures.settle(wholeListings, mirrored);
    if (this.#ending === 'finished') this.#options.items?.begin();
  }

  /** Gives the frame back if it is still to do. */
  async #take(found: Frame, listing?: string): Promise<Frame | undefined> {
    const { index, events } = this.#options;
    const replaced = index.older.get(found.id);
    const entry = index.entries.get(found.id) ?? replaced;
    index.entries.delete(found.id);
    // Its first name stays, wherever it is found from now, since its key follows from that.
    const hasNewTags = entry && bringsNewTags(found, entry.frame);
    const frame = hasNewTags ? { ...entry.frame, tags: found.tags } : (entry?.frame ?? found);
    if ((entry ?? { listing }).listing === undefined && this.#feedOf(frame)) this.#fed.add(frame.id);
    if (!entry || replaced || (listing && (hasNewTags || (!entry.outcome && listing !== entry.listing)))) {
      this.#unfinished.add(listing);
      this.#lifecycle.list(
        frame,
        listing === undefined && this.#fed.has(frame.id) ? { isLive: false } : { listing },
        listedWithinMs,
      );
    }
    if (entry?.isLive === undefined && !this.#fed.has(frame.id)) this.#options.items?.expect(frame);
    if (!entry) return frame;
    if (replaced) await this.#lifecycle.patiently(() => unmarkDropped(this.#run, frame));

    const outcome = await this.#lifecycle.patiently(() => this.#storedOutcome(entry));
    if (outcome !== entry.outcome) {
      if (entry.outcome) this.#lifecycle.record.append({ reopened: frame.id }, listedWithinMs);
      if (outcome) await this.#end(frame, outcome, listedWithinMs);
    }
    if (!outcome) return frame;
    this.#fed.delete(frame.id);
    events.onOutcome(frame, outcome, true);
    this.#options.items?.onOutcome(frame, outcome);
    return undefined;
  }

  async #dispatch(frame: Frame): Promise<void> {
    const { dispatcher, events } = this.#options;
    const outcome = await dispatcher.submit(this.#lifecycle.jobFor(frame, 'archive'));
    if (!outcome) return;
    // Chunks grow rarer as the run goes on, so that a night leaves few. Readers find newer outcomes in the frames' files.
    const withinMs = Math.min(1000 + (performance.now() - this.#startedAt) / 20, 30_000);
    await this.#end(frame, outcome, isFileless(outcome) ? 1000 : withinMs);
    events.onOutcome(frame, outcome, false);
    this.#options.items?.onOutcome(frame, outcome);
  }

  #end(frame: Frame, outcome: Outcome, withinMs: number): Promise<void> {
    const feed = this.#fed.delete(frame.id) ? this.#feedOf(frame) : undefined;
    return this.#lifecycle.end(outcome, withinMs, feed && (() => announceLate(feed.sender, frame, outcome)));
  }

  #stop(ending: Ending): void {
    if (this.#ending !== 'finished') return;
    this.#ending = ending;
    this.#backlog.stop();
    void this.#options.dispatcher.withdraw();
  }
}

async function announceLate(sender: Sender, frame: Frame, outcome: Outcome): Promise<void> {
  const news = { frame, outcome, kind: 'late' } as const;
  await announce(sender, news);
  await fileAsEnded(sender.run, news);
}
