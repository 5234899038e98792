import { type RecordLine, recordFolder } from '../../runs/record/record.ts';
import { isOnlyFed, type Run } from '../../runs/record/run-file.ts';
import { type Entry, RunIndex } from '../../runs/record/run-index.ts';
import { type Timing, timingOf } from '../../runs/reports/pace.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import type { FrameRow, RunSummary } from './api.ts';

/** An entry with its times as numbers, since each report goes through all of them. */
export interface Row extends Timing {
  entry: Entry;
}

// A feed's record grows for weeks, so only its end is read and held.
const chunksToRead = 20_000;
const framesToHold = 200_000;

export const outlineOf = (run: Run, isFeed = isOnlyFed(run)): RunSummary => ({
  name: run.name,
  isFeed,
  method: run.recipe.parameters.method,
  createdAt: run.createdAt,
});

export const toFrameRow = ({ entry: { frame, outcome } }: Row): FrameRow => ({
  id: frame.id,
  name: frame.name,
  tags: frame.tags,
  outcome,
});

/** The minute from which a feed's record is short enough to read, unless all of it is. */
async function readableFrom({ store, name }: Run): Promise<number | undefined> {
  const newestFirst = async (folder: string) => (await store.folders(folder)).sort().reverse();
  const record = recordFolder(name);
  let chunks = 0;
  for (const hour of await newestFirst(record)) {
    for (const minute of await newestFirst(`${record}/${hour}`)) {
      for await (const _ of store.list(`${record}/${hour}/${minute}`)) chunks++;
      if (chunks > chunksToRead) return Date.parse(`${hour}:${minute}Z`);
    }
  }
  return undefined;
}

/** A run's index as the page holds it. */
export class WatchedRun extends RunIndex {
  /** By frame id, in the order of listing. */
  readonly rows = new Map<string, Row>();
  /** Rises with every change. */
  revision = 0;
  /** Set where earlier frames are left out. */
  since?: number;
  /** A feed and `segline run` with one recipe share a run. It then counts as whichever took the latest frame. */
  isFeed = isOnlyFed(this.run);
  readonly #retriable = new Set<string>();
  readonly #limit: number;

  constructor(run: Run, since?: number, limit = framesToHold) {
    super(run, since);
    this.since = since;
    this.#limit = limit;
  }

  static async open(run: Run): Promise<WatchedRun> {
    return new WatchedRun(run, isOnlyFed(run) ? await readableFrom(run) : undefined);
  }

  override apply(line: RecordLine): Entry | undefined {
    const entry = super.apply(line);
    if (!entry) return undefined;
    const { frame, listing, outcome } = entry;
    // Only a feed's frames come from no listing, and the mended files that `runs retry` finds.
    if (!this.rows.has(frame.id) && !this.#retriable.has(frame.input)) this.isFeed = listing === undefined;
    if (listing && outcome && !hasResult(outcome)) this.#retriable.add(frame.input);
    const { receivedAt, finishedAt } = timingOf(entry);
    this.rows.set(frame.id, { entry, receivedAt, finishedAt });
    this.revision++;
    if (this.rows.size > this.#limit && this.isFeed && this.revision % Math.ceil(this.#limit / 20) === 0) {
      this.#forgetOldest();
    }
    return entry;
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
