import { randomBytes } from 'node:crypto';
import type { Outages } from '../../shared/service/outage.ts';
import { chunkPrefix, type RecordLine, recordVersion } from './record.ts';
import type { Run } from './run-file.ts';

const linesPerChunk = 1000;

/** Appends to a run's record. Each writer has chunks of its own, so any number can work at once. */
export class RecordWriter {
  readonly #run: Run;
  readonly #outages: Outages;
  readonly #writerId = randomBytes(4).toString('hex');
  #chunkCount = 0;
  #lines: string[] = [];
  #written: Promise<void> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  #dueAt = Number.POSITIVE_INFINITY;

  constructor(run: Run, outages: Outages) {
    this.#run = run;
    this.#outages = outages;
  }

  /** The line may wait `withinMs` for others to share its chunk. */
  append(line: RecordLine, withinMs: number): void {
    // A write that fails for good fails every later flush too, so nothing is hidden here.
    const flushUnseen = () => void this.flush().catch(() => {});
    if (this.#lines.push(JSON.stringify(line)) >= linesPerChunk) return flushUnseen();
    const dueAt = performance.now() + withinMs;
    if (dueAt >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(flushUnseen, withinMs);
  }

  /** Resolves when all that was appended is in the store, through any outage. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#dueAt = Number.POSITIVE_INFINITY;
    if (this.#lines.length === 0) return this.#written;
    const chunk = Buffer.from(`${JSON.stringify({ version: recordVersion })}\n${this.#lines.join('\n')}\n`);
    this.#lines = [];
    const { store, name } = this.#run;
    const ending = `${this.#writerId}-${String(this.#chunkCount++).padStart(6, '0')}.jsonl`;
    // Named at each attempt, since readers look only at recent names for what is new.
    const write = () => store.put(`${chunkPrefix(name, Date.now())}-${ending}`, chunk, 'application/jsonl');
    this.#written = this.#written.then(() => this.#outages.waitOut(store.address, write));
    return this.#written;
  }
}
