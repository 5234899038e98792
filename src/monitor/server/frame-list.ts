// Finds frames among a run's, and counts what each choice of a filter would give.
import * as z from 'zod/mini';
import type { Tags } from '../../shared/contracts/frame.ts';
import { errorOf, type ResultSummary, resultOf } from '../../shared/contracts/result.ts';
import { type ChoiceCounts, type ChoiceFilter, choiceFilters, type Order, orders } from './api.ts';
import { isMistake } from './evaluation.ts';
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
  /** A key, a value or both, whole or in part. */
  tag: text,
  /** Without one, frames are in the order of listing. */
  order: z.catch(z.optional(z.enum(orders)), 'newest'),
});
export type ListQuery = z.output<typeof listQuerySchema>;

export const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The choices of each filter that a frame answers to. */
const choicesOf: Record<ChoiceFilter, (row: Row) => string[]> = {
  status: ({ status = 'pending', entry }) => (resultOf(entry.outcome)?.salientCount ? [status, 'salient'] : [status]),
  verdict({ entry }) {
    const verdict = resultOf(entry.outcome)?.verdict;
    return verdict ? (isMistake(entry) ? [verdict, 'mistake'] : [verdict]) : [];
  },
  grade: ({ entry }) => Object.keys(resultOf(entry.outcome)?.gradeCounts ?? {}),
};

const folded = (words: string) => words.trim().normalize().toLowerCase();
/** The page shows `lot=7` as `lot 7`, so the two are the same. */
const foldedTag = (words: string) => folded(words).replace(/[\s=]+/g, ' ');

/** A tag that some frame has whole finds only those, so that `lot=7` leaves out lot 77. Other text finds any part. */
function withTag(rows: Row[], typed: string): Row[] {
  const wanted = foldedTag(typed);
  const having = (matches: (key: string, value: string) => boolean) => {
    const isWanted = (tags: Tags) => Object.entries(tags).some(([key, value]) => matches(key, value));
    return rows.filter(({ entry }) => isWanted(entry.frame.tags));
  };
  const whole = having((key, value) => [key, value, `${key} ${value}`].some((each) => foldedTag(each) === wanted));
  return whole.length > 0 ? whole : having((key, value) => foldedTag(`${key} ${value}`).includes(wanted));
}

function search(rows: Row[], { cause, name, tag }: ListQuery): Row[] {
  const namePart = folded(name);
  return (tag.trim() ? withTag(rows, tag) : rows).filter(({ entry: { frame, outcome } }) => {
    if (cause && errorOf(outcome)?.code !== cause) return false;
    return !namePart || folded(frame.name).includes(namePart) || frame.id === namePart;
  });
}

function choose(rows: Row[], query: ListQuery, filters: readonly ChoiceFilter[]): Row[] {
  const given = filters.filter((filter) => query[filter]);
  return rows.filter((row) => given.every((filter) => choicesOf[filter](row).includes(query[filter])));
}

function countChoices(rows: Row[], query: ListQuery, filter: ChoiceFilter): [string, number][] {
  const others = choiceFilters.filter((other) => other !== filter);
  const offered = choose(rows, query, others);
  const counts = new Map([['', offered.length]]);
  for (const row of offered)
    for (const choice of choicesOf[filter](row)) counts.set(choice, (counts.get(choice) ?? 0) + 1);
  return [...counts];
}

const last = Number.MAX_VALUE;
const byResult = (measure: (result: ResultSummary) => number) => (row: Row) => {
  const result = resultOf(row.entry.outcome);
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
  if (order === 'name') return rows.toSorted((a, b) => naturalOrder(a.entry.frame.name, b.entry.frame.name));
  // Comparing the rows themselves would chase pointers all over the heap.
  const keys = Float64Array.from(rows.map(sortKeys[order]));
  const places = rows.map((_, place) => place).sort((a, b) => (keys[a] as number) - (keys[b] as number));
  return places.map((place) => rows[place] as Row);
}

export function findFrames(all: Iterable<Row>, query: ListQuery): { rows: Row[]; choices: ChoiceCounts } {
  const found = search([...all], query);
  const counts = choiceFilters.map((filter) => [filter, countChoices(found, query, filter)]);
  return { rows: sorted(choose(found, query, choiceFilters), query.order), choices: Object.fromEntries(counts) };
}
