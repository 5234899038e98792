// What the view of a run says of all its frames, whatever the filters.
import type { Entry } from '../../runs/record/run-index.ts';
import { errorOf } from '../../shared/contracts/result.ts';
import type { Cause, RunReport } from './api.ts';
import { naturalOrder } from './frame-list.ts';

const tagsToSuggest = 200;

/** The commonest first. */
export function causesOf(entries: Iterable<Entry>): Cause[] {
  const causes = new Map<string, Cause>();
  for (const { outcome } of entries) {
    const error = errorOf(outcome);
    if (!error) continue;
    causes.set(error.code, {
      code: error.code,
      count: (causes.get(error.code)?.count ?? 0) + 1,
      example: error.message,
    });
  }
  return [...causes.values()].sort((a, b) => b.count - a.count);
}

export function tagsOf(entries: Iterable<Entry>): Pick<RunReport, 'tags' | 'tagKeys'> {
  const [tags, keys] = [new Set<string>(), new Set<string>()];
  for (const { frame } of entries) {
    for (const key in frame.tags) {
      if (keys.size < tagsToSuggest) keys.add(key);
      if (tags.size < tagsToSuggest) tags.add(`${key}=${frame.tags[key]}`);
    }
  }
  return { tags: [...tags].sort(naturalOrder), tagKeys: [...keys].sort(naturalOrder) };
}
