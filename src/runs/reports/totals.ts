// Sums over frames, from their summaries alone: for a whole run, or for each lot, model, hour or day.
import type { Frame } from '../../shared/contracts/frame.ts';
import {
  defectMeasures,
  hasResult,
  type ObjectSums,
  objectSizes,
  type ResultSummary,
  resultOf,
} from '../../shared/contracts/result.ts';
import { modelNameOf, type Switch } from '../../shared/contracts/switches.ts';
import type { Item } from '../../tracking/types.ts';
import type { Run } from '../record/run-file.ts';
import { type Counts, type Entry, noCounts } from '../record/run-index.ts';

export interface Totals {
  counts: Counts;
  /** Frames with a salient region. */
  salient: number;
  /** Frames by their verdict. */
  verdicts: Record<NonNullable<ResultSummary['verdict']>, number>;
  /** Those of the rejected frames that the camera spoilt. */
  unfit: number;
  /** With `--track`, the objects of the fields below are items, each counted once however many frames show it. */
  isTracked: boolean;
  /** None of them is `partial`. */
  objects: number;
  /** Objects that were rejected. */
  rejects: number;
  /** Objects by their grade. */
  grades: Record<string, number>;
  /** Objects that no frame's edge cuts. */
  whole: number;
  /** The sizes of the whole objects, and the defects of all. */
  sums: ObjectSums;
  /** The frames or items that have class shares, and each class's shares, summed. */
  classes: { frames: number; shares: Record<string, number> };
}

// Users name grades and classes, and one may be called `constructor`.
const noSums = () => Object.create(null) as Record<string, number>;

export const noTotals = (isTracked = false): Totals => ({
  counts: noCounts(),
  salient: 0,
  verdicts: { pass: 0, reject: 0, empty: 0, partial: 0 },
  unfit: 0,
  isTracked,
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

function addShares({ classes }: Totals, shares?: Record<string, number>): void {
  addEach(classes.shares, shares);
  if (shares) classes.frames++;
}

export function addToTotals(totals: Totals, { outcome }: Pick<Entry, 'outcome'>): void {
  totals.counts.listed++;
  totals.counts[outcome?.status ?? 'pending']++;
  if (!hasResult(outcome)) return;
  if (outcome.salientCount > 0) totals.salient++;
  if (outcome.verdict) totals.verdicts[outcome.verdict]++;
  if (outcome.camera?.fit === false) totals.unfit++;
  if (totals.isTracked) return;
  totals.objects += outcome.objectCount ?? 0;
  totals.rejects += outcome.rejectCount ?? 0;
  totals.whole += outcome.wholeCount ?? 0;
  addEach(totals.grades, outcome.gradeCounts);
  addEach(totals.sums, outcome.objectSums);
  // A frame with no object that counts has no goods to take shares of.
  if (outcome.objectCount !== 0) addShares(totals, outcome.classShares);
}

export function addItem(totals: Totals, item: Item): void {
  totals.objects++;
  if (item.verdict === 'reject') totals.rejects++;
  if (item.seenWhole) totals.whole++;
  if (item.grade !== undefined) addEach(totals.grades, { [item.grade]: 1 });
  for (const name of item.seenWhole ? [...objectSizes, ...defectMeasures] : defectMeasures) {
    if (item[name] !== undefined) totals.sums[name] = (totals.sums[name] ?? 0) + item[name];
  }
  addShares(totals, item.classShares);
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

const isTime = (by: string) => by === 'hour' || by === 'day';

/** The tag that `by` names, unless it names a time or the model. `tag_day` is the tag `day`. */
export const tagNamedBy = (by: string) => (isTime(by) || by === 'model' ? undefined : by.replace(/^tag_/, ''));

export interface Grouping {
  /** Items are counted in place of objects. */
  isTracked?: boolean;
  /** The model of a frame whose outcome names none: one that is pending, that failed, or that 0.2.0 judged. */
  modelOf?: (frame: Frame) => string | undefined;
}

type Member = Pick<Frame, 'tags' | 'receivedAt'>;

function keyBy(by: string): (member: Member, model?: string) => string {
  const tag = tagNamedBy(by);
  if (tag !== undefined) return ({ tags }) => (Object.hasOwn(tags, tag) ? (tags[tag] as string) : '');
  if (by === 'model') return (_, model = '') => model;
  let lastMinute = { text: '', hour: '' };
  return ({ receivedAt }) => {
    const text = receivedAt.slice(0, 16);
    if (text !== lastMinute.text) lastMinute = { text, hour: localHour(receivedAt) };
    return by === 'day' ? lastMinute.hour.slice(0, 10) : lastMinute.hour;
  };
}

/** Tells which row of totals a frame is in. It is `''` for one that lacks the tag or the model. */
export function groupKeyOf(by: string, { modelOf }: Grouping = {}): (entry: Entry) => string {
  const keyOf = keyBy(by);
  return ({ frame, outcome }) => keyOf(frame, by === 'model' ? (resultOf(outcome)?.model ?? modelOf?.(frame)) : '');
}

/** The same for an item, which has the time and the tags of its last frame. */
export function itemKeyOf(by: string): (item: Item) => string {
  const keyOf = keyBy(by);
  return ({ position: { tags, time }, model }) => keyOf({ tags, receivedAt: time }, model);
}

/** Totals for each value of a tag, for each `model`, or for each `hour` or `day` in which frames were received. */
export class GroupedTotals {
  readonly #groups = new Map<string, Totals>();
  readonly #by: string;
  readonly #isTracked?: boolean;
  readonly #keyOfEntry: (entry: Entry) => string;
  readonly #keyOfItem: (item: Item) => string;

  constructor(by: string, grouping: Grouping = {}) {
    this.#by = by;
    this.#isTracked = grouping.isTracked;
    this.#keyOfEntry = groupKeyOf(by, grouping);
    this.#keyOfItem = itemKeyOf(by);
  }

  add(entry: Entry): void {
    addToTotals(this.#totalsOf(this.#keyOfEntry(entry)), entry);
  }

  addItem(item: Item): void {
    addItem(this.#totalsOf(this.#keyOfItem(item)), item);
  }

  /** Lot 9 comes before lot 10, and models in the order of their use. The row under `''` comes last. */
  sorted(): [string, Totals][] {
    const byTime = (a: string, b: string) => Date.parse(a) - Date.parse(b);
    const { compare } = new Intl.Collator('en', { numeric: true });
    const order = isTime(this.#by) ? byTime : this.#by === 'model' ? () => 0 : compare;
    return [...this.#groups].sort(([a], [b]) => Number(a === '') - Number(b === '') || order(a, b));
  }

  #totalsOf(key: string): Totals {
    let totals = this.#groups.get(key);
    if (!totals) this.#groups.set(key, (totals = noTotals(this.#isTracked)));
    return totals;
  }
}

/** Give `items` for a run with `--track`. */
export function totalsBy(
  entries: Iterable<Entry>,
  by: string,
  { items, modelOf }: Pick<Grouping, 'modelOf'> & { items?: Iterable<Item> } = {},
): [string, Totals][] {
  const grouped = new GroupedTotals(by, { modelOf, isTracked: items !== undefined });
  for (const entry of entries) grouped.add(entry);
  for (const item of items ?? []) grouped.addItem(item);
  return grouped.sorted();
}

/** For `Grouping`: the model that judges each of a run's frames, by the switch that was in force for it. */
export const modelsOf = (run: Run, switches: Switch[]) => (frame: Frame) =>
  modelNameOf(frame.switch ? (switches[frame.switch - 1]?.recipe ?? run.recipe) : run.recipe);
