// What a table must know before its first row, gathered from the lines of one or two records.
import { errorOf, resultOf } from '../../shared/contracts/result.ts';
import type { RecordLine } from '../record/record.ts';
import type { Run } from '../record/run-file.ts';

export const isForeign = (text: string) => /\P{ASCII}/u.test(text);

export class Survey {
  /** Names, in the order of first appearance. */
  readonly tags = new Set<string>();
  readonly #grades = new Set<string>();
  readonly #classes = new Set<string>();
  hasResults = false;
  hasMillimetres = false;
  #hasModel = false;
  #hasSeenVerdict = false;
  #hasForeignCells = false;

  /** The recipe fixes a table's columns even for a period with no result. `grades` are its own, best first. */
  expect({ recipe }: Run, grades: string[]): void {
    this.#hasModel ||= recipe.attachments.model !== undefined;
    this.hasMillimetres ||= recipe.mmPerPixel !== undefined;
    for (const name of grades) this.#grades.add(name);
  }

  readonly onLine = ({ listed, outcome }: RecordLine): void => {
    if (listed) this.#read(listed.input);
    for (const name in listed?.tags) {
      this.tags.add(name);
      this.#read(listed.tags[name] as string);
    }
    this.#read(errorOf(outcome)?.message ?? '');
    const result = resultOf(outcome);
    if (result) this.hasResults = true;
    if (result?.verdict) this.#hasSeenVerdict = true;
    for (const name in result?.gradeCounts) this.#grades.add(name);
    for (const name in result?.classShares) this.#classes.add(name);
  };

  /** A model that was taught only classes gives none. */
  get hasVerdicts(): boolean {
    return this.hasResults ? this.#hasSeenVerdict : this.#hasModel;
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
