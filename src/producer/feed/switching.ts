// Keeps a running feed under its run's latest switch, and says in the store that it is.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../runs/record/run-file.ts';
import { modelNameOf, readSwitches, recipeFor } from '../../shared/contracts/switches.ts';
import type { Log } from '../../shared/service/log.ts';
import type { Lifecycle } from '../lifecycle.ts';
import { describeJudging } from '../switch.ts';
import { type Start, startFile } from './starts.ts';

interface SwitchingOptions {
  run: Run;
  folder: string;
  start: Start;
  lifecycle: Lifecycle;
  log: Log;
}

const checkEveryMs = 250;

export class Switching {
  readonly #options: SwitchingOptions;
  #start: Start;
  #refusal?: string;
  #saved = Promise.resolve();

  constructor(options: SwitchingOptions) {
    this.#options = options;
    this.#start = options.start;
  }

  get start(): Start {
    return this.#start;
  }

  get number(): number {
    return this.#options.lifecycle.switches.length;
  }

  get recipe() {
    return recipeFor(this.#options.run, this.#options.lifecycle.switches);
  }

  /** Notes why the feed's own command could not switch, until the next switch. */
  refuse(refusal: string | undefined): void {
    this.#refusal = refusal;
    if (refusal) this.#options.log.error({}, refusal);
  }

  problems = () => (this.#refusal ? [this.#refusal] : []);

  save(changes: Partial<Start> = {}): Promise<void> {
    const { run, folder, lifecycle } = this.#options;
    this.#start = { ...this.#start, ...changes, switch: this.number };
    const write = () => lifecycle.patiently(() => startFile(run, folder).put(this.#start));
    return (this.#saved = this.#saved.then(write, write));
  }

  async follow(signal: AbortSignal): Promise<void> {
    const { run, lifecycle, log } = this.#options;
    while (await sleep(checkEveryMs, true, { signal }).catch(() => false)) {
      // An outage shows where it holds up frames.
      const switches = await readSwitches(run, lifecycle.switches).catch(() => []);
      if (switches.length <= this.number) continue;
      lifecycle.switches = switches;
      this.#refusal = undefined;
      log.info({ switch: this.number, model: modelNameOf(this.recipe) }, `Switched to ${describeJudging(this.recipe)}`);
      this.save().catch(() => {});
    }
  }
}
