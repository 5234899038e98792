// What a table must know before its first row, gathered from the lines of one or two records.
import type { Recipe } from '../../pipeline/recipe.ts';
import { errorOf, resultOf } from '../../shared/contracts/result.ts';
import { modelNameOf } from '../../shared/contracts/switches.ts';
import type { RecordLine } from '../record/record.ts';

export const isForeign = (text: string) => /\P{ASCII}/u.test(text);

export class Survey {
  /** Names, in the order of first appearance. */
  readonly tags = new Set<string>();
  readonly #grades = new Set<string>();
  readonly #classes = new Set<string>();
  hasResults = false;
  hasMillimetres = false;
  hasModel = false;
  hasCamera = false;
  #hasSeenVerdict = false;
  #hasForeignCells = false;

  /** A run's recipes fix a table's columns even for a period with no result. `grades` are this one's, best first. */
  expect(recipe: Recipe, grades: string[]): void {
    this.hasModel ||= recipe.attachments.model !== undefined;
    this.#read(modelNameOf(recipe) ?? '');
    this.hasMillimetres ||= recipe.mmPerPixel !== undefined;
    for (const name of grades) this.#grades.add(name);
  }

  readonly onLine = ({ listed, outcome, item }: RecordLine): void => {
    if (listed) this.#read(listed.input);
    for (const name in listed?.tags) {
      this.tags.add(name);
      this.#read(listed.tags[name] as string);
    }
    this.#read(errorOf(outcome)?.message ?? '');
    const result = resultOf(outcome);
    if (result) this.hasResults = true;
    if (result?.verdict) this.#hasSeenVerdict = true;
    if (result?.model) this.hasModel = true;
    if (result?.camera) this.hasCamera = true;
    this.#read(result?.camera?.cause ?? item?.reason ?? '');
    if (item?.grade !== undefined) this.#grades.add(item.grade);
    for (const name in result?.gradeCounts) this.#grades.add(name);
    for (const name in result?.classShares) this.#classes.add(name);
  };

  /** A model that was taught only classes gives none. */
  get hasVerdicts(): boolean {
    return this.hasResults ? this.#hasSeenVerdict : this.hasModel;
  }

  /** With `reject` last. */
  get grades(): string[] {
    return this.#grades.size > 0 ? [...[...this.#grades].filter((name) => name !== 'reject'), 'reject'] : [];
  }

  get classes(): string[] {
    return [...this.#classes].sort();
  }

  /** Some of the text has letters beyond ASCII. */
  get hasForeignText(): boolean {
    return this.#hasForeignCells || isForeign([...this.tags, ...this.#grades, ...this.#classes].join());
  }

  #read(text: string): void {
    this.#hasForeignCells ||= isForeign(text);
  }
}
