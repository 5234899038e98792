import type { Frame } from '../../shared/contracts/frame.ts';

/** Holds frames back, and dispatches them in order with at most `window` in flight. */
export class Backlog {
  /** Resolves after `stop`, or when dispatching has failed. */
  readonly stopped: Promise<void>;
  readonly #window: number;
  readonly #dispatch: (frame: Frame) => Promise<void>;
  readonly #batches: Frame[][] = [];
  #inFlight = 0;
  #isStopped = false;
  #failure?: { error: unknown };
  #onStop = () => {};
  #onDrained = () => {};

  constructor(window: number, dispatch: (frame: Frame) => Promise<void>) {
    this.#window = window;
    this.#dispatch = dispatch;
    this.stopped = new Promise((resolve) => (this.#onStop = resolve));
  }

  add(frames: Frame[]): void {
    if (frames.length > 0) this.#batches.push(frames);
    this.#fill();
  }

  /** Dispatches no more. */
  stop(): void {
    this.#isStopped = true;
    this.#onStop();
  }

  /** Resolves when nothing is in flight, and rejects if dispatching a frame did. */
  async drained(): Promise<void> {
    if (this.#inFlight > 0) await new Promise<void>((resolve) => (this.#onDrained = resolve));
    if (this.#failure) throw this.#failure.error;
  }

  #fill(): void {
    // Waiting for a twentieth of the window to come free lets frames go to Redis in bulk.
    if (this.#window - this.#inFlight < this.#window / 20) return;
    while (!this.#isStopped && this.#batches[0] && this.#inFlight < this.#window) {
      for (const frame of this.#batches[0].splice(0, this.#window - this.#inFlight)) void this.#dispatchOne(frame);
      if (this.#batches[0].length === 0) this.#batches.shift();
    }
  }

  async #dispatchOne(frame: Frame): Promise<void> {
    this.#inFlight++;
    try {
      await this.#dispatch(frame);
    } catch (error) {
      this.#failure ??= { error };
      this.stop();
    }
    this.#inFlight--;
    this.#fill();
    if (this.#inFlight === 0) this.#onDrained();
  }
}
