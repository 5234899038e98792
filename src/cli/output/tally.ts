import type { Departure } from '../../producer/archive/departures.ts';
import type { ProducerEvents } from '../../producer/archive/produce.ts';
import type { OverlapWatch } from '../../producer/items/overlap-watch.ts';
import { noCounts, type RunIndex } from '../../runs/record/run-index.ts';
import { addToTotals, noTotals, type Totals } from '../../runs/reports/totals.ts';
import { type Frame, frameKey } from '../../shared/contracts/frame.ts';
import {
  type FailureSummary,
  hasResult,
  type Outcome,
  type ResultSummary,
  resultFile,
} from '../../shared/contracts/result.ts';

const examplesPerCause = 3;

const pickVerdict = ({ verdict, score, objectCount, rejectCount, gradeCounts, classShares }: ResultSummary) => ({
  verdict,
  score,
  objectCount,
  rejectCount,
  gradeCounts,
  classShares,
});

/** Frames without a result, grouped by why. */
export class Causes {
  readonly byCode = new Map<string, { count: number; examples: string[] }>();

  add({ error }: FailureSummary): void {
    const cause = this.byCode.get(error.code) ?? { count: 0, examples: [] };
    if (cause.count++ < examplesPerCause) cause.examples.push(error.message);
    this.byCode.set(error.code, cause);
  }
}

/** What one command has seen of its frames. With `json` it prints a line for each. */
export class Tally implements ProducerEvents {
  readonly totals: Totals;
  /** Of all that is listed, where `totals` has only the frames that have ended. */
  readonly counts = noCounts();
  readonly causes = new Causes();
  readonly passedOver = new Map<string, number>();
  readonly departures: Record<Departure, number> = { moved: 0, cleared: 0, kept: 0 };
  /** Why a listing that was cut short cannot be finished. */
  readonly unlistable: string[] = [];
  readonly fullScales = new Set<number>();
  readonly startedAt = performance.now();
  isListed = false;
  /** Frames that ended during this command. */
  doneNow = 0;
  /** Of the frames that still have their files: the first rejected one, else the first with a result. */
  example?: Frame;
  overlap?: OverlapWatch;
  beforePrinting?: () => void;
  readonly #index?: RunIndex;
  readonly #json: boolean;
  #isExampleRejected = false;
  #unprinted = '';

  constructor(index?: RunIndex, json = false) {
    this.totals = noTotals(index?.run.recipe.track);
    this.#index = index;
    this.#json = json;
  }

  readonly onPassedOver = (kind: string) => {
    this.passedOver.set(kind, (this.passedOver.get(kind) ?? 0) + 1);
  };

  readonly onUnlistable = (reason: string) => void this.unlistable.push(reason);

  onListed(count: number): void {
    this.counts.listed += count;
    this.counts.pending += count;
  }

  onListingEnd(): void {
    this.isListed = true;
  }

  onDeparture(departure: Departure): void {
    this.departures[departure]++;
  }

  onOutcome(frame: Frame, outcome: Outcome, isEarlier: boolean): void {
    this.counts.pending--;
    this.counts[outcome.status]++;
    addToTotals(this.totals, { outcome });
    if (!isEarlier) this.doneNow++;
    this.overlap?.add(frame, outcome);
    const run = this.#index?.hasFiles({ frame, outcome }) ? this.#index.run : undefined;
    if (hasResult(outcome)) {
      const isRejected = outcome.verdict === 'reject';
      if (run && (!this.example || (isRejected && !this.#isExampleRejected))) {
        this.example = frame;
        this.#isExampleRejected = isRejected;
      }
      this.fullScales.add(outcome.fullScale);
    } else this.causes.add(outcome);
    if (!this.#json) return;

    const ending = hasResult(outcome)
      ? { ...pickVerdict(outcome), result: run?.store.addressOf(frameKey(run.name, frame, resultFile)) }
      : { error: outcome.error };
    // One write for all that ended in this turn.
    if (!this.#unprinted) setImmediate(() => this.print());
    this.#unprinted += `${JSON.stringify({ input: frame.input, status: outcome.status, ...ending })}\n`;
  }

  print(): void {
    this.beforePrinting?.();
    if (this.#unprinted) process.stdout.write(this.#unprinted);
    this.#unprinted = '';
  }
}
