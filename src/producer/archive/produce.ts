// The producer of a finite run: settles what the store has already, dispatches the rest, and keeps the record.
import { RecordWriter } from '../../runs/record/record-writer.ts';
import { type Run, untilPausedOrCancelled } from '../../runs/record/run-file.ts';
import type { Entry, RunIndex } from '../../runs/record/run-index.ts';
import { storedOutcomes } from '../../runs/record/stored-outcomes.ts';
import type { Dispatcher } from '../../shared/contracts/dispatcher.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome } from '../../shared/contracts/result.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { bringsNewTags } from '../../shared/storage/captures.ts';
import { Backlog } from '../dispatch/backlog.ts';

export interface Batch {
  frames: Frame[];
  /** Which of the run's `inputs` they came from. */
  listing?: string;
  endsListing?: boolean;
}

export interface ProducerEvents {
  onListed(count: number): void;
  onListingEnd(): void;
  /** `isEarlier`: the outcome was in the store already. */
  onOutcome(frame: Frame, outcome: Outcome, isEarlier: boolean): void;
}

interface ProducerOptions {
  /** The record as it stood at the start. To spare memory, each frame's entry is dropped once the frame is taken. */
  index: RunIndex;
  dispatcher: Dispatcher;
  line: string;
  outages: Outages;
  events: ProducerEvents;
  /** Dispatch no more, and finish the frames in hand. */
  signal: AbortSignal;
}

export type Ending = 'finished' | 'interrupted' | 'paused' | 'cancelled';

const listedWithinMs = 250;

export class Producer {
  readonly #options: ProducerOptions;
  readonly #run: Run;
  readonly #record: RecordWriter;
  readonly #backlog: Backlog;
  readonly #taken = new Set<string>();
  readonly #unfinished: Set<string | undefined>;
  readonly #startedAt = performance.now();
  readonly #storedOutcome: (entry: Entry) => Promise<Outcome | undefined>;
  #ending: Ending = 'finished';

  constructor(options: ProducerOptions) {
    this.#options = options;
    this.#run = options.index.run;
    this.#record = new RecordWriter(this.#run, options.outages);
    this.#unfinished = new Set(options.index.unfinishedListings().map(([listing]) => listing));
    this.#storedOutcome = storedOutcomes(this.#run);
    this.#backlog = new Backlog(options.dispatcher.window, (frame) => this.#dispatch(frame));
  }

  /** Takes each frame to an outcome, unless the run is stopped first. Work starts while the listing goes on. */
  async produce(batches: AsyncIterable<Batch>): Promise<Ending> {
    const { signal, events } = this.#options;
    if (signal.aborted) return 'interrupted';
    signal.addEventListener('abort', () => this.#stop('interrupted'));
    const watch = new AbortController();
    void untilPausedOrCancelled(this.#run, watch.signal).then((state) => state && this.#stop(state));
    try {
      // A listing can wait without end, as on a pipe.
      await Promise.race([this.#takeAll(batches), this.#backlog.stopped]);
      events.onListingEnd();
    } catch (error) {
      this.#stop('interrupted');
      throw error;
    } finally {
      await this.#backlog.drained().finally(() => {
        watch.abort();
        return this.#record.flush();
      });
    }
    return this.#ending;
  }

  async #takeAll(batches: AsyncIterable<Batch>): Promise<void> {
    for await (const { frames, listing, endsListing } of batches) {
      if (this.#ending !== 'finished') return;
      const fresh = frames.filter(({ id }) => !this.#taken.has(id) && this.#taken.add(id));
      this.#options.events.onListed(fresh.length);
      const toDo = await Promise.all(fresh.map((frame) => this.#take(frame, listing)));
      this.#backlog.add(toDo.filter((frame) => frame !== undefined));
      if (endsListing && this.#unfinished.delete(listing)) this.#record.append({ listedAll: listing }, listedWithinMs);
    }
  }

  /** Gives the frame back if it is still to do. */
  async #take(found: Frame, listing?: string): Promise<Frame | undefined> {
    const { entries } = this.#options.index;
    const entry = entries.get(found.id);
    entries.delete(found.id);
    if (!entry) {
      this.#recordListed(found, listing);
      return found;
    }
    // Its first name stays, wherever it is found from now, since its key follows from that.
    const hasNewTags = bringsNewTags(found, entry.frame);
    const frame = hasNewTags ? { ...entry.frame, tags: found.tags } : entry.frame;
    if (listing && (hasNewTags || (!entry.outcome && listing !== entry.listing))) {
      this.#recordListed(frame, listing);
    }

    const outcome = await this.#options.outages.waitOut(this.#run.store.address, () => this.#storedOutcome(entry));
    if (outcome !== entry.outcome) {
      if (entry.outcome) this.#record.append({ reopened: frame.id }, listedWithinMs);
      if (outcome) this.#record.append({ outcome }, listedWithinMs);
    }
    if (!outcome) return frame;
    this.#options.events.onOutcome(frame, outcome, true);
    return undefined;
  }

  #recordListed(frame: Frame, listing?: string): void {
    this.#unfinished.add(listing);
    this.#record.append({ listed: frame, listing }, listedWithinMs);
  }

  async #dispatch(frame: Frame): Promise<void> {
    const { dispatcher, line, events } = this.#options;
    const { store, name, recipe } = this.#run;
    const outcome = await dispatcher.submit({ store: store.address, run: name, recipe, frame, kind: 'archive', line });
    if (!outcome) return;
    // Chunks grow rarer as the run goes on, so that a night leaves few. Readers find newer outcomes in the frames' files.
    this.#record.append({ outcome }, Math.min(1000 + (performance.now() - this.#startedAt) / 20, 30_000));
    events.onOutcome(frame, outcome, false);
  }

  #stop(ending: Ending): void {
    if (this.#ending !== 'finished') return;
    this.#ending = ending;
    this.#backlog.stop();
    void this.#options.dispatcher.withdraw();
  }
}
