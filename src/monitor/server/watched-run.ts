import { asFrame } from '../../runs/items/as-frame.ts';
import { startOfLatest } from '../../runs/record/chunks.ts';
import type { RecordLine } from '../../runs/record/record.ts';
import { isOnlyFed, type Run } from '../../runs/record/run-file.ts';
import { type Entry, RunIndex } from '../../runs/record/run-index.ts';
import { type Timing, timingOf } from '../../runs/reports/activity.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { hasResult, resultOf } from '../../shared/contracts/result.ts';
import type { Item } from '../../tracking/types.ts';
import type { FrameRow, ObjectCounts, View } from './api.ts';
import { countObjects } from './grading.ts';

/** An entry with its times as numbers, since each report goes through all of them. */
export type Row = Entry & Timing & { item?: Item };

// A feed's record grows for weeks, so only its end is read and held.
const framesToRead = 20_000;
const framesToHold = 200_000;

function shownView({ verdict, frames, objectNumbers, worstFrame }: Item): View {
  const at = verdict === 'reject' ? frames.indexOf(worstFrame) : frames.length >> 1;
  return { frame: frames[at] as string, object: objectNumbers[at] as number };
}

export const toFrameRow = ({ frame, outcome, origin, item }: Row): FrameRow => ({
  id: frame.id,
  name: frame.name,
  tags: frame.tags,
  outcome: hasResult(outcome) ? { ...outcome, details: undefined } : outcome,
  isEarlier: origin === 'earlier' || undefined,
  item: item && {
    reason: item.reason,
    views: item.views,
    shown: shownView(item),
  },
});

/** A run's index as the page holds it. */
export class WatchedRun extends RunIndex {
  /** `apply` gives each its times, since a second map of a large run's frames is slow to fill. */
  declare readonly entries: Map<string, Row>;
  /** By id, in the order of their ends. */
  readonly items = new Map<string, Row>();
  /** Rises with every change. */
  revision = 0;
  /** Set where earlier frames are left out. */
  since?: number;
  hasVerdicts = false;
  /** A frame or, where it is tracked, an item. Files from before a feed started are left out. */
  lastReject?: Row;
  /** Items that were read before the outcome of their last frame. */
  readonly #earlyItems = new Set<Item>();
  readonly #limit: number;

  constructor(run: Run, since?: number, limit = framesToHold) {
    super(run, since);
    this.since = since;
    this.#limit = limit;
  }

  static async open(run: Run): Promise<WatchedRun> {
    return new WatchedRun(run, isOnlyFed(run) ? await startOfLatest(run, framesToRead) : undefined);
  }

  get isTracked(): boolean {
    return Boolean(this.run.recipe.track);
  }

  /** What its verdicts are counted by. */
  get goods(): Map<string, Row> {
    return this.isTracked ? this.items : this.entries;
  }

  override apply(line: RecordLine): Entry | undefined {
    if (line.item) this.#addItem(line.item);
    if (line.withdrawnItem) this.#withdrawItem(line.withdrawnItem);
    const row = super.apply(line) as Row | undefined;
    if (!row) return undefined;
    const { receivedAt, finishedAt, status, origin } = timingOf(row);
    row.receivedAt = receivedAt;
    row.finishedAt = finishedAt;
    row.status = status;
    row.origin = origin;
    if (resultOf(row.outcome)?.verdict) this.hasVerdicts = true;
    if (!this.isTracked) this.#noteReject(row);
    for (const item of this.#earlyItems) if (item.position.frame === row.frame.id) this.#addItem(item);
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
    return countObjects(this.goods.values());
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
    this.revision++;
  }

  #noteReject(row: Row): void {
    const isReject = resultOf(row.outcome)?.verdict === 'reject' && row.origin !== 'earlier';
    if (isReject && row.finishedAt >= (this.lastReject?.finishedAt ?? 0)) this.lastReject = row;
  }

  #addItem(item: Item): void {
    const last = this.entries.get(item.position.frame);
    const row = asFrame(item, last);
    if (last && !row) this.#earlyItems.add(item);
    if (!row) return;
    this.#earlyItems.delete(item);
    this.items.set(item.item, row);
    this.#noteReject(row);
    this.revision++;
  }

  #withdrawItem(id: string): void {
    this.items.delete(id);
    if (this.lastReject?.frame.id === id) this.lastReject = undefined;
    this.revision++;
  }

  #forgetOldest(): void {
    for (const [id, { outcome, receivedAt }] of this.entries) {
      if (this.entries.size <= this.#limit) break;
      if (!outcome) continue;
      this.entries.delete(id);
      this.counts.listed--;
      this.counts[outcome.status]--;
      this.since = receivedAt;
    }
    for (const [id, { receivedAt }] of this.items) if (receivedAt <= (this.since ?? 0)) this.items.delete(id);
  }
}
