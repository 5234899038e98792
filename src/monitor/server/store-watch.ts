import { HTTPException } from 'hono/http-exception';
import { absenceOf } from '../../runs/record/run-file.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import type { RunSummary, StoreState } from './api.ts';
import { ifReadyWithin, reused } from './reuse.ts';
import { type OwnFeed, RunWatch } from './run-watch.ts';

// A line that has just stopped is news, so it keeps its place for a shift.
const shiftMs = 8 * 3_600_000;

function rankOf(watch: RunWatch): number {
  const isLine = watch.summary?.progress?.isFeed ?? Boolean(watch.run?.feeds.length);
  if (watch.isActive) return isLine ? 0 : 2;
  return isLine && watch.wasWrittenWithin(shiftMs) ? 1 : 3;
}

/** Lines before archives, and the newest first. Runs under way keep their order, whichever wrote last. */
function byInterest(a: RunWatch, b: RunWatch): number {
  const timeOf = (watch: RunWatch) => (watch.isActive ? watch.run?.createdAt : watch.lastWritten) ?? '';
  return rankOf(a) - rankOf(b) || (timeOf(a) < timeOf(b) ? 1 : -1);
}

/** Follows the runs of a store. A name that a browser sends is only ever looked up among them. */
export class StoreWatch {
  readonly store: Store;
  /** The run of the feed that serves the page. */
  readonly own?: RunWatch;
  #watches = new Map<string, RunWatch>();
  #hasHeldRuns = false;

  constructor(store: Store, feed?: OwnFeed) {
    this.store = store;
    this.own = feed && new RunWatch(store, feed.run.name, feed);
  }

  /** The one that most likely matters comes first. */
  readonly runs = reused(
    async () => {
      const names = await this.store.folders('');
      const watchOf = (name: string) =>
        name === this.own?.name ? this.own : (this.#watches.get(name) ?? new RunWatch(this.store, name));
      this.#watches = new Map(names.map((name) => [name, watchOf(name)]));
      const watches = [...this.#watches.values()];
      await Promise.all(watches.map((watch) => watch.glance()));
      const runs = watches.filter((watch) => watch.summary).sort(byInterest);
      this.#hasHeldRuns ||= runs.length > 0;
      return runs;
    },
    () => 250,
  );

  async state(): Promise<StoreState> {
    const store = this.store.address;
    if ((await this.runs()).length > 0) return { store };
    // A mount point looks empty while its share is away.
    const emptied = `${store} held runs, and now holds none. Were they deleted, or is its disk or share away?`;
    return { store, absence: (await absenceOf(this.store)) ?? (this.#hasHeldRuns ? emptied : undefined) };
  }

  async require(name = ''): Promise<RunWatch> {
    const watch = (await this.runs()).find((each) => each.name === name && each.run);
    if (watch) return watch;
    throw new HTTPException(404, { message: `${this.store.address} holds no run named ${name}.` });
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
