// Finds frames among a run's, and counts what each choice of a filter would give.
import * as z from 'zod/mini';
import { type Grouping, groupKeyOf } from '../../runs/reports/totals.ts';
import { errorOf, type ResultSummary, resultOf } from '../../shared/contracts/result.ts';
import { type ChoiceCounts, type ChoiceFilter, choiceFilters, type Order, orders } from './api.ts';
import { contradictsTruth } from './evaluation.ts';
import { folded, withTags } from './tag-search.ts';
import type { Row } from './watched-run.ts';

const text = z._default(z.string(), '');

/** An address that was edited by hand falls back on the defaults. */
export const listQuerySchema = z.object({
  /** An outcome, `pending` or `salient`. */
  status: text,
  /** A verdict, or `mistake` for one that contradicts the tag `truth`. */
  verdict: text,
  /** One that an object of the frame has. */
  grade: text,
  /** A failure's code. */
  cause: text,
  /** Part of the name. */
  name: text,
  /** A key, a value or both, whole or in part. Several must all be there. */
  tag: text,
  /** One row of the totals, such as `lot=7` or `day=2027-01-02`. */
  group: text,
  /** The first and the last time at which they ended. */
  from: text,
  to: text,
  /** Leaves out the files from before a feed started. */
  live: text,
  /** `frames`, for those of a run that is tracked in place of its items. */
  rows: text,
  /** Without one, frames are in the order of listing. */
  order: z.catch(z.optional(z.enum(orders)), 'newest'),
});
export type ListQuery = z.output<typeof listQuerySchema>;

export const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The choices of each filter that a frame answers to. */
const choicesOf: Record<ChoiceFilter, (row: Row) => string[]> = {
  status: ({ status = 'pending', outcome }) => (resultOf(outcome)?.salientCount ? [status, 'salient'] : [status]),
  verdict(row) {
    const verdict = resultOf(row.outcome)?.verdict;
    return verdict ? (contradictsTruth(row) ? [verdict, 'mistake'] : [verdict]) : [];
  },
  grade({ outcome }) {
    const counts = resultOf(outcome)?.gradeCounts;
    return counts ? Object.keys(counts) : [];
  },
};

function inGroup(rows: Row[], group: string, grouping?: Grouping): Row[] {
  const by = group.slice(0, group.indexOf('='));
  const keyOf = groupKeyOf(by, grouping);
  return rows.filter((row) => `${by}=${keyOf(row)}` === group);
}

/** The frames that pass the filters that offer no choices. Give them to `findFrames` and `countChoices`. */
export function searchFrames(
  all: Iterable<Row>,
  { cause, name, tag, group, from, to, live }: ListQuery,
  grouping?: Grouping,
): Row[] {
  const namePart = folded(name);
  let rows = [...all];
  if (tag.trim()) rows = withTags(rows, tag);
  if (group) rows = inGroup(rows, group, grouping);
  if (from && to) rows = rows.filter(({ finishedAt }) => finishedAt >= Number(from) && finishedAt <= Number(to));
  if (live) rows = rows.filter(({ origin }) => origin === 'live');
  if (cause) rows = rows.filter(({ outcome }) => errorOf(outcome)?.code === cause);
  if (namePart) rows = rows.filter(({ frame }) => folded(frame.name).includes(namePart) || frame.id === namePart);
  return rows;
}

function choose(rows: Row[], query: ListQuery, filters: readonly ChoiceFilter[]): Row[] {
  const narrow = (left: Row[], filter: ChoiceFilter) =>
    query[filter] ? left.filter((row) => choicesOf[filter](row).includes(query[filter])) : left;
  return filters.reduce(narrow, rows);
}

export function countChoices(searched: Row[], query: ListQuery): ChoiceCounts {
  function countsOf(filter: ChoiceFilter): [string, number][] {
    const others = choiceFilters.filter((other) => other !== filter);
    const offered = choose(searched, query, others);
    const counts = new Map([['', offered.length]]);
    for (const row of offered)
      for (const choice of choicesOf[filter](row)) counts.set(choice, (counts.get(choice) ?? 0) + 1);
    return [...counts];
  }
  return { status: countsOf('status'), verdict: countsOf('verdict'), grade: countsOf('grade') };
}

const last = Number.MAX_VALUE;
const byResult = (measure: (result: ResultSummary) => number) => (row: Row) => {
  const result = resultOf(row.outcome);
  return result ? measure(result) : last;
};

/** The least goes first. */
const sortKeys: Record<Exclude<Order, 'name'>, (row: Row) => number> = {
  newest: ({ finishedAt }) => (Number.isFinite(finishedAt) ? -finishedAt : last),
  'highest-score': byResult(({ score = 0 }) => -score),
  'lowest-score': byResult(({ score = 0 }) => score),
  'lowest-s': byResult(({ S }) => S),
  'highest-s': byResult(({ S }) => -S),
  salient: byResult(({ salientArea }) => -salientArea),
};

export function sorted(rows: Row[], order?: Order): Row[] {
  if (!order) return rows;
  if (order === 'name') return rows.toSorted((a, b) => naturalOrder(a.frame.name, b.frame.name));
  // Comparing the rows themselves would chase pointers all over the heap.
  const keys = Float64Array.from(rows.map(sortKeys[order]));
  const places = rows.map((_, place) => place).sort((a, b) => (keys[a] as number) - (keys[b] as number));
  return places.map((place) => rows[place] as Row);
}

export const findFrames = (searched: Row[], query: ListQuery) =>
  sorted(choose(searched, query, choiceFilters), query.order);
