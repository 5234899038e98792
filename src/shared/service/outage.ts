import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, FrameError, messageOf, outageCode } from '../contracts/errors.ts';
import { withoutCredentials } from './credentials.ts';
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

/** A place that owes an answer and has given none for this long counts as away. */
export const silenceMs = 5000;
export const silenceCause = `it has not answered for over ${silenceMs / 1000} s`;

const plainWords: Record<string, string> = {
  ENOTDIR: 'a part of its path is a file, not a folder',
  ENOENT: 'it is not there',
  ENOSPC: 'its disk is full',
  EROFS: 'its disk is read-only',
  EIO: 'its disk or share fails',
};

/** Words a system error without its call and its file, which differ with each frame. */
export const plainly = (cause: string) =>
  cause.replace(
    /\b(E[A-Z]+): ([^,]+), \w+( '.*)?$/s,
    (_, code: string, words: string) => `${plainWords[code] ?? words} (${code})`,
  );

/** The steps that are under way at one place. */
interface Activity {
  steps: number;
  /** Those that have failed and are being tried again. */
  failing: number;
  /** Those that should end soon. */
  timed: number;
  /** Fires when none of those has ended for `silenceMs`. */
  silence?: NodeJS.Timeout;
}

/** Waits out outages, and knows the cause of each. It logs each kind of cause once, however many frames it holds up. */
export class Outages {
  readonly #log: Log;
  readonly #signal?: AbortSignal;
  /** By place: the latest cause, and the kinds of cause that were logged. */
  readonly #causes = new Map<string, { cause: string; logged: Set<string> }>();
  readonly #activities = new Map<string, Activity>();

  /** After `signal`, a step that fails is not tried again. */
  constructor(log: Log, signal?: AbortSignal) {
    this.#log = log;
    this.#signal = signal;
  }

  /** One sentence for each place that is away, with the latest cause, for `/healthz` and the page. */
  problems(): string[] {
    return Array.from(this.#causes, ([place, { cause }]) =>
      withoutCredentials(`Waiting for ${place}: ${plainly(cause)}`),
    );
  }

  /** Marks a place as away until `end`, for a part that does its own retrying. */
  report(place: string, cause: string): void {
    const logged = this.#causes.get(place)?.logged ?? new Set();
    // A cause begins with its code, such as ENOSPC or READONLY. The rest may differ with each frame.
    const kind = /^[A-Z]{3,}\b/.exec(cause)?.[0] ?? '';
    if (!logged.has(kind)) this.#log.warn({ place }, `Waiting for ${place}: ${cause}`);
    this.#causes.set(place, { cause, logged: logged.add(kind) });
  }

  end(place: string): void {
    if (this.#causes.delete(place)) this.#log.info({ place }, `${place} is back`);
  }

  /**
   * Repeats `step` until it works or fails for a reason that waiting cannot mend.
   * A step that hangs counts as an outage too, unless `isLong` says that it may rightly take seconds.
   */
  async waitOut<Result>(place: string, step: () => Promise<Result>, { isLong = false } = {}): Promise<Result> {
    const activity = this.#activities.get(place) ?? { steps: 0, failing: 0, timed: 0 };
    this.#activities.set(place, activity);
    activity.steps++;
    let failures = 0;
    try {
      for (;;) {
        try {
          return await (isLong ? step() : this.#timed(place, activity, step));
        } catch (error) {
          if (isLasting(error) || this.#signal?.aborted) throw error;
          if (failures++ === 0) activity.failing++;
          this.report(place, messageOf(error));
          await backOff(failures);
        }
      }
    } finally {
      if (failures > 0) activity.failing--;
      if (--activity.steps === 0) this.#activities.delete(place);
      if (activity.failing === 0 && !this.#signal?.aborted) this.end(place);
    }
  }

  async #timed<Result>(place: string, activity: Activity, step: () => Promise<Result>): Promise<Result> {
    if (activity.timed++ === 0)
      activity.silence = setTimeout(() => this.report(place, silenceCause), silenceMs).unref();
    try {
      return await step();
    } finally {
      if (--activity.timed === 0) clearTimeout(activity.silence);
      else activity.silence?.refresh();
    }
  }
}
