import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, FrameError, messageOf, outageCode } from '../contracts/errors.ts';
import type { Log } from './log.ts';

/** Faults of one key or one frame. All else, a full disk or a withdrawn permission too, is for someone to mend. */
function isLasting(error: unknown): boolean {
  if (error instanceof FrameError) return error.code !== outageCode;
  if (error instanceof SyntaxError || error instanceof RangeError || error instanceof TypeError) return true;
  return /^(ENAMETOOLONG|EINVAL|EILSEQ|KeyTooLongError|EntityTooLarge)$/.test(codeOf(error) ?? (error as Error).name);
}

/** Rests before the next attempt: longer after each failure, up to two seconds. `signal` cuts it short. */
export const backOff = (failures: number, signal?: AbortSignal) =>
  sleep(Math.min(50 * 2 ** failures, 2000), undefined, { signal }).catch(() => {});

/** Waits out the outages of stores, and logs each once, however many frames it holds up. */
export class Outages {
  readonly #log: Log;
  readonly #signal?: AbortSignal;
  #waiting = 0;

  /** After `signal`, a step that fails is not tried again. */
  constructor(log: Log, signal?: AbortSignal) {
    this.#log = log;
    this.#signal = signal;
  }

  get ongoing(): boolean {
    return this.#waiting > 0;
  }

  async waitOut<Result>(place: string, step: () => Promise<Result>): Promise<Result> {
    let failures = 0;
    try {
      for (;;) {
        try {
          const result = await step();
          if (failures > 0 && this.#waiting === 1) this.#log.info({ place }, `${place} is back`);
          return result;
        } catch (error) {
          if (isLasting(error) || this.#signal?.aborted) throw error;
          if (failures++ === 0 && this.#waiting++ === 0) {
            this.#log.warn({ place }, `Waiting for ${place}: ${messageOf(error)}`);
          }
          await backOff(failures);
        }
      }
    } finally {
      if (failures > 0) this.#waiting--;
    }
  }
}
