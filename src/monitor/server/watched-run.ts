import { startOfLatest } from '../../runs/record/chunks.ts';
import type { RecordLine } from '../../runs/record/record.ts';
import { isOnlyFed, type Run } from '../../runs/record/run-file.ts';
import { type Entry, RunIndex } from '../../runs/record/run-index.ts';
import { type Timing, timingOf } from '../../runs/reports/activity.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import type { FrameRow, ObjectCounts } from './api.ts';
import { countObjects } from './grading.ts';

/** An entry with its times as numbers, since each report goes through all of them. */
export type Row = Entry & Timing;

// A feed's record grows for weeks, so only its end is read and held.
const framesToRead = 20_000;
const framesToHold = 200_000;

export const toFrameRow = ({ frame, outcome }: Row): FrameRow => ({
  id: frame.id,
  name: frame.name,
  tags: frame.tags,
  outcome,
});

/** A run's index as the page holds it. */
export class WatchedRun extends RunIndex {
  /** `apply` gives each its times, since a second map of a large run's frames is slow to fill. */
  declare readonly entries: Map<string, Row>;
  /** Rises with every change. */
  revision = 0;
  /** Set where earlier frames are left out. */
  since?: number;
  hasVerdicts = false;
  lastReject?: Row;
  readonly #limit: number;

  constructor(run: Run, since?: number, limit = framesToHold) {
    super(run, since);
    this.since = since;
    this.#limit = limit;
  }

  static async open(run: Run): Promise<WatchedRun> {
    return new WatchedRun(run, isOnlyFed(run) ? await startOfLatest(run, framesToRead) : undefined);
  }

  override apply(line: RecordLine): Entry | undefined {
    const row = super.apply(line) as Row | undefined;
    if (!row) return undefined;
    const { receivedAt, finishedAt, status, origin } = timingOf(row);
    row.receivedAt = receivedAt;
    row.finishedAt = finishedAt;
    row.status = status;
    row.origin = origin;
    const verdict = resultOf(row.outcome)?.verdict;
    if (verdict) this.hasVerdicts = true;
    if (verdict === 'reject' && finishedAt >= (this.lastReject?.finishedAt ?? 0)) this.lastReject = row;
    this.revision++;
    if (
      this.entries.size > this.#limit &&
      origin !== 'listing' &&
      this.run.feeds.length > 0 &&
      this.revision % Math.ceil(this.#limit / 20) === 0
    ) {
      this.#forgetOldest();
    }
    return row;
  }

  countObjects(): ObjectCounts | undefined {
    if (!this.hasVerdicts) return undefined;
    return countObjects(this.entries.values());
  }

  /** An object that is made with all its fields is smaller and quicker than one that gains them. */
  protected override newEntry(frame: Frame): Row {
    return {
      frame,
      listing: undefined,
      isLive: undefined,
      outcome: undefined,
      receivedAt: 0,
      finishedAt: 0,
      status: undefined,
      origin: 'listing',
    };
  }

  protected override onReplaced(entry: Entry): void {
    if (this.lastReject === entry) this.lastReject = undefined;
  }

  #forgetOldest(): void {
    for (const [id, { outcome, receivedAt }] of this.entries) {
      if (this.entries.size <= this.#limit) return;
      if (!outcome) continue;
      this.entries.delete(id);
      this.counts.listed--;
      this.counts[outcome.status]--;
      this.since = receivedAt;
    }
  }
}
