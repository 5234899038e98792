// What a worker does about a job whose run it cannot see. Its share may be away, its address wrong for this machine, or
// the run deleted, and the three look alike. So the job goes back to its producer, which sends it again if it lives.
import { hostname } from 'node:os';
import { FrameError, messageOf } from '../../shared/contracts/errors.ts';
import { runFileKey } from '../../shared/contracts/frame.ts';
import type { Job } from '../../shared/contracts/job.ts';
import type { Log } from '../../shared/service/log.ts';
import { handBackMark } from '../../shared/service/queue.ts';
import { openStore } from '../../shared/storage/stores/open.ts';
import { RunMissing } from '../../shared/storage/stores/store.ts';

export class RunUnreachable extends FrameError {
  constructor(finding: string) {
    super('run-unreachable', handBackMark + finding);
  }
}

// While a producer waits, its jobs come more often than this.
const rememberedMs = 10_000;

const isRecent = (time = 0) => Date.now() - time < rememberedMs;
const placeOf = ({ store, run }: Job) => `${store}/${run}`;

export class RunAccess {
  readonly #log: Log;
  readonly #reachedStores = new Set<string>();
  /** By a run's address: when one of its jobs was last handed back. */
  readonly #missedAt = new Map<string, number>();

  constructor(log: Log) {
    this.#log = log;
  }

  get isMissingRuns(): boolean {
    return [...this.#missedAt.values()].some(isRecent);
  }

  /** A worker waits only for a store that it has reached before. Other workers may well reach this one. */
  async requireStore(job: Job): Promise<void> {
    if (this.#reachedStores.has(job.store)) return;
    const store = await openStore(job.store);
    const runFile = await store.get(runFileKey(job.run)).catch((error: unknown) => {
      throw this.#miss(job, messageOf(error));
    });
    if (!runFile) throw this.#miss(job, 'Is the store mounted there, and at the same address as for the producer?');
    this.#reachedStores.add(job.store);
  }

  onStoreFault(job: Job, error: unknown): void {
    if (error instanceof RunMissing) throw this.#miss(job, 'Is its disk or share still mounted?');
  }

  onSeen(job: Job): void {
    const place = placeOf(job);
    if (this.#missedAt.delete(place)) this.#log.info({ place }, `${place} is back`);
  }

  #miss(job: Job, cause: string): RunUnreachable {
    const place = placeOf(job);
    const finding = `${hostname()} cannot see ${place}. ${cause}`;
    if (!isRecent(this.#missedAt.get(place))) this.#log.warn({ place }, `Handing frames back: ${finding}`);
    this.#missedAt.set(place, Date.now());
    return new RunUnreachable(finding);
  }
}
