// The format of a run's record: chunks of JSON Lines that are never rewritten, in folders by the hour and minute.
// Each producer writes chunks of its own, so any number can add to one run.
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Outcome } from '../../shared/contracts/result.ts';
import type { Item } from '../../tracking/types.ts';
import type { Listing, Run } from './run-file.ts';

/** Each chunk's first line is `{"version": 1}`. */
export const recordVersion = 1;

export interface RecordLine {
  /** A frame was found. */
  listed?: Frame;
  /** With `listed`: which of the run's `inputs` it came from. */
  listing?: string;
  /** With `listed`: a feed took it as it came, so it keeps its place before any archive's. False if it was there before the feed. */
  isLive?: boolean;
  /** One of the run's `inputs` has been listed to its end. */
  listedAll?: string;
  /** A frame ended. A result outranks any later failure. */
  outcome?: Outcome;
  /** The id of a frame whose outcome no longer stands, as it is to be done again. */
  reopened?: string;
  /** The id of an archive's frame that no longer counts, as its input was moved or taken out. Listing it undoes that. */
  dropped?: string;
  droppedAt?: string;
  /** With `--track`: an item that has left the view. Each is recorded once, unless it is withdrawn. */
  item?: Item;
  /** The id of an archive's item that no longer stands, as its frames have changed. It may be recorded anew. */
  withdrawnItem?: string;
  /** The record was rebuilt when so many of its chunks were missing. */
  rebuiltWithout?: number;
}

export const recordFolder = (run: string) => `${run}/record`;

/** This file is there once the record is all that some frame has, so that it tells what a lost record took with it. */
export const filelessKey = (run: string) => `${run}/fileless.json`;

/** Where a feed keeps a frame that has ended, to find it by its id alone. */
export const endedKey = (run: string, id: string) => `${run}/ids/${id}.json`;

/** The start of the key of a chunk that is written at `time`, such as `RUN/record/2027-01-02T09/41/14.123`. */
export function chunkPrefix(run: string, time: number): string {
  return `${recordFolder(run)}/${new Date(time).toISOString().slice(0, -1).replaceAll(':', '/')}`;
}

/** How far a writer's clock may lag a reader's, or a write take, with its chunk still found by its time. */
export const lateChunkMs = 120_000;

/** The frame that a line is about. */
export const idOf = ({ listed, outcome, reopened, dropped }: RecordLine) =>
  listed?.id ?? outcome?.id ?? reopened ?? dropped;

/** Follows which of a run's `inputs` have been listed to their end. */
export class Listings {
  readonly #whole = new Set<string | undefined>();

  apply({ listed, listing, listedAll }: RecordLine): void {
    if (listedAll) this.#whole.add(listedAll);
    if (listed) this.#whole.delete(listing);
  }

  /** Those that are still being listed, or whose listing was cut short. */
  unfinished({ inputs }: Run): [string, Listing][] {
    return Object.entries(inputs).filter(([listing]) => !this.#whole.has(listing));
  }
}

/** Counts the chunks that a whole record has lost, by the gaps in each writer's numbers. */
export class MissingChunks {
  readonly #writers = new Map<string, { found: number; first: number; written: number }>();
  #madeGood = 0;
  /** Some of the chunks were written by a rebuild. */
  hasRebuilt = false;

  add(key: string, lines: RecordLine[]): void {
    for (const { rebuiltWithout } of lines) this.#madeGood = rebuiltWithout ?? this.#madeGood;
    this.hasRebuilt ||= /-rebuilt[0-9a-f]+\.jsonl$/.test(key);
    const [, id, number] = /-([0-9a-f]{8})-(\d+)\.jsonl$/.exec(key) ?? [];
    if (!id) return;
    const { found = 0, first = Number(number), written = 0 } = this.#writers.get(id) ?? {};
    this.#writers.set(id, { found: found + 1, first, written: Math.max(written, Number(number) + 1) });
  }

  get count(): number {
    return [...this.#writers.values()].reduce((sum, { found, written }) => sum + written - found, 0);
  }

  /** Some are missing between those that were read, which shows even in a part of the record. */
  get hasInnerGaps(): boolean {
    return [...this.#writers.values()].some(({ found, first, written }) => found < written - first);
  }

  /** Some were lost since the record was last rebuilt. */
  get needsRebuilding(): boolean {
    return this.count > this.#madeGood;
  }
}
