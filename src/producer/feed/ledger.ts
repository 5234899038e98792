// What a feed writes down of each frame, in an order that a kill at any point cannot spoil.
import { setTimeout as sleep } from 'node:timers/promises';
import { RecordWriter } from '../../runs/record/record-writer.ts';
import type { Run } from '../../runs/record/run-file.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { inboxOf, Shelf } from './files.ts';
import { messageFor } from './message.ts';
import type { Outbox } from './outbox.ts';

export interface LedgerOptions {
  run: Run;
  folder: string;
  line: string;
  outages: Outages;
  outboxes: Outbox[];
}

// Frames that come together share a chunk of the record.
const listedWithinMs = 25;
const outcomeWithinMs = 200;

export class Ledger {
  /** Frames that were posted and have no outcome in the record yet. */
  readonly posted: Shelf<Frame>;
  readonly #options: LedgerOptions;
  readonly #record: RecordWriter;
  /** Frames that have ended, by id alone. A frame's own key needs its name too. */
  readonly #ended: Shelf<Frame>;
  #nextListing?: Promise<void>;

  constructor(options: LedgerOptions) {
    const { run, folder, outages } = options;
    this.#options = options;
    this.#record = new RecordWriter(run, outages);
    this.#ended = new Shelf(run.store, `${run.name}/ids`);
    this.posted = inboxOf(run, folder, 'posted');
  }

  patiently = <Value>(step: () => Promise<Value>) =>
    this.#options.outages.waitOut(this.#options.run.store.address, step);

  describe = (frame: Frame, outcome?: Outcome) => messageFor(this.#options.run, this.#options.line, frame, outcome);

  outcomeOf = (frame: Frame) => readOutcome(this.#options.run.store, this.#options.run.name, frame);

  flush = () => this.#record.flush();

  async findEnded(id: string): Promise<{ frame: Frame; outcome?: Outcome } | undefined> {
    const frame = await this.#ended.get(id);
    return frame && { frame, outcome: await this.outcomeOf(frame) };
  }

  /** Resolves once the frame is in the record, from where a later feed takes it up until it has an outcome there. */
  list(frame: Frame, isLive: boolean): Promise<void> {
    this.#record.append({ listed: frame, isLive }, outcomeWithinMs);
    this.#nextListing ??= sleep(listedWithinMs).then(() => {
      this.#nextListing = undefined;
      return this.flush();
    });
    // Whoever waits for it hears of a failure.
    this.#nextListing.catch(() => {});
    return this.#nextListing;
  }

  /** The outcome goes into the record last, so that a kill before it makes the next feed do all of this again. */
  async end(frame: Frame, outcome: Outcome, listed?: Promise<void>): Promise<void> {
    const { outboxes } = this.#options;
    if (outboxes.length > 0) {
      const message = await this.patiently(() => this.describe(frame, outcome));
      await Promise.all(outboxes.map((outbox) => this.patiently(() => outbox.owe(message))));
    }
    await listed;
    await this.patiently(() => this.#ended.put(frame.id, frame));
    this.#record.append({ outcome }, outcomeWithinMs);
  }

  async settlePost(id: string): Promise<void> {
    await this.flush();
    await this.patiently(() => this.posted.delete(id));
  }
}
