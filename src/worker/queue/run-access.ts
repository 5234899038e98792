// What a worker does about a job whose run or inputs it cannot see. Its share may be away, its address wrong for this machine, or
// the run deleted, and the three look alike. So the job goes back to its producer, which sends it again if it lives.
import { hostname } from 'node:os';
import { messageOf } from '../../shared/contracts/errors.ts';
import { runFileKey } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import type { Log } from '../../shared/service/log.ts';
import { handBackMark } from '../../shared/service/queue.ts';
import { InputsMissing } from '../../shared/storage/inputs-away.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { RunMissing } from '../../shared/storage/stores/store.ts';
import { Withdrawn } from '../process-frame.ts';

export class RunUnreachable extends Withdrawn {
  constructor(finding: string) {
    super(handBackMark + finding);
  }
}

// While a producer waits, its jobs come more often than this.
const rememberedMs = 10_000;

const isRecent = (time = 0) => Date.now() - time < rememberedMs;
const placeOf = ({ store, run }: Job) => `${store}/${run}`;

export class RunAccess {
  readonly #log: Log;
  readonly #reachedStores = new Set<string>();
  /** By a run's address: when one of its jobs was last handed back, and why. */
  readonly #misses = new Map<string, { at: number; problem: string }>();

  constructor(log: Log) {
    this.#log = log;
  }

  /** For `/healthz`. */
  problems(): string[] {
    return [...this.#misses.values()].filter(({ at }) => isRecent(at)).map(({ problem }) => problem);
  }

  /** A worker waits only for a store that it has reached before. Other workers may well reach this one. */
  async requireStore(job: Job): Promise<void> {
    if (this.#reachedStores.has(job.store)) return;
    const store = await openStore(job.store);
    const runFile = await store.get(runFileKey(job.run)).catch((error: unknown) => {
      throw this.#missRun(job, messageOf(error));
    });
    if (!runFile) throw this.#missRun(job, 'Is the store mounted there, and at the same address as for the producer?');
    this.#reachedStores.add(job.store);
  }

  onStoreFault(job: Job, error: unknown): void {
    if (error instanceof RunMissing) throw this.#missRun(job, 'Is its disk or share still mounted?');
    if (error instanceof InputsMissing) throw this.#miss(job, error.message);
  }

  onSeen(job: Job): void {
    const place = placeOf(job);
    if (this.#misses.delete(place)) this.#log.info({ place }, `${place} is back`);
  }

  #missRun(job: Job, cause: string): RunUnreachable {
    return this.#miss(job, `${hostname()} cannot see ${placeOf(job)}. ${cause}`);
  }

  #miss(job: Job, finding: string): RunUnreachable {
    const place = placeOf(job);
    const problem = `Handing frames back: ${finding}`;
    if (!isRecent(this.#misses.get(place)?.at)) this.#log.warn({ place }, problem);
    this.#misses.set(place, { at: Date.now(), problem });
    return new RunUnreachable(finding);
  }
}
