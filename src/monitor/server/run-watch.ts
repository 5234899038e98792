import type { Recipe } from '../../pipeline/recipe.ts';
import type { ProducerReport } from '../../runs/record/producer-status.ts';
import { chunkPrefix, recordFolder } from '../../runs/record/record.ts';
import { findRun, isOnlyFed, type Run } from '../../runs/record/run-file.ts';
import { isAtRest } from '../../runs/reports/state.ts';
import { type Grouping, modelsOf } from '../../runs/reports/totals.ts';
import { messageOf } from '../../shared/contracts/errors.ts';
import { hasResult } from '../../shared/contracts/result.ts';
import type { Frame } from '../../shared/contracts/frame.ts';
import { modelNameOf, readSwitches, recipeFor, type Switch } from '../../shared/contracts/switches.ts';
import type { Store } from '../../shared/storage/stores/store.ts';
import type { Grading, RunSummary } from './api.ts';
import { evaluationOf, examplesOf } from './evaluation.ts';
import { readGradeNames, scoreLimitOf } from './grading.ts';
import { assess } from './progress.ts';
import { ReportReader } from './report-reader.ts';
import { reused } from './reuse.ts';
import { WatchedRun } from './watched-run.ts';

const activeForMs = 120_000;
const heldForMs = 300_000;

/** The feed in whose process the page is served. */
export interface OwnFeed {
  run: Run;
  report: () => ProducerReport;
}

/** Follows one run, and touches the store only when it is asked. Its frames are in memory only while they are wanted. */
export class RunWatch {
  readonly name: string;
  /** Absent for a folder that holds no run. */
  run?: Run;
  /** Oldest first. */
  switches: Switch[] = [];
  readonly #store: Store;
  readonly #own?: OwnFeed;
  #stored: ProducerReport[] = [];
  readonly #reports = new ReportReader();
  #grades?: { names: string[]; switches: number };
  #fileProblem?: string;
  #recordProblem?: string;
  #newestChunk = '';
  #catchUpAt = 0;
  #index?: WatchedRun;
  #release?: NodeJS.Timeout;
  #known?: { stamp: string; at: number; summary: Pick<RunSummary, 'progress' | 'objects' | 'mistakes'> };

  constructor(store: Store, name: string, own?: OwnFeed) {
    this.#own = own;
    this.run = own?.run;
    this.#store = store;
    this.name = name;
  }

  /** Sorts by when the record was last written. */
  get lastWritten(): string {
    return this.#newestChunk.slice(this.name.length);
  }

  wasWrittenWithin(ms: number): boolean {
    return this.#newestChunk > chunkPrefix(this.name, Date.now() - ms);
  }

  get isActive(): boolean {
    const hasReported = this.producers.some(({ reportedAt }) => reportedAt > Date.now() - activeForMs);
    return hasReported || this.wasWrittenWithin(activeForMs);
  }

