// What a run with verdicts sorts by.
import { parseTypedJson } from '../../pipeline/typed-json.ts';
import type { Run } from '../../runs/record/run-file.ts';
import type { Entry } from '../../runs/record/run-index.ts';
import { addToTotals, noTotals } from '../../runs/reports/totals.ts';
import { attachmentKey } from '../../shared/contracts/frame.ts';
import type { ObjectCounts } from './api.ts';

export function countObjects(entries: Iterable<Entry>): ObjectCounts {
  const totals = noTotals();
  for (const entry of entries) addToTotals(totals, entry);
  return { objects: totals.objects, rejects: totals.rejects, grades: totals.grades };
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
