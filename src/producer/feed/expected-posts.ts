const postWaitMs = 1000;
const expectedForMs = 60_000;

/**
 * A line that posts tags does so just after each file, and `result.json` is never rewritten, so files leave their posts
 * time to come first. Times are those of `performance.now()`.
 */
export class ExpectedPosts {
  #lastPostAt?: number;

  /** For how long after its last change a file waits. */
  get waitMs(): number {
    return this.#lastPostAt === undefined ? 0 : postWaitMs;
  }

  onPost(at = performance.now()): void {
    this.#lastPostAt = at;
  }

  /** A line may stand still for hours, so only a file that has waited in vain shows that its posts have stopped. */
  onTaken(changedAt: number): void {
    if (this.#lastPostAt !== undefined && changedAt > this.#lastPostAt + expectedForMs) this.#lastPostAt = undefined;
  }
}
