// Goes through the frames of a record of any length in bounded memory, for status, export, prune and rebuild.
//
// The lines of one frame can lie far apart: an archive is listed hours before its outcomes, and a retry comes days
// later. So a first pass cuts the record into blocks and finds which of them name the same frame or input. The second
// takes each block's frames through a `RunIndex`, with the lines that the linked blocks have on them.
import pMap from 'p-map';
import { type Frame, framesFolder } from '../../shared/contracts/frame.ts';
import { hasResult, resultOf } from '../../shared/contracts/result.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import { BlockLinks } from './block-links.ts';
import { type Chunk, linesOf, readChunks } from './chunks.ts';
import { chunkPrefix, idOf, lateChunkMs, Listings, MissingChunks, type RecordLine } from './record.ts';
import type { Run } from './run-file.ts';
import { type Entry, RunIndex } from './run-index.ts';

/** Frames that were received from `since` on and before `until`, in milliseconds since 1970. */
export interface Period {
  since?: number;
  until?: number;
}

export interface ScanOptions extends Period {
  /** Also gives the versions of an archive's inputs that others have replaced. */
  allVersions?: boolean;
  /** Leaves a frame pending where only its own files tell how it ended. */
  recordOnly?: boolean;
  /** Hears of each line that is read, before `open` resolves. Of listed frames, it hears only of the period's. */
  onLine?: (line: RecordLine) => void;
  linesPerBlock?: number;
}

interface Block {
  number: number;
  /** Its chunks' keys. */
  range: { after: string; through: string };
  hasFrames: boolean;
  /** The blocks that name one of its frames or inputs, and itself. */
  linked: Set<Block>;
}

// A record of no more blocks than this is read only once. Of a longer one few are held, so that they die young.
const blocksOfShortRecord = 50;
const blocksHeld = 6;
const readersKept = 3;
const mostAwaited = 100_000;
const lookUpsAtOnce = 16;

function keepLatest(map: Map<unknown, unknown>, count: number): void {
  for (const key of [...map.keys()].slice(0, -count)) map.delete(key);
}

export class RecordScan {
  readonly run: Run;
  readonly allVersions: boolean;
  readonly period: Period;
  readonly listings = new Listings();
  readonly missingChunks = new MissingChunks();
  readonly #options: ScanOptions;
  // Times in a record are in UTC and of one length, so they compare as text.
  readonly #since: string;
  readonly #until: string;
  readonly #blocks: Block[] = [];
  /** The lines of the blocks that were last used, oldest first. */
  readonly #held = new Map<Block, RecordLine[]>();
  /** Readers that have stopped at the end of a block, by its last key. Going on with one spares a new listing. */
  readonly #readers = new Map<string, AsyncGenerator<Chunk>>();
  #hasReachedEnd = false;

  private constructor(run: Run, options: ScanOptions) {
    this.run = run;
    this.allVersions = options.allVersions ?? false;
    this.period = { since: options.since, until: options.until };
    this.#options = options;
    this.#since = new Date(options.since ?? 0).toISOString();
    this.#until = options.until === undefined ? '~' : new Date(options.until).toISOString();
  }

