// The latest frames that `--keep rejects` kept no file of. Only the record has the others, and it is slow to search.
import type { News } from './message.ts';

export const mostFileless = 10_000;

export class FilelessFrames {
  /** In milliseconds since 1970. A frame that ended before may be missing here. */
  since: number;
  readonly #frames = new Map<string, News>();

  constructor(since: number) {
    this.since = since;
  }

  get = (id: string) => this.#frames.get(id);

  add({ frame, kind, outcome }: News): void {
    if (this.#frames.set(frame.id, { frame, kind, outcome }).size <= mostFileless) return;
    const oldest = this.#frames.values().next().value as News;
    this.#frames.delete(oldest.frame.id);
    this.since = Math.max(this.since, Date.parse(oldest.outcome?.finishedAt ?? oldest.frame.receivedAt));
  }
}
