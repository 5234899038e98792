import { startOfLatest } from '../../runs/record/chunks.ts';
import type { RecordLine } from '../../runs/record/record.ts';
import { isOnlyFed, type Run } from '../../runs/record/run-file.ts';
import { type Entry, RunIndex } from '../../runs/record/run-index.ts';
import { type Timing, timingOf } from '../../runs/reports/activity.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import type { FrameRow, ObjectCounts } from './api.ts';
import { countObjects } from './grading.ts';

/** An entry with its times as numbers, since each report goes through all of them. */
export interface Row extends Timing {
  entry: Entry;
}

// A feed's record grows for weeks, so only its end is read and held.
const framesToRead = 20_000;
const framesToHold = 200_000;

export const toFrameRow = ({ entry: { frame, outcome } }: Row): FrameRow => ({
  id: frame.id,
  name: frame.name,
  tags: frame.tags,
  outcome,
});

/** A run's index as the page holds it. */
export class WatchedRun extends RunIndex {
  /** By frame id, in the order of listing. */
  readonly rows = new Map<string, Row>();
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
    const entry = super.apply(line);
    if (!entry) return undefined;
    const { receivedAt, finishedAt, status, origin } = timingOf(entry);
    const row = { entry, receivedAt, finishedAt, status, origin };
    this.rows.set(entry.frame.id, row);
    const verdict = resultOf(entry.outcome)?.verdict;
    if (verdict) this.hasVerdicts = true;
    if (verdict === 'reject' && finishedAt >= (this.lastReject?.finishedAt ?? 0)) this.lastReject = row;
    this.revision++;
    if (
      this.rows.size > this.#limit &&
      origin !== 'listing' &&
      this.run.feeds.length > 0 &&
      this.revision % Math.ceil(this.#limit / 20) === 0
    ) {
      this.#forgetOldest();
    }
    return entry;
  }

  countObjects(): ObjectCounts | undefined {
    if (!this.hasVerdicts) return undefined;
    return countObjects(this.entries.values());
  }

  protected override onReplaced({ frame }: Entry): void {
    this.rows.delete(frame.id);
    if (this.lastReject?.entry.frame === frame) this.lastReject = undefined;
  }

  #forgetOldest(): void {
    for (const [id, { entry, receivedAt }] of this.rows) {
      if (this.rows.size <= this.#limit) return;
      if (!entry.outcome) continue;
      this.rows.delete(id);
      this.entries.delete(id);
      this.counts.listed--;
      this.counts[entry.outcome.status]--;
      this.since = receivedAt;
    }
  }
}
