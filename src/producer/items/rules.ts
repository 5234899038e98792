// The models and grades that a run's items are judged by.
import { readAttached } from '../../pipeline/attachments.ts';
import type { Model } from '../../pipeline/model.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { itemRulesOf, longestOf } from '../../pipeline/tracking.ts';
import type { Run } from '../../runs/record/run-file.ts';
import { modelNameOf, readSwitches, recipeFor, type Switch } from '../../shared/contracts/switches.ts';
import { attachmentSet } from '../../shared/storage/file-sets.ts';
import type { ItemRules } from '../../tracking/types.ts';

export type Patiently = <Value>(step: () => Promise<Value>) => Promise<Value>;

interface Loaded extends ItemRules {
  recipe: Recipe;
  /** The length of a large sound object. */
  longest: number;
}

/** By the number of the run's switch. Each model is read once. */
export class RunRules {
  readonly #run: Run;
  readonly #patiently: Patiently;
  readonly #loading = new Map<number, Promise<Loaded>>();
  readonly #loaded = new Map<number, Loaded>();
  #switches: Switch[] = [];

  constructor(run: Run, patiently: Patiently) {
    this.#run = run;
    this.#patiently = patiently;
  }

  /** Only after `load`. */
  get = (number: number) => this.#loaded.get(number) as Loaded;

  load(number = 0): Promise<Loaded> {
    const loading = this.#loading.get(number) ?? this.#patiently(() => this.#read(number));
    this.#loading.set(number, loading);
    return loading;
  }

  async #read(number: number): Promise<Loaded> {
    const { store, name } = this.#run;
    if (number > this.#switches.length) this.#switches = await readSwitches(this.#run, this.#switches);
    const recipe = recipeFor(this.#run, this.#switches, { switch: number });
    const { model, grades } = recipe.attachments;
    const attached = await readAttached({ model, ...(grades && { grades }) }, (files) =>
      attachmentSet(store.address, name, files ?? []),
    );
    const longest = longestOf(attached.model as Model);
    const loaded = { ...itemRulesOf(recipe, attached), model: modelNameOf(recipe), recipe, longest };
    this.#loaded.set(number, loaded);
    return loaded;
  }
}
