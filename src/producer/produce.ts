// The producer of a finite run: settles what the store has already, dispatches the rest, and keeps the record.
import { isDeepStrictEqual } from 'node:util';
import { RecordWriter } from '../runs/record-writer.ts';
import { findRun, type Run } from '../runs/run-file.ts';
import type { Entry, RunIndex } from '../runs/run-index.ts';
import type { Dispatcher } from '../shared/dispatcher.ts';
import { type Frame, frameKey, framesFolder } from '../shared/frame.ts';
import type { Outages } from '../shared/outage.ts';
import { failureFile, hasResult, type Outcome, readOutcome, resultFile } from '../shared/result.ts';
import type { Store } from '../shared/stores/store.ts';
import { Backlog } from './backlog.ts';

export interface Batch {
  frames: Frame[];
  /** Which of the run's `inputs` they came from. */
  listing?: string;
}

export interface ProducerEvents {
  onListed(count: number): void;
  onListingEnd(): void;
  /** `isEarlier`: the outcome was in the store already. */
  onOutcome(frame: Frame, outcome: Outcome, isEarlier: boolean): void;
}

export interface ProducerOptions {
  /** The record as it stood at the start. */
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
const stateCheckMs = 500;

export class Producer {
  readonly #options: ProducerOptions;
  readonly #run: Run;
  readonly #record: RecordWriter;
  readonly #backlog: Backlog;
  readonly #taken = new Set<string>();
  readonly #startedAt = performance.now();
  #presence?: ReturnType<Store['presence']>;
  #ending: Ending = 'finished';

  constructor(options: ProducerOptions) {
    this.#options = options;
    this.#run = options.index.run;
    this.#record = new RecordWriter(this.#run, options.outages);
    this.#backlog = new Backlog(options.dispatcher.window, (frame) => this.#dispatch(frame));
  }

  hasTaken(id: string): boolean {
    return this.#taken.has(id);
  }

  /** Takes each frame to an outcome, unless the run is stopped first. Work starts while the listing goes on. */
  async produce(batches: AsyncIterable<Batch>): Promise<Ending> {
    const { signal, events } = this.#options;
    if (signal.aborted) return 'interrupted';
    signal.addEventListener('abort', () => this.#stop('interrupted'));
    const watch = setInterval(() => void this.#checkState(), stateCheckMs);
    try {
      // A listing can wait without end, as on a pipe.
      await Promise.race([this.#takeAll(batches), this.#backlog.stopped]);
      events.onListingEnd();
    } catch (error) {
      this.#stop('interrupted');
      throw error;
    } finally {
      await this.#backlog.drained().finally(() => {
        clearInterval(watch);
        return this.#record.flush();
      });
    }
    return this.#ending;
  }

  async #takeAll(batches: AsyncIterable<Batch>): Promise<void> {
    for await (const { frames, listing } of batches) {
      if (this.#ending !== 'finished') return;
      const fresh = frames.filter(({ id }) => !this.#taken.has(id) && this.#taken.add(id));
      this.#options.events.onListed(fresh.length);
      const toDo = await Promise.all(fresh.map((frame) => this.#take(frame, listing)));
      this.#backlog.add(toDo.filter((frame) => frame !== undefined));
    }
  }

  /** Gives the frame back if it is still to do. */
  async #take(found: Frame, listing?: string): Promise<Frame | undefined> {
    const entry = this.#options.index.entries.get(found.id);
    if (!entry) {
      this.#record.append({ listed: found, listing }, listedWithinMs);
      return found;
    }
    // Its first name stays, wherever it is found from now, since its key follows from that.
    const hasNewTags = Object.keys(found.tags).length > 0 && !isDeepStrictEqual(found.tags, entry.frame.tags);
    const frame = hasNewTags ? { ...entry.frame, tags: found.tags } : entry.frame;
    if (hasNewTags || (!entry.outcome && listing !== entry.listing)) {
      this.#record.append({ listed: frame, listing }, listedWithinMs);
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

  /** The frame's own files decide. The record only saves reading them. */
  async #storedOutcome({ frame, outcome }: Entry): Promise<Outcome | undefined> {
    const { store, name } = this.#run;
    this.#presence ??= this.#options.outages.waitOut(store.address, () => store.presence(framesFolder(name)));
    const has = await this.#presence;
    const isSegmented = await has(frameKey(name, frame, resultFile));
    if (!isSegmented && !(await has(frameKey(name, frame, failureFile)))) return undefined;
    return outcome && hasResult(outcome) === isSegmented ? outcome : readOutcome(store, name, frame);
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

  async #checkState(): Promise<void> {
    // An outage shows where it holds up frames.
    const run = await findRun(this.#run.store, this.#run.name).catch(() => undefined);
    if (run && run.state !== 'active') this.#stop(run.state);
  }

  #stop(ending: Ending): void {
    if (this.#ending !== 'finished') return;
    this.#ending = ending;
    this.#backlog.stop();
    void this.#options.dispatcher.withdraw();
  }
}
