// What the lines of a run's record mean, and all its frames in memory, for a producer and for the page.
import type { Frame } from '../../shared/contracts/frame.ts';
import { hasResult, isFileless, type Outcome, type Status, statuses } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import { linesOf, readChunks } from './chunks.ts';
import { isPruned, prunedBefore } from './pruned.ts';
import { chunkPrefix, idOf, lateChunkMs, Listings, type RecordLine } from './record.ts';
import type { Listing, Run } from './run-file.ts';

export interface Entry {
  frame: Frame;
  listing?: string;
  /** Set, to either value, for the frames of a feed. */
  isLive?: boolean;
  outcome?: Outcome;
  /** Another version of the same input of an archive has been listed since, or the frame was dropped. */
  isReplaced?: boolean;
  /** Its first outcome no longer stands. */
  isRetried?: boolean;
}

/** `listed` is the sum of the others. */
export type Counts = Record<'listed' | 'pending' | Status, number>;

export const noCounts = () => Object.fromEntries(['listed', 'pending', ...statuses].map((name) => [name, 0])) as Counts;

const probeBatch = 64;
const pruneCheckMs = 5000;

export class RunIndex {
  readonly run: Run;
  /** By frame id, in the order of listing: each frame of a feed, and the current version of each input of an archive. */
  readonly entries = new Map<string, Entry>();
  /** By frame id: the versions that others have replaced. They are not in `counts`. */
  readonly older = new Map<string, Entry>();
  readonly counts = noCounts();
  /** The version of each input of an archive that was listed last. */
  readonly #current = new Map<string, Entry>();
  /** Outcomes that were read before their frames, as when two writers' clocks differ. */
  readonly #early = new Map<string, Outcome>();
  readonly #listings = new Listings();
  readonly #recentChunks = new Set<string>();
  #after: string;
  #pruned = { before: 0, readAt: 0 };

  /** With `since`, in milliseconds since 1970, it holds only frames that were listed from then on. */
  constructor(run: Run, since = 0) {
    this.run = run;
    this.#after = chunkPrefix(run.name, since);
  }

  static async read(run: Run): Promise<RunIndex> {
    const index = new RunIndex(run);
    await index.refresh();
    return index;
  }

