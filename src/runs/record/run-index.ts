// The one reader of a run's record, behind resuming, status, export and the page.
import { pMapIterable } from 'p-map';
import type { Frame } from '../../shared/contracts/frame.ts';
import { hasResult, type Outcome, type Status, statuses } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import { chunkPrefix, type RecordLine, recordFolder, recordVersion } from './record.ts';
import type { Listing, Run } from './run-file.ts';

export interface Entry {
  frame: Frame;
  listing?: string;
  isLive?: boolean;
  outcome?: Outcome;
}

/** `listed` is the sum of the others. */
export type Counts = Record<'listed' | 'pending' | Status, number>;

export const noCounts = () => Object.fromEntries(['listed', 'pending', ...statuses].map((name) => [name, 0])) as Counts;

// How far a writer's clock may lag this one's, or a write take, with its chunk still found by `refresh`.
const lateChunkMs = 120_000;
const probeBatch = 64;

export class RunIndex {
  readonly run: Run;
  /** By frame id, in the order of listing. */
  readonly entries = new Map<string, Entry>();
  readonly counts = noCounts();
  /** Outcomes that were read before their frames, as when two writers' clocks differ. */
  readonly #early = new Map<string, Outcome>();
  readonly #listedAll = new Set<string | undefined>();
  #recentChunks = new Set<string>();
  #after: string;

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
    const { store, name } = this.run;
    const nextAfter = chunkPrefix(name, Date.now() - lateChunkMs);
    const keys: string[] = [];
    for await (const key of store.list(recordFolder(name), this.#after)) if (key.endsWith('.jsonl')) keys.push(key);

    const fresh = keys.filter((key) => !this.#recentChunks.has(key)).sort();
    const read = async (key: string) => [key, await store.get(key)] as const;
    for await (const [key, bytes] of pMapIterable(fresh, read, { concurrency: 8 })) {
      for (const line of parseChunk(store.addressOf(key), bytes)) {
        const entry = this.apply(line);
        if (entry) onChange?.(entry);
      }
    }
    this.#recentChunks = new Set(keys);
    if (nextAfter > this.#after) this.#after = nextAfter;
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
    return Object.entries(this.run.inputs).filter(([listing]) => !this.#listedAll.has(listing));
  }

  /** Gives the entry that the line changed, if any. */
  apply({ listed, listing, isLive, listedAll, outcome, reopened }: RecordLine): Entry | undefined {
    if (listedAll) this.#listedAll.add(listedAll);
    if (listed) return this.#list(listed, listing, isLive);
    const entry = this.entries.get(outcome?.id ?? reopened ?? '');
    if (!entry && outcome) this.#early.set(outcome.id, outcome);
    if (!entry || (outcome && hasResult(entry.outcome))) return undefined;
    this.counts[entry.outcome?.status ?? 'pending']--;
    this.counts[outcome?.status ?? 'pending']++;
    if (outcome) outcome.id = entry.frame.id;
    entry.outcome = outcome;
    return entry;
  }

  #list(frame: Frame, listing?: string, isLive?: boolean): Entry {
    this.#listedAll.delete(listing);
    shareRepeats(frame);
    const known = this.entries.get(frame.id);
    if (known) return Object.assign(known, { frame, listing, isLive });
    const entry = { frame, listing, isLive, outcome: this.#early.get(frame.id) };
    this.#early.delete(frame.id);
    this.entries.set(frame.id, entry);
    this.counts.listed++;
    this.counts[entry.outcome?.status ?? 'pending']++;
    return entry;
  }
}

const noTags = Object.freeze({});

/** Parsing makes a copy of each repeat, and a large run's frames are all held at once. */
function shareRepeats(frame: Frame): void {
  const [first] = frame.files;
  if (first?.address === frame.input) first.address = frame.input;
  if (Object.keys(frame.tags).length === 0) frame.tags = noTags;
}

function parseChunk(address: string, bytes?: Buffer): RecordLine[] {
  if (!bytes) return [];
  try {
    const lines = bytes.toString().trimEnd().split('\n');
    const [heading, ...rest] = lines.map((line) => JSON.parse(line) as RecordLine & { version?: number });
    if (heading?.version === recordVersion) return rest;
  } catch {
    // Reported below, with the remedy.
  }
  const remedy = "Delete it and run the same command again, which rebuilds it from the frames' own files.";
  throw new SyntaxError(`${address} is not a record of version ${recordVersion}. ${remedy}`);
}

/** All that the store knows of a run just now. */
export async function readRun(run: Run): Promise<RunIndex> {
  const index = await RunIndex.read(run);
  await index.catchUp();
  return index;
}
