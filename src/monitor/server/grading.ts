// What a run with verdicts sorts by.
import { parseTypedJson } from '../../pipeline/typed-json.ts';
import type { Run } from '../../runs/record/run-file.ts';
import type { Entry } from '../../runs/record/run-index.ts';
import { attachmentKey } from '../../shared/contracts/frame.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import type { ObjectCounts } from './api.ts';

/** The page asks every second, in a feed's own process, so it sums none of the sizes that full totals hold. */
export function countObjects(entries: Iterable<Entry>): ObjectCounts {
  const counts = { objects: 0, rejects: 0 };
  for (const { outcome } of entries) {
    counts.objects += resultOf(outcome)?.objectCount ?? 0;
    counts.rejects += resultOf(outcome)?.rejectCount ?? 0;
  }
  return counts;
}

export const scoreLimitOf = ({ recipe }: Run) => recipe.scoreLimit ?? 1;

/** From the run's copy of its `--grades`, which alone knows their order. */
export async function readGradeNames({ store, name, recipe }: Run): Promise<string[]> {
  const [file] = recipe.attachments.grades ?? [];
  const bytes = file && (await store.get(attachmentKey(name, file)));
  if (!bytes) return [];
  const grades = parseTypedJson(file.name, bytes) as { grade: string }[];
  return [...new Set([...grades.map(({ grade }) => grade), 'reject'])];
}
