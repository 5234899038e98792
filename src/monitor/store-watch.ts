import type { Store } from '../shared/stores/store.ts';
import type { RunSummary } from './api.ts';
import { ifReadyWithin, reused } from './reuse.ts';
import { RunWatch } from './run-watch.ts';
import { isFeed } from './watched-run.ts';

/** Live lines by name, then archives under way, newest first, then the rest by when they were last written. */
function byInterest(a: RunWatch, b: RunWatch): number {
  const rank = ({ isActive, run }: RunWatch) => (!run ? 3 : !isActive ? 2 : isFeed(run) ? 0 : 1);
  const newestFirst = (first = '', second = '') => Number(first < second) - Number(first > second);
  if (rank(a) !== rank(b)) return rank(a) - rank(b);
  if (rank(a) === 0) return newestFirst(b.name, a.name);
  return (
    (rank(a) === 2 && newestFirst(a.lastWritten, b.lastWritten)) || newestFirst(a.run?.createdAt, b.run?.createdAt)
  );
}

/** Follows the runs of a store. A name that a browser sends is only ever looked up among them. */
export class StoreWatch {
  readonly store: Store;
  #watches = new Map<string, RunWatch>();

  constructor(store: Store) {
    this.store = store;
  }

  /** The one that most likely matters comes first. */
  readonly runs = reused(
    async () => {
      const names = await this.store.folders('');
      this.#watches = new Map(names.map((name) => [name, this.#watches.get(name) ?? new RunWatch(this.store, name)]));
      const watches = [...this.#watches.values()];
      await Promise.all(watches.map((watch) => watch.glance()));
      return watches.filter((watch) => watch.summary).sort(byInterest);
    },
    () => 250,
  );

  async find(name: string): Promise<RunWatch | undefined> {
    return (await this.runs()).find((watch) => watch.name === name && watch.run);
  }

  /** Those whose records take long to read come without their progress at first. */
  async summaries(): Promise<RunSummary[]> {
    const watches = await this.runs();
    await ifReadyWithin(300, this.#summariseAll());
    return watches.flatMap((watch) => watch.summary ?? []);
  }

  // One at a time, so that only one large record is in memory for it.
  readonly #summariseAll = reused(
    async () => {
      for (const watch of await this.runs()) await watch.summarise();
    },
    () => 500,
  );
}