  /** Takes the first pass, so a damaged record shows here. Later lines are not seen. */
  static async open(run: Run, options: ScanOptions = {}): Promise<RecordScan> {
    const scan = new RecordScan(run, options);
    const links = new BlockLinks();
    try {
      await scan.#cutIntoBlocks(links);
      links.findLinks((first, second) => {
        const [a, b] = [scan.#blocks[first] as Block, scan.#blocks[second] as Block];
        a.linked.add(b);
        b.linked.add(a);
      });
    } finally {
      links.close();
    }
    return scan;
  }

  /** Each frame once, as it stands, in the order of first listing. It can be called again. */
  async *batches(): AsyncGenerator<Entry[]> {
    for (const block of this.#blocks) if (block.hasFrames) yield await this.#entriesOf(block);
  }

  /** Whether chunks, or the whole record, have been deleted since it was last rebuilt. */
  async hasLostChunks(): Promise<boolean> {
    const { since, until } = this.period;
    const hasFrames = this.#blocks.some((block) => block.hasFrames);
    if (since !== undefined || until !== undefined) {
      const { value: first } = (await readChunks(this.run).next()) as { value?: Chunk };
      const isFromStart = !first || first.key > (this.#blocks[0] as Block).range.after;
      const { count, hasInnerGaps } = this.missingChunks;
      // A period can only raise the doubt. The whole record tells whether a gap has been made good.
      const isInDoubt = isFromStart ? count > 0 || !hasFrames : hasInnerGaps;
      return isInDoubt && (await RecordScan.open(this.run)).hasLostChunks();
    }
    if (hasFrames) return this.missingChunks.needsRebuilding;
    for await (const _ of this.run.store.list(framesFolder(this.run.name))) return true;
    return false;
  }

  #isInPeriod({ receivedAt }: Frame): boolean {
    return receivedAt >= this.#since && receivedAt < this.#until;
  }

  /** The chunks from the period's start until its last frame is listed and each of its frames has an outcome. */
  async *#chunksOfPeriod(after: string): AsyncGenerator<{ key: string; lines: RecordLine[] }> {
    const { until } = this.#options;
    // A chunk can be written long after its frames came, as after an outage, so only a later frame proves the end.
    const proofAt = until === undefined ? undefined : new Date(until + lateChunkMs).toISOString();
    let awaited = proofAt ? new Set<string>() : undefined;
    let isListed = false;
    for await (const chunk of readChunks(this.run, { after })) {
      const lines = linesOf(this.run, chunk);
      yield { key: chunk.key, lines };
      if (!awaited) continue;
      for (const { listed, outcome } of lines) {
        if (outcome) awaited.delete(outcome.id);
        else if (listed && this.#isInPeriod(listed)) awaited.add(listed.id);
        else if (listed && listed.receivedAt >= (proofAt as string)) isListed = true;
      }
      if (isListed && awaited.size === 0) return;
      if (awaited.size > mostAwaited) awaited = undefined;
    }
    this.#hasReachedEnd = true;
  }

  async #cutIntoBlocks(links: BlockLinks): Promise<void> {
    const { since = 0, onLine, linesPerBlock = 2000 } = this.#options;
    let after = chunkPrefix(this.run.name, Math.max(0, since - lateChunkMs));
    let through = after;
    let lines: RecordLine[] = [];
    let size = 0;
    const endBlock = () => {
      const number = this.#blocks.length;
      const block: Block = { number, range: { after, through }, hasFrames: false, linked: new Set() };
      const keys = new Set<string>();
      for (const line of lines) {
        const { listed } = line;
        const id = idOf(line);
        this.listings.apply(line);
        if (id) keys.add(id);
        if (listed && line.isLive === undefined) keys.add(listed.input);
        if (listed && !this.#isInPeriod(listed)) continue;
        if (listed) block.hasFrames = true;
        onLine?.(line);
      }
      links.add(number, keys);
      this.#blocks.push(block);
      block.linked.add(block);
      if (number < blocksOfShortRecord) this.#held.set(block, lines);
      else this.#held.clear();
      [after, lines, size] = [through, [], 0];
    };
    for await (const chunk of this.#chunksOfPeriod(after)) {
      through = chunk.key;
      this.missingChunks.add(chunk.key, chunk.lines);
      for (const line of chunk.lines) {
        lines.push(line);
        // An object of a fileless frame takes as much memory as a line.
        size += 1 + (resultOf(line.outcome)?.details?.objects?.length ?? 0);
      }
      if (size >= linesPerBlock) endBlock();
    }
    endBlock();
  }

  async #read({ range: { after, through } }: Block): Promise<RecordLine[]> {
    const reader = this.#readers.get(after) ?? readChunks(this.run, { after });
    this.#readers.delete(after);
    const lines: RecordLine[] = [];
    for (let key = after; key < through; ) {
      const { done, value: chunk } = await reader.next();
      if (done || chunk.key > through) return lines;
      for (const line of linesOf(this.run, chunk)) lines.push(line);
      key = chunk.key;
    }
    keepLatest(this.#readers.set(through, reader), readersKept);
    return lines;
  }

  async #linesOf(block: Block): Promise<RecordLine[]> {
    const held = this.#held.get(block);
    const lines = held ?? (await this.#read(block));
    this.#held.delete(block);
    this.#held.set(block, lines);
    if (!held) keepLatest(this.#held, blocksHeld);
    return lines;
  }

  /** The frames that are first listed in this block. */
  async #entriesOf(block: Block): Promise<Entry[]> {
    const [ids, inputs] = [new Set<string>(), new Set<string>()];
    for (const { listed, isLive } of await this.#linesOf(block)) {
      if (!listed || !this.#isInPeriod(listed)) continue;
      ids.add(listed.id);
      if (isLive === undefined) inputs.add(listed.input);
    }
    const index = new RunIndex(this.run);
    for (const other of [...block.linked].sort((a, b) => a.number - b.number)) {
      for (const line of await this.#linesOf(other)) {
        const { listed } = line;
        // A version that came after the period replaces none within it.
        if ((listed?.receivedAt ?? line.droppedAt ?? '') >= this.#until) continue;
        if (listed && other.number < block.number && this.#isInPeriod(listed)) ids.delete(listed.id);
        if (ids.has(idOf(line) ?? '') || (listed && inputs.has(listed.input))) index.apply(line);
      }
    }
    for (const id of index.entries.keys()) if (!ids.has(id)) index.entries.delete(id);
    if (!this.#options.recordOnly) await this.#consultOwnFiles(index);
    const older = this.allVersions ? index.older : undefined;
    return Array.from(ids, (id) => index.entries.get(id) ?? older?.get(id)).filter((entry) => entry !== undefined);
  }

  async #consultOwnFiles(index: RunIndex): Promise<void> {
    await index.catchUp();
    if (this.#hasReachedEnd) return;
    // The part of the record that was not read may hold a retry.
    const { store, name } = this.run;
    const lookUp = async ({ frame, outcome }: Entry) => {
      const latest = outcome && outcome.status !== 'superseded' && (await readOutcome(store, name, frame));
      if (latest) index.apply({ outcome: latest });
    };
    const unsegmented = [...index.entries.values()].filter(({ outcome }) => !hasResult(outcome));
    await pMap(unsegmented, lookUp, { concurrency: lookUpsAtOnce });
  }
}
