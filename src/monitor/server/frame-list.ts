// Finds frames among a run's, and counts what each choice of a filter would give.
import * as z from 'zod/mini';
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
  status: ({ status = 'pending', outcome }) => (resultOf(outcome)?.salientCount ? [status, 'salient'] : [status]),
  verdict(row) {
    const verdict = resultOf(row.outcome)?.verdict;
    return verdict ? (isMistake(row) ? [verdict, 'mistake'] : [verdict]) : [];
  },
  grade({ outcome }) {
    const counts = resultOf(outcome)?.gradeCounts;
    return counts ? Object.keys(counts) : [];
  },
};

const folded = (words: string) => words.trim().normalize().toLowerCase();
/** The page shows `lot=7` as `lot 7`, so the two are the same. */
const foldedTag = (words: string) => folded(words).replace(/[\s=]+/g, ' ');

/** A tag that some frame has whole finds only those, so that `lot=7` leaves out lot 77. Other text finds any part. */
function withTag(rows: Row[], typed: string): Row[] {
  const wanted = foldedTag(typed);
  const [whole, inPart]: [Row[], Row[]] = [[], []];
  // Frames share few tags, and folding one is slow.
  const matches = new Map<string, Row[] | undefined>();
  function matchOf(key: string, value: string): Row[] | undefined {
    const tag = `${key}=${value}`;
    if (!matches.has(tag)) {
      const isWhole = [key, value, tag].some((spelling) => foldedTag(spelling) === wanted);
      matches.set(tag, isWhole ? whole : foldedTag(tag).includes(wanted) ? inPart : undefined);
    }
    return matches.get(tag);
  }
  for (const row of rows) {
    const { tags } = row.frame;
    for (const key in tags) {
      const found = matchOf(key, tags[key] as string);
      if (found && found.at(-1) !== row) found.push(row);
    }
  }
  return whole.length > 0 ? whole : inPart;
}

/** The frames that pass the filters of text. Give them to `findFrames` and `countChoices`. */
export function searchFrames(all: Iterable<Row>, { cause, name, tag }: ListQuery): Row[] {
  const namePart = folded(name);
  let rows = [...all];
  if (tag.trim()) rows = withTag(rows, tag);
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
