// What a worker does about a job whose run it cannot see.
import { hostname } from 'node:os';
import type { Job } from '../shared/job.ts';
import type { Outages } from '../shared/outage.ts';
import { runFileKey } from '../shared/recipe.ts';
import { openStore } from '../shared/stores/open.ts';
import { RunMissing } from '../shared/stores/store.ts';
import { Withdrawn } from './process-frame.ts';

const patienceMs = 15_000;

export class RunSight {
  readonly #outages: Outages;
  readonly #seenStores = new Set<string>();
  /** By a run's folder: when this worker last gave up waiting for it. */
  readonly #givenUpAt = new Map<string, number>();

  constructor(outages: Outages) {
    this.#outages = outages;
  }

  /** A store that this worker has never reached is taken for a wrong address, which waiting would not mend. */
  async requireStore(job: Job): Promise<void> {
    if (this.#seenStores.has(job.store)) return;
    const store = await openStore(job.store);
    const key = runFileKey(job.run);
    if (!(await this.#outages.waitOut(store.address, () => store.get(key)))) {
      const advice = 'Do all workers reach the same store, at the same address?';
      throw new Error(`${hostname()} cannot see ${store.addressOf(key)}. ${advice}`);
    }
    this.#seenStores.add(job.store);
  }

  /**
   * The `onStoreFault` of one job. A run that was deleted looks like one whose mount is away, and must not hold a worker
   * for ever. So after a while the jobs that were sent until then are withdrawn. A producer that lives sends them again.
   */
  patienceFor(sentAt: number): (error: unknown) => void {
    let missingSince: number | undefined;
    return (error) => {
      if (!(error instanceof RunMissing)) return;
      missingSince ??= Date.now();
      if (Date.now() - missingSince > patienceMs) this.#givenUpAt.set(error.folder, Math.max(sentAt, Date.now()));
      if (sentAt <= (this.#givenUpAt.get(error.folder) ?? 0)) throw new Withdrawn();
    };
  }
}
