// An archive's items. Each command follows all its frames anew, and records only the items that the record lacks.
import { readItems } from '../../runs/items/read-items.ts';
import { RecordWriter } from '../../runs/record/record-writer.ts';
import type { RunIndex } from '../../runs/record/run-index.ts';
import { type Frame, hashOf } from '../../shared/contracts/frame.ts';
import { isFileless, type Outcome, recordedPartOf } from '../../shared/contracts/result.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { byName, bySequence, countSteps, type Numbering } from '../../tracking/numbering.ts';
import type { Item } from '../../tracking/types.ts';
import { Joiner, type JoinerOptions } from './joiner.ts';
import { RunRules } from './rules.ts';
import { addStrip, noStrips } from './strip-windows.ts';

interface Slot {
  frame: Frame;
  outcome?: Outcome;
  /** This command will give its outcome. */
  isAwaited?: boolean;
}

/** Of each input the last that is given, in the order of capture, with how many frames on from the one before it is. */
function inOrder<Given extends { frame: Frame }>(given: Given[]): (Given & { steps: number })[] {
  const current = [...new Map(given.map((one) => [one.frame.input, one])).values()];
  current.sort((a, b) => bySequence(a.frame, b.frame) || byName(a.frame, b.frame));
  const numbering: Numbering = { rises: [] };
  return current.map((one) => Object.assign(one, { steps: countSteps(numbering, one.frame) }));
}

const recordedWithinMs = 1000;
/** Outcomes that wait beyond so many are stripped of their objects, which are read again in their turn. */
const mostWaitingWhole = 1000;

const viewsOf = ({ frames, objectNumbers }: Item) => frames.map((frame, at) => `${frame}-${objectNumbers[at]}`);

export class ArchiveItems {
  readonly #index: RunIndex;
  readonly #options: JoinerOptions;
  readonly #record: RecordWriter;
  /** By frame id. */
  readonly #slots = new Map<string, Slot>();
  readonly #prunedIds = new Set<string>();
  /** A feed follows its own frames, and its items are left alone. */
  readonly #fedIds = new Set<string>();
  #waitingCount = 0;
  #joining?: Promise<void>;
  #wake = () => {};
  #isOver = false;

  /** `index` is the producer's. */
  constructor(index: RunIndex, outages: Outages) {
    const { run } = index;
    const patiently = <Value>(step: () => Promise<Value>) => outages.waitOut(run.store.address, step);
    this.#index = index;
    this.#options = { run, patiently, rules: new RunRules(run, patiently) };
    this.#record = new RecordWriter(run, outages);
    for (const entry of index.entries.values()) {
      if (entry.isLive !== undefined) this.#fedIds.add(entry.frame.id);
      else if (index.isPruned(entry) && !isFileless(entry.outcome)) this.#prunedIds.add(entry.frame.id);
    }
  }

  /** The frames for the producer. Strips wait until all are listed, since only then are their neighbours known. */
  async *prepare<Batch extends { frames: Frame[]; listing?: string }>(
    batches: AsyncIterable<Batch>,
  ): AsyncGenerator<Batch> {
    const { run, entries } = this.#index;
    if (!run.recipe.strips) return yield* batches;
    const held: Batch[] = [];
    for await (const batch of batches) held.push(batch);
    const listings = new Set(held.map(({ listing }) => listing));
    const recorded = [...entries.values()].filter(
      ({ listing, isLive }) => isLive === undefined && listings.has(listing),
    );
    const found = held.flatMap(({ frames, listing }) => (listing ? frames : []));
    const strips = inOrder([...recorded.map(({ frame }) => ({ frame })), ...found.map((frame) => ({ frame }))]);
    let window = noStrips;
    for (const strip of strips) {
      const { frame, steps } = strip;
      const added = await addStrip(this.#options, window, frame, steps, strip === strips.at(-1));
      window = added.window;
      frame.earlierStrips = added.earlierStrips;
    }
    yield* held;
  }

  /** The producer will give this frame's outcome. */
  expect(frame: Frame): void {
    this.#slots.set(frame.id, { frame, isAwaited: true });
  }

  /** All frames are known: those that are expected, and those that the index still has from other commands. */
  begin(): void {
    const others = [...this.#index.entries.values()].filter(({ isLive }) => isLive === undefined);
    const expected = [...this.#slots.values()].sort(
      (a, b) => Date.parse(a.frame.receivedAt) - Date.parse(b.frame.receivedAt),
    );
    this.#joining = this.#join(
      inOrder<Slot>([...others.map(({ frame, outcome }) => ({ frame, outcome })), ...expected]),
    );
    // `finish` reports a failure.
    this.#joining.catch(() => {});
  }

  onOutcome({ id }: Frame, outcome: Outcome): void {
    const slot = this.#slots.get(id);
    if (!slot) return;
    slot.outcome = ++this.#waitingCount > mostWaitingWhole ? recordedPartOf(outcome) : outcome;
    slot.isAwaited = false;
    this.#wake();
  }

  /** Call it once no more outcomes will come. */
  async finish(): Promise<void> {
    this.#isOver = true;
    this.#wake();
    await Promise.allSettled([this.#joining]);
    await this.#record.close();
    await this.#joining;
  }

  /** The hashes of the recorded items by id. One with a pruned frame cannot be followed again, so it stands as it is. */
  async #readRecorded() {
    const [hashes, settledViews] = [new Map<string, string>(), new Set<string>()];
    for await (const items of readItems(this.#options.run)) {
      for (const item of items.filter(({ position }) => !this.#fedIds.has(position.frame))) {
        if (item.frames.some((id) => this.#prunedIds.has(id))) {
          for (const view of viewsOf(item)) settledViews.add(view);
        } else hashes.set(item.item, hashOf(item, 16));
      }
    }
    return { hashes, settledViews };
  }

  async #join(ordered: (Slot & { steps: number })[]): Promise<void> {
    const { hashes, settledViews } = await this.#readRecorded();
    const joiner = new Joiner(this.#options);
    const keep = (item: Item) => {
      if (settledViews.size > 0 && viewsOf(item).some((view) => settledViews.has(view))) return;
      if (hashes.get(item.item) !== hashOf(item, 16)) this.#record.append({ item }, recordedWithinMs);
      hashes.delete(item.item);
    };
    for (const slot of ordered) {
      while (slot.isAwaited && !this.#isOver) await new Promise<void>((wake) => (this.#wake = wake));
      if (slot.isAwaited) return;
      if (slot.isAwaited === false) this.#waitingCount--;
      const picture = await joiner.pictureOf(slot.frame, slot.outcome);
      slot.outcome = undefined;
      joiner.add(slot.frame, picture, slot.steps).forEach(keep);
    }
    joiner.finish().forEach(keep);
    for (const withdrawnItem of hashes.keys()) this.#record.append({ withdrawnItem }, recordedWithinMs);
  }
}