  /** Reads the chunks that are new since the last call. `onChange` hears of each entry that they add or alter. */
  async refresh(onChange?: (entry: Entry) => void): Promise<void> {
    const now = Date.now();
    if (now - this.#pruned.readAt > pruneCheckMs) this.#pruned = { before: await prunedBefore(this.run), readAt: now };
    const nextAfter = chunkPrefix(this.run.name, now - lateChunkMs);
    const recent = this.#recentChunks;
    const files: string[] = [];
    const onFile = (key: string) => key > nextAfter && files.push(key);
    for await (const chunk of readChunks(this.run, { after: this.#after, isKnown: (key) => recent.has(key), onFile })) {
      for (const line of linesOf(this.run, chunk)) {
        const entry = this.apply(line);
        if (entry) onChange?.(entry);
      }
      if (chunk.key > nextAfter) recent.add(chunk.key);
    }
    for (const key of files) recent.add(key);
    if (nextAfter > this.#after) this.#after = nextAfter;
    for (const key of recent) if (key <= this.#after) recent.delete(key);
  }

  /**
   * Finds the outcomes that no producer has written down yet, as when it was killed while workers went on.
   * Frames are dispatched in the order of listing, so the search ends at the first batch that holds none.
   */
  async catchUp(): Promise<void> {
    const { store, name } = this.run;
    const pendingByListing = new Map<string | undefined, Frame[]>();
    for (const { frame, listing, outcome } of this.entries.values()) {
      if (!outcome && !pendingByListing.get(listing)?.push(frame)) pendingByListing.set(listing, [frame]);
    }
    for (const pending of pendingByListing.values()) {
      for (let start = 0; start < pending.length; start += probeBatch) {
        const batch = pending.slice(start, start + probeBatch);
        const outcomes = await Promise.all(batch.map((frame) => readOutcome(store, name, frame)));
        if (!outcomes.some(Boolean)) break;
        for (const outcome of outcomes) this.apply({ outcome });
      }
    }
  }

  /** The run's `inputs` that are still being listed, or whose listing was cut short. */
  unfinishedListings(): [string, Listing][] {
    return this.#listings.unfinished(this.run);
  }

  /** Whether `runs prune` has removed the frame's own files, so that only its summary is left. */
  isPruned({ outcome }: Entry): boolean {
    return isPruned(outcome, this.#pruned.before);
  }

  hasFiles(entry: Entry): boolean {
    return entry.outcome !== undefined && !isFileless(entry.outcome) && !this.isPruned(entry);
  }

  /** The version of an archive's input that was listed last. */
  currentOf(input: string): Entry | undefined {
    return this.#current.get(input);
  }

  /** Gives the entry among `entries` that the line changed, if any. */
  apply(line: RecordLine): Entry | undefined {
    this.#listings.apply(line);
    if (line.listed) return this.#list(line.listed, line);
    if (line.dropped) {
      this.#replace(line.dropped);
      return undefined;
    }
    const { outcome } = line;
    const id = idOf(line) ?? '';
    const entry = this.entries.get(id) ?? this.older.get(id);
    if (!entry && outcome) this.#early.set(id, outcome);
    if (!entry || (outcome && hasResult(entry.outcome))) return undefined;
    if (outcome) outcome.id = entry.frame.id;
    if (entry.outcome && entry.outcome.status !== outcome?.status) entry.isRetried = true;
    this.#count(entry, -1);
    entry.outcome = outcome;
    this.#count(entry, 1);
    return entry.isReplaced ? undefined : entry;
  }

  /** The page adds fields of its own. */
  protected newEntry(frame: Frame): Entry {
    return { frame, listing: undefined, isLive: undefined, outcome: undefined };
  }

  /** Called when an entry moves from `entries` to `older`. */
  protected onReplaced(_entry: Entry): void {}

  #count({ outcome, isReplaced }: Entry, change: number): void {
    if (isReplaced) return;
    this.counts.listed += change;
    this.counts[outcome?.status ?? 'pending'] += change;
  }

  #list(frame: Frame, line: RecordLine): Entry {
    shareRepeats(frame);
    const { id, input } = frame;
    const { isLive } = line;
    const current = isLive === undefined ? this.#current.get(input) : undefined;
    // A mended file that `runs retry` finds comes from no listing, and takes its forerunner's place in one.
    const listing = line.listing ?? current?.listing;
    if (current && current.frame.id !== id) this.#replace(current.frame.id);

    let entry = this.entries.get(id) ?? this.older.get(id);
    if (entry) {
      this.#count(entry, -1);
      entry.frame = frame;
      if (this.older.delete(id)) entry.isReplaced = false;
    } else {
      entry = this.newEntry(frame);
      entry.outcome = this.#early.get(id);
      if (entry.outcome) this.#early.delete(id);
    }
    entry.listing = listing;
    entry.isLive = isLive ?? entry.isLive;
    this.entries.set(id, entry);
    if (listing !== undefined) this.#current.set(input, entry);
    this.#count(entry, 1);
    return entry;
  }

  #replace(id: string): void {
    const entry = this.entries.get(id);
    if (!entry || entry.isLive !== undefined) return;
    this.#count(entry, -1);
    entry.isReplaced = true;
    this.entries.delete(id);
    this.older.set(id, entry);
    this.onReplaced(entry);
  }
}

const noTags = Object.freeze({});

/** Parsing makes a copy of each repeat, and a large run's frames are all held at once. */
function shareRepeats(frame: Frame): void {
  const [first] = frame.files;
  if (first?.address === frame.input) first.address = frame.input;
  if (Object.keys(frame.tags).length === 0) frame.tags = noTags;
}

/** All that the store knows of a run just now. */
export async function readRun(run: Run): Promise<RunIndex> {
  const index = await RunIndex.read(run);
  await index.catchUp();
  return index;
}

/** Searches the record from `since` on for a frame that has ended, as one must for a frame whose files were pruned. */
export async function findRecorded(run: Run, id: string, since = 0): Promise<Entry | undefined> {
  const index = new RunIndex(run);
  for await (const chunk of readChunks(run, { after: chunkPrefix(run.name, since) })) {
    if (!chunk.text.includes(id)) continue;
    for (const line of linesOf(run, chunk)) if (idOf(line) === id) index.apply(line);
    if (hasResult(index.entries.get(id)?.outcome)) break;
  }
  const entry = index.entries.get(id);
  return entry?.outcome && entry;
}
