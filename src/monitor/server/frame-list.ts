// Finds frames among a run's, and gathers what its filters offer.
import * as z from 'zod/mini';
import { errorOf, hasResult, type ResultSummary } from '../../shared/contracts/result.ts';
import { type Cause, type Order, orders } from './api.ts';
import type { Row, WatchedRun } from './watched-run.ts';

const text = z._default(z.string(), '');

/** An address that was edited by hand falls back on the defaults. */
export const frameQuerySchema = z.object({
  /** An outcome, `pending` or `salient`. */
  status: text,
  /** A failure's code. */
  cause: text,
  /** Part of the name. */
  name: text,
  /** `key=value`, or a key or a value alone. */
  tag: text,
  order: z.catch(z.enum(orders), 'newest'),
  page: z.catch(z.pipe(z.coerce.number(), z.int().check(z.gte(1))), 1),
});
type FrameQuery = z.output<typeof frameQuerySchema>;

const tagsToSuggest = 200;
const naturalOrder = new Intl.Collator('en', { numeric: true });

const isSalient = ({ entry: { outcome } }: Row) => hasResult(outcome) && outcome.salientCount > 0;
const folded = (words: string) => words.trim().normalize().toLowerCase();

function filterFor({ status, cause, name, tag }: FrameQuery): (row: Row) => boolean {
  const namePart = folded(name);
  const wantedTag = folded(tag).replace(/\s*=\s*/, '=');
  const isWanted = ([key, value]: [string, string]) =>
    [key, value, `${key}=${value}`].some((spelling) => folded(spelling) === wantedTag);
  return (row) => {
    const { frame, outcome } = row.entry;
    if (status === 'salient' ? !isSalient(row) : status && status !== (outcome?.status ?? 'pending')) return false;
    if (cause && errorOf(outcome)?.code !== cause) return false;
    if (namePart && !folded(frame.name).includes(namePart) && frame.id !== namePart) return false;
    return !wantedTag || Object.entries(frame.tags).some(isWanted);
  };
}

const last = Number.MAX_VALUE;
const byResult =
  (measure: (result: ResultSummary) => number) =>
  ({ entry: { outcome } }: Row) =>
    hasResult(outcome) ? measure(outcome) : last;

/** The least goes first. */
const sortKeys: Record<Exclude<Order, 'name'>, (row: Row) => number> = {
  newest: ({ finishedAt }) => (Number.isFinite(finishedAt) ? -finishedAt : last),
  'lowest-s': byResult(({ S }) => S),
  'highest-s': byResult(({ S }) => -S),
  salient: byResult(({ salientArea }) => -salientArea),
};

export function findFrames({ rows }: WatchedRun, query: FrameQuery): Row[] {
  const found = [...rows.values()].filter(filterFor(query));
  if (query.order === 'name') return found.sort((a, b) => naturalOrder.compare(a.entry.frame.name, b.entry.frame.name));
  // Comparing the rows themselves would chase pointers all over the heap.
  const keys = Float64Array.from(found.map(sortKeys[query.order]));
  const places = found.map((_, place) => place).sort((a, b) => (keys[a] as number) - (keys[b] as number));
  return places.map((place) => found[place] as Row);
}

export function facetsOf({ rows }: WatchedRun) {
  const causes = new Map<string, Cause>();
  const tags = new Set<string>();
  let salientFrames = 0;
  for (const row of rows.values()) {
    if (isSalient(row)) salientFrames++;
    const error = errorOf(row.entry.outcome);
    if (error) {
      const count = (causes.get(error.code)?.count ?? 0) + 1;
      causes.set(error.code, { code: error.code, count, example: error.message });
    }
    if (tags.size >= tagsToSuggest) continue;
    for (const key in row.entry.frame.tags) tags.add(`${key}=${row.entry.frame.tags[key]}`);
  }
  return {
    salientFrames,
    causes: [...causes.values()].sort((a, b) => b.count - a.count),
    tags: [...tags].sort(naturalOrder.compare),
  };
}
