import { randomBytes } from 'node:crypto';
import { isFileless } from '../../shared/contracts/result.ts';
import type { Outages } from '../../shared/service/outage.ts';
import { jsonType } from '../../shared/storage/stores/store.ts';
import { OwnChunks } from './pack.ts';
import { chunkPrefix, filelessKey, type RecordLine, recordVersion } from './record.ts';
import type { Run } from './run-file.ts';

const linesPerChunk = 1000;

/** Appends to a run's record. Each writer has chunks of its own, so any number can work at once. */
export class RecordWriter {
  readonly #run: Run;
  readonly #outages: Outages;
  readonly #writerId = randomBytes(4).toString('hex');
  #chunkCount = 0;
  readonly #lines: string[] = [];
  #appendedCount = 0;
  #storedCount = 0;
  #writing?: Promise<void>;
  #hasFileless = false;
  /** From the first fileless frame on, since the record's files would then be most of the run's. */
  #packer?: OwnChunks;
  #timer?: NodeJS.Timeout;
  #dueAt = Number.POSITIVE_INFINITY;

  constructor(run: Run, outages: Outages) {
    this.#run = run;
    this.#outages = outages;
  }

  /** The line may wait `withinMs` for others to share its chunk. Gives its number, for `flush`. */
  append(line: RecordLine, withinMs: number): number {
    // A write that fails for good fails every later flush too, so nothing is hidden here.
    const flushUnseen = () => {
      this.#dueAt = Number.POSITIVE_INFINITY;
      this.flush().catch(() => {});
    };
    const dueAt = performance.now() + withinMs;
    this.#appendedCount++;
    this.#hasFileless ||= isFileless(line.outcome);
    if (this.#lines.push(JSON.stringify(line)) % linesPerChunk === 0) flushUnseen();
    else if (dueAt < this.#dueAt) {
      clearTimeout(this.#timer);
      this.#dueAt = dueAt;
      this.#timer = setTimeout(flushUnseen, withinMs);
    }
    return this.#appendedCount;
  }

  /** Resolves when the lines up to this number are in the store, through any outage. By default that is all so far. */
  async flush(through = this.#appendedCount): Promise<void> {
    // Lines that come during a write share the next chunk, so a slow store gets fewer chunks and never falls behind.
    while (this.#storedCount < through) await (this.#writing ??= this.#writeChunk());
  }

  /** Call it last, in place of `flush`. */
  async close(): Promise<void> {
    await this.flush();
    await this.#packer?.packAll();
  }

  async #writeChunk(): Promise<void> {
    const lines = this.#lines.splice(0, linesPerChunk);
    if (this.#lines.length === 0) {
      clearTimeout(this.#timer);
      this.#dueAt = Number.POSITIVE_INFINITY;
    }
    const chunk = `${JSON.stringify({ version: recordVersion })}\n${lines.join('\n')}\n`;
    const { store, name } = this.#run;
    const ending = `${this.#writerId}-${String(this.#chunkCount++).padStart(6, '0')}.jsonl`;
    // Named at each attempt, since readers look only at recent names for what is new.
    const write = async () => {
      if (this.#hasFileless && !this.#packer) {
        await store.put(filelessKey(name), `${JSON.stringify({ version: recordVersion })}\n`, jsonType);
        this.#packer = new OwnChunks(this.#run);
      }
      const key = `${chunkPrefix(name, Date.now())}-${ending}`;
      await store.put(key, chunk, 'application/jsonl');
      this.#packer?.add(key, chunk);
    };
    await this.#outages.waitOut(store.address, write);
    this.#storedCount += lines.length;
    this.#writing = undefined;
  }
}
