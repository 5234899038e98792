// Finds a frame that has ended by its id alone.
import type { Run } from '../../runs/record/run-file.ts';
import { readOutcome } from '../../shared/contracts/result-files.ts';
import { endedFrames } from './files.ts';
import type { News } from './message.ts';

/** Of the frames that `--keep rejects` kept no file of. Only the record has the others, and it is slow to search. */
export const mostFileless = 10_000;

export class Ended {
  /** In milliseconds since 1970. A fileless frame that ended before may not be found. */
  since: number;
  readonly #run: Run;
  readonly #fileless = new Map<string, News>();

  constructor(run: Run, since: number) {
    this.#run = run;
    this.since = since;
  }

  async find(id: string): Promise<News | undefined> {
    const filed = this.#fileless.has(id) ? undefined : await endedFrames(this.#run).get(id);
    if (!filed) return this.#fileless.get(id);
    const { kind = 'late', ...frame } = filed;
    return { frame, kind, outcome: await readOutcome(this.#run.store, this.#run.name, frame) };
  }

  addFileless({ frame, kind, outcome }: News): void {
    if (this.#fileless.set(frame.id, { frame, kind, outcome }).size <= mostFileless) return;
    const oldest = this.#fileless.values().next().value as News;
    this.#fileless.delete(oldest.frame.id);
    this.since = Math.max(this.since, Date.parse(oldest.outcome?.finishedAt ?? oldest.frame.receivedAt));
  }
}
