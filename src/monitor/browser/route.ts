// All that a view shows is in the address after `#`, so any view can be bookmarked or put on a wall.
import { useEffect, useState } from 'preact/hooks';

export type Query = Record<string, string | undefined>;

export function withQuery(path: string, query: Query): string {
  const search = new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]));
  return search.size > 0 ? `${path}?${search}` : path;
}

/** These follow both `#/` and `api/`. */
export const runPath = (run: string) => `runs/${encodeURIComponent(run)}`;
export const framePath = (run: string, id: string) => `${runPath(run)}/frames/${encodeURIComponent(id)}`;
export const itemPath = (run: string, id: string) => `${runPath(run)}/items/${encodeURIComponent(id)}`;

export const runLink = (run: string, query: Query = {}) => withQuery(`#/${runPath(run)}`, query);
/** `list` holds the filters and the order that Previous and Next follow. */
export const frameLink = (run: string, id: string, list: Query = {}) => withQuery(`#/${framePath(run, id)}`, list);
export const itemLink = (run: string, id: string, list: Query = {}) => withQuery(`#/${itemPath(run, id)}`, list);

export const go = (link: string) => location.assign(link);
/** Leaves no step for the back button. */
export const replace = (link: string) => location.replace(link);

const listKeys = 'rows status verdict grade cause name tag group from to live by sort part'.split(' ');

/** The part of a run's address that decides what it lists and sums, and in which order. */
export const listOf = (query: Query): Query => ({
  ...Object.fromEntries(listKeys.map((key) => [key, query[key]])),
  order: query.order ?? 'newest',
});

function currentRoute() {
  const { pathname, searchParams } = new URL(`page:/${location.hash.replace(/^#\/*/, '')}`);
  const path = pathname.slice(1).split('/').map(decoded);
  return { path, query: Object.fromEntries(searchParams) as Query };
}

/** Unlike `decodeURIComponent`, this takes a stray `%` as it stands. */
const decoded = (part: string) => new URLSearchParams(`part=${part}`).get('part') ?? '';

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · segline`;
  }, [title]);
}
