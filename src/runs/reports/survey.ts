// What a table must know before its first row, gathered from the lines of one or two records.
import { errorOf, resultOf } from '../../shared/contracts/result.ts';
import type { RecordLine } from '../record/record.ts';

export const isForeign = (text: string) => /\P{ASCII}/u.test(text);

export class Survey {
  /** Names, in the order of first appearance. */
  readonly tags = new Set<string>();
  readonly #grades = new Set<string>();
  readonly #classes = new Set<string>();
  hasResults = false;
  hasVerdicts = false;
  hasMillimetres = false;
  #hasForeignCells = false;

  readonly onLine = ({ listed, outcome }: RecordLine): void => {
    if (listed) this.#read(listed.input);
    for (const name in listed?.tags) {
      this.tags.add(name);
      this.#read(listed.tags[name] as string);
    }
    this.#read(errorOf(outcome)?.message ?? '');
    const result = resultOf(outcome);
    if (result) this.hasResults = true;
    if (result?.verdict) this.hasVerdicts = true;
    if (result?.objectSums?.defectAreaMm2 !== undefined) this.hasMillimetres = true;
    for (const name in result?.gradeCounts) this.#grades.add(name);
    for (const name in result?.classShares) this.#classes.add(name);
  };

  /** By name, with `reject` last. */
  get grades(): string[] {
    return [...this.#grades].sort((a, b) => Number(a === 'reject') - Number(b === 'reject') || (a < b ? -1 : 1));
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
