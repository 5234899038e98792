// What becomes of an archive's frames when a later listing finds their inputs moved or gone.
import pMap from 'p-map';
import { markDropped } from '../../runs/record/dropped.ts';
import type { Entry, RunIndex } from '../../runs/record/run-index.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import { nameOf, pathWithin, toAddress } from '../../shared/storage/address.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';
import type { Lifecycle } from '../lifecycle.ts';

/** A `moved` input counts under its new address, a `cleared` failure no longer counts, and a `kept` result still does. */
export type Departure = 'moved' | 'cleared' | 'kept';

const checksAtOnce = 16;
const recordedWithinMs = 250;

/** What stays the same when its files are moved or renamed: their sizes and times, or their ETags. */
const versionsOf = ({ files }: Frame) => files.map(({ version }) => version).join();
const isMissing = ({ files }: Frame) => files.some(({ version }) => version === '');

/** Files of one size that were unpacked or copied together can share a time in whole seconds, and a name too. */
function marksOf(frame: Frame): string[] {
  const versions = versionsOf(frame);
  return /^\d+-(\d*000|0)(,|$)/.test(versions) ? [versions] : [versions, `${versions}/${nameOf(frame.input)}`];
}

export class Departures {
  /** Its entries are those that the producer has not taken. */
  readonly #index: RunIndex;
  readonly #lifecycle: Lifecycle;
  readonly #onDeparture: (departure: Departure) => void;
  /** The id of the frame that has each mark, or `''` where several have it. */
  #idsByMark?: Map<string, string>;

  constructor(index: RunIndex, lifecycle: Lifecycle, onDeparture: (departure: Departure) => void) {
    this.#index = index;
    this.#lifecycle = lifecycle;
    this.#onDeparture = onDeparture;
  }

  /** For frames that a listing has just found. Gives them back, with its earlier result's frame for each missing input. */
  async follow(found: Frame[]): Promise<Frame[]> {
    const { entries } = this.#index;
    const idsByMark = (this.#idsByMark ??= this.#markAll());
    if (idsByMark.size === 0) return found;
    const followOne = async (frame: Frame) => {
      if (entries.has(frame.id)) return frame;
      const current = this.#index.currentOf(frame.input);
      if (current && isMissing(frame) && hasResult(current.outcome) && !current.isReplaced) {
        if (entries.has(current.frame.id)) this.#onDeparture('kept');
        return current.frame;
      }
      // The line that lists this version replaces that one.
      if (current?.outcome) entries.delete(current.frame.id);
      const ids = marksOf(frame).map((mark) => idsByMark.get(mark));
      const forerunner = entries.get(ids.find(Boolean) ?? '');
      if (forerunner && (await this.#isGone(forerunner))) await this.#drop(forerunner, 'moved');
      return frame;
    };
    return pMap(found, followOne, { concurrency: checksAtOnce });
  }

  /**
   * For the frames that these listings had once and did not find now. Of those within the folder `mirrored`, not even
   * a result still counts.
   */
  async settle(listings: string[], mirrored?: string): Promise<void> {
    const { entries, run } = this.#index;
    const inputs = listings.flatMap((listing) => run.inputs[listing] ?? []);
    // The same folder may have been typed in another way before.
    const roots = inputs.flatMap(({ paths, workingFolder }) => paths.map((path) => toAddress(path, workingFolder)));
    const settleOne = async (entry: Entry) => {
      const { frame, outcome, listing } = entry;
      if (listing === undefined) return;
      if (mirrored && pathWithin(mirrored, frame.input)) return this.#drop(entry);
      const isOwn = listings.includes(listing);
      if (!outcome || !(isOwn || roots.some((root) => pathWithin(root, frame.input)))) return;
      if (hasResult(outcome)) {
        if (isOwn || (await this.#isGone(entry))) this.#onDeparture('kept');
        return;
      }
      const isStruckOff = isOwn && run.inputs[listing]?.list !== undefined;
      if (isStruckOff || (await this.#isGone(entry))) await this.#drop(entry, 'cleared');
    };
    await pMap(entries.values(), settleOne, { concurrency: checksAtOnce });
  }

  #markAll(): Map<string, string> {
    const idsByMark = new Map<string, string>();
    for (const { frame, listing } of this.#index.entries.values()) {
      if (listing === undefined || isMissing(frame)) continue;
      for (const mark of marksOf(frame)) idsByMark.set(mark, idsByMark.has(mark) ? '' : frame.id);
    }
    return idsByMark;
  }

  #isGone({ frame: { input } }: Entry): Promise<boolean> {
    return this.#lifecycle.patiently(async () => (await (await sourceOf(input)).kindOf(input)) === 'missing');
  }

  async #drop(entry: Entry, departure?: Departure): Promise<void> {
    if (!this.#index.entries.delete(entry.frame.id)) return;
    const line = { dropped: entry.frame.id, droppedAt: new Date().toISOString() };
    this.#index.older.set(entry.frame.id, Object.assign(entry, { isReplaced: true }));
    if (this.#index.hasFiles(entry))
      await this.#lifecycle.patiently(() => markDropped(this.#index.run, entry.frame, line));
    this.#lifecycle.record.append(line, recordedWithinMs);
    if (departure) this.#onDeparture(departure);
  }
}
