export const newestKept = 100;

/** Keeps the hundred that ended last, of any number that are added in any order. It is quickest when they come in order. */
export class Newest<Ended extends { finishedAt: number }> {
  /** Oldest first. Only its last hundred count, and the rest is dropped now and then. */
  #kept: Ended[] = [];

  add(ended: Ended): void {
    const kept = this.#kept;
    const { finishedAt } = ended;
    if (kept.length >= newestKept && finishedAt <= (kept[kept.length - newestKept] as Ended).finishedAt) return;
    let place = kept.length;
    for (; place > 0 && (kept[place - 1] as Ended).finishedAt >= finishedAt; place--)
      kept[place] = kept[place - 1] as Ended;
    kept[place] = ended;
    if (kept.length >= 20 * newestKept) this.#kept = kept.slice(-newestKept);
  }

  /** Newest first. */
  list(): Ended[] {
    return this.#kept.slice(-newestKept).reverse();
  }
}