  get producers(): ProducerReport[] {
    const own = this.#own?.report();
    return own ? [own, ...this.#stored.filter(({ feed }) => feed?.folder !== own.feed?.folder)] : this.#stored;
  }

  get outline(): RunSummary {
    const run = this.run ?? this.#own?.run;
    const lines = [...new Set(this.producers.map(({ line }) => line))].filter((line) => line !== 'default');
    if (!run) return { name: this.name, lines };
    const recipe = recipeFor(run, this.switches);
    const facts = { method: recipe.parameters.method, model: modelNameOf(recipe), isTracked: recipe.track };
    return { name: this.name, lines, createdAt: run.createdAt, examples: examplesOf(run), ...facts };
  }

  /** Absent for a folder that holds no run. */
  get summary(): RunSummary | undefined {
    const problem = this.#fileProblem ?? this.#recordProblem;
    if (!this.run) return problem ? { name: this.name, problem } : undefined;
    const { summary, at = 0 } = this.#known ?? {};
    const progress = summary?.progress && { ...summary.progress };
    if (progress?.quietFor !== undefined) progress.quietFor += (Date.now() - at) / 1000;
    return { ...this.outline, ...summary, progress, problem };
  }

  /** Nothing for a run with no verdicts. */
  async grading({ run, hasVerdicts }: WatchedRun): Promise<Grading | undefined> {
    if (!hasVerdicts) return undefined;
    const switches = this.switches.length;
    if (this.#grades?.switches !== switches) {
      const recipes = [run, ...this.switches].map(({ recipe }) => recipe).reverse();
      this.#grades = await readGradeNames(run, recipes).then(
        (names) => ({ names, switches }),
        () => undefined,
      );
    }
    return { scoreLimit: scoreLimitOf(recipeFor(run, this.switches)), grades: this.#grades?.names ?? [] };
  }

  /** A frame may come from a switch that is newer than the last glance. */
  async recipeOf(run: Run, frame: Frame): Promise<Recipe> {
    if ((frame.switch ?? 0) > this.switches.length) this.switches = await readSwitches(run, this.switches);
    return recipeFor(run, this.switches, frame);
  }

  get grouping(): Grouping {
    return { modelOf: this.run && modelsOf(this.run, this.switches) };
  }

  assess(index: WatchedRun) {
    return assess(index, this.producers, Date.now(), recipeFor(index.run, this.switches));
  }

  /** Reads `run.json` and finds the record's end, which is cheap for a run of any size. */
  readonly glance = reused(
    async () => void (this.#fileProblem = await this.#glance().then(() => undefined, messageOf)),
    () => (this.#index || this.isActive || !this.#newestChunk ? 1000 : 5000),
  );

  /** Its frames as they are now. */
  async current(): Promise<WatchedRun> {
    clearTimeout(this.#release);
    this.#release = setTimeout(() => (this.#release = this.#index = undefined), heldForMs).unref();
    return this.#refresh();
  }

  /** The frames of this server's own feed as they were last read, for when the store is away. */
  held(): WatchedRun {
    return this.#index ?? new WatchedRun((this.#own as OwnFeed).run);
  }

  /** Spares the store a look for each picture of a frame that is settled. */
  async holding(id: string): Promise<WatchedRun> {
    return this.#index && hasResult(this.#index.entries.get(id)?.outcome) ? this.#index : this.current();
  }

  /** Brings `summary` up to date. A run at rest is read once, and only its counts are kept. */
  async summarise(): Promise<void> {
    const stamp = `${this.#newestChunk} ${this.run?.state} ${this.isActive}`;
    // Time alone turns a run that seems to move into one that has stalled.
    const isMoving = this.isActive || !isAtRest(this.#known?.summary.progress?.condition ?? 'idle');
    if (!this.run || (this.#known?.stamp === stamp && !isMoving && !this.#index)) return;
    try {
      const index = await (isMoving ? this.current() : this.#refresh());
      const mistakes = examplesOf(index.run) && evaluationOf([...index.entries.values()])?.mistakes;
      const summary = { progress: this.assess(index).progress, objects: index.countObjects(), mistakes };
      this.#known = { stamp, at: Date.now(), summary };
    } catch (error) {
      this.#recordProblem = messageOf(error);
    }
    if (!this.#release) this.#index = undefined;
  }

  async #glance(): Promise<void> {
    const folder = recordFolder(this.name);
    const run = await findRun(this.#store, this.name);
    // A run that was deleted and made again has nothing in common with the one that is held.
    if (run?.createdAt !== this.run?.createdAt) {
      this.#index = this.#known = this.#grades = undefined;
      [this.#newestChunk, this.switches] = ['', []];
    }
    this.run = run;
    if (!run) return;
    if (this.#index) Object.assign(this.#index.run, run);
    this.#stored = await this.#reports.read(run);
    if (run.feeds.length > 0) this.switches = await readSwitches(run, this.switches);
    const lastHour = async () => (await this.#store.folders(folder)).sort().at(-1) ?? '0';
    const after = this.#newestChunk || `${folder}/${await lastHour()}/`;
    for await (const key of this.#store.list(folder, after)) if (key > this.#newestChunk) this.#newestChunk = key;
  }

  /** A feed writes its outcomes down at once, but an archive's producer gathers them for up to half a minute. */
  async #catchUp(index: WatchedRun): Promise<void> {
    const start = performance.now();
    const isDue = index !== this.#index || start >= this.#catchUpAt;
    if (!isDue || index.counts.pending === 0 || (isOnlyFed(index.run) && this.isActive)) return;
    await index.catchUp();
    // It takes many requests, so a slow store and a run at rest are asked less often.
    this.#catchUpAt = start + (this.isActive ? Math.min(5000, 20 * (performance.now() - start)) : 10_000);
  }

  readonly #refresh = reused(
    async () => {
      const index = this.#index ?? (await WatchedRun.open(this.run as Run));
      await index.refresh();
      await this.#catchUp(index);
      this.#recordProblem = undefined;
      this.#index = index;
      return index;
    },
    () => 100,
  );
}
