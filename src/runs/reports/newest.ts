export const newestKept = 100;

/** Keeps the hundred that ended last, of any number that are added in any order. */
export class Newest<Ended extends { finishedAt: number }> {
  #kept: Ended[] = [];
  #from = 0;

  add(ended: Ended): void {
    if (ended.finishedAt >= this.#from && this.#kept.push(ended) >= 20 * newestKept) {
      this.#from = this.list().at(-1)?.finishedAt ?? 0;
    }
  }

  /** Newest first. */
  list(): Ended[] {
    this.#kept = this.#kept.sort((a, b) => b.finishedAt - a.finishedAt).slice(0, newestKept);
    return this.#kept;
  }
}
