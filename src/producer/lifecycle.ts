// What every producer does with a frame, in an order that a kill at any point cannot spoil.
import type { RecordLine } from '../runs/record/record.ts';
import { RecordWriter } from '../runs/record/record-writer.ts';
import type { Run } from '../runs/record/run-file.ts';
import type { Frame } from '../shared/contracts/frame.ts';
import type { Job } from '../shared/contracts/job.ts';
import { type Outcome, recordedPartOf } from '../shared/contracts/result.ts';
import { readSwitches, recipeFor, type Switch } from '../shared/contracts/switches.ts';
import type { Outages } from '../shared/service/outage.ts';

export interface LifecycleOptions extends Pick<Job, 'line' | 'keep'> {
  run: Run;
  outages: Outages;
}

/** A frame is listed, dispatched as a job, announced, and ended. Until the last, a later producer takes it up. */
export class Lifecycle {
  readonly record: RecordWriter;
  /** As of the last `readSwitches`. */
  switches: Switch[] = [];
  readonly #run: Run;
  readonly #line: string;
  readonly #outages: Outages;
  readonly #keep: Job['keep'];

  constructor({ run, line, outages, keep }: LifecycleOptions) {
    this.#run = run;
    this.#line = line;
    this.#outages = outages;
    this.#keep = keep;
    this.record = new RecordWriter(run, outages);
  }

  /** Takes a step in the run's store, through any outage. */
  patiently = <Value>(step: () => Promise<Value>) => this.#outages.waitOut(this.#run.store.address, step);

  /** Call it before `jobFor` meets a frame that a feed took. */
  async readSwitches(): Promise<void> {
    this.switches = await this.patiently(() => readSwitches(this.#run, this.switches));
  }

  /** Gives the number of its line in the record. */
  list(frame: Frame, origin: Pick<RecordLine, 'listing' | 'isLive'>, withinMs: number): number {
    return this.record.append({ listed: frame, ...origin }, withinMs);
  }

  jobFor(frame: Frame, kind: Job['kind'], deadlineMs?: number): Job {
    const { store, name } = this.#run;
    const recipe = recipeFor(this.#run, this.switches, frame);
    const deadline = deadlineMs && Date.parse(frame.receivedAt) + deadlineMs;
    return { store: store.address, run: name, recipe, frame, kind, line: this.#line, deadline, keep: this.#keep };
  }

  /** `announce` may be repeated. The outcome is recorded after it, so that a kill in between loses no message. */
  async end(outcome: Outcome, withinMs: number, announce?: () => Promise<void>): Promise<void> {
    if (announce) await this.patiently(announce);
    this.record.append({ outcome: recordedPartOf(outcome) }, withinMs);
  }
}
