// Sums over frames, from their summaries alone: for a whole run, or for each lot, hour or day.
import { hasResult, type ObjectSums, type ResultSummary } from '../../shared/contracts/result.ts';
import { type Counts, type Entry, noCounts } from '../record/run-index.ts';

export interface Totals {
  counts: Counts;
  /** Frames with a salient region. */
  salient: number;
  /** Frames by their verdict. */
  verdicts: Record<NonNullable<ResultSummary['verdict']>, number>;
  objects: number;
  /** Objects that were rejected. */
  rejects: number;
  /** Objects by their grade. */
  grades: Record<string, number>;
  /** Objects that no frame's edge cuts. */
  whole: number;
  /** The sizes of the whole objects, and the defects of all. */
  sums: ObjectSums;
  /** The frames that have class shares, and each class's shares, summed. */
  classes: { frames: number; shares: Record<string, number> };
}

// Users name grades and classes, and one may be called `constructor`.
const noSums = () => Object.create(null) as Record<string, number>;

export const noTotals = (): Totals => ({
  counts: noCounts(),
  salient: 0,
  verdicts: { pass: 0, reject: 0, empty: 0, partial: 0 },
  objects: 0,
  rejects: 0,
  grades: noSums(),
  whole: 0,
  sums: {},
  classes: { frames: 0, shares: noSums() },
});

function addEach(sums: Record<string, number>, values?: Record<string, number>): void {
  for (const name in values) sums[name] = (sums[name] ?? 0) + (values[name] as number);
}

export function addToTotals(totals: Totals, { outcome }: Pick<Entry, 'outcome'>): void {
  totals.counts.listed++;
  totals.counts[outcome?.status ?? 'pending']++;
  if (!hasResult(outcome)) return;
  if (outcome.salientCount > 0) totals.salient++;
  if (outcome.verdict) totals.verdicts[outcome.verdict]++;
  totals.objects += outcome.objectCount ?? 0;
  totals.rejects += outcome.rejectCount ?? 0;
  totals.whole += outcome.wholeCount ?? 0;
  addEach(totals.grades, outcome.gradeCounts);
  addEach(totals.sums, outcome.objectSums);
  addEach(totals.classes.shares, outcome.classShares);
  // An empty frame has no goods to take shares of.
  if (outcome.classShares && outcome.verdict !== 'empty') totals.classes.frames++;
}

export const hasVerdicts = ({ verdicts }: Totals) => Object.values(verdicts).some((count) => count > 0);

/** The share of the objects that were rejected. Nothing where there is none. */
export const rejectRate = ({ objects, rejects }: Totals) => (objects > 0 ? rejects / objects : undefined);

const twoDigits = (value: number) => String(value).padStart(2, '0');

/** By this machine's clock, such as `2027-01-02T09:00+01:00`. The offset keeps apart the hours that a change of clocks repeats. */
function localHour(time: string): string {
  const date = new Date(time);
  const ahead = -date.getTimezoneOffset();
  const offset = `${ahead < 0 ? '-' : '+'}${twoDigits(Math.floor(Math.abs(ahead) / 60))}:${twoDigits(Math.abs(ahead) % 60)}`;
  return `${new Date(date.getTime() + 60_000 * ahead).toISOString().slice(0, 13)}:00${offset}`;
}

/** The tag that `by` names, unless it names a time. `tag_day` is the tag `day`. */
export const tagNamedBy = (by: string) => (by === 'hour' || by === 'day' ? undefined : by.replace(/^tag_/, ''));

/** Totals for each value of a tag, or for each `hour` or `day` in which frames were received. */
export class GroupedTotals {
  readonly #groups = new Map<string, Totals>();
  readonly #by: string;
  readonly #tag?: string;
  #lastMinute = { text: '', hour: '' };

  constructor(by: string) {
    this.#by = by;
    this.#tag = tagNamedBy(by);
  }

  add(entry: Entry): void {
    const key = this.#keyOf(entry);
    let totals = this.#groups.get(key);
    if (!totals) this.#groups.set(key, (totals = noTotals()));
    addToTotals(totals, entry);
  }

  /** Lot 9 comes before lot 10, and the frames that lack the tag come last, under `''`. */
  sorted(): [string, Totals][] {
    const { compare } = new Intl.Collator('en', { numeric: true });
    const order = this.#tag === undefined ? (a: string, b: string) => Date.parse(a) - Date.parse(b) : compare;
    return [...this.#groups].sort(([a], [b]) => Number(a === '') - Number(b === '') || order(a, b));
  }

  #keyOf({ frame: { tags, receivedAt } }: Entry): string {
    if (this.#tag !== undefined) return Object.hasOwn(tags, this.#tag) ? (tags[this.#tag] as string) : '';
    const text = receivedAt.slice(0, 16);
    if (text !== this.#lastMinute.text) this.#lastMinute = { text, hour: localHour(receivedAt) };
    return this.#by === 'day' ? this.#lastMinute.hour.slice(0, 10) : this.#lastMinute.hour;
  }
}

export function totalsBy(entries: Iterable<Entry>, by: string): [string, Totals][] {
  const grouped = new GroupedTotals(by);
  for (const entry of entries) grouped.add(entry);
  return grouped.sorted();
}
