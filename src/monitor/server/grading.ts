// The counts and names of a run's verdicts.
import type { Run } from '../../runs/record/run-file.ts';
import { attachmentKey } from '../../shared/contracts/frame.ts';
import type { ResultSummary } from '../../shared/contracts/result.ts';
import type { ObjectCounts } from './api.ts';

export function countObjects(results: Iterable<ResultSummary | undefined>): ObjectCounts {
  const grades = new Map<string, number>();
  let [objects, rejects] = [0, 0];
  for (const result of results) {
    objects += result?.objectCount ?? 0;
    rejects += result?.rejectCount ?? 0;
    for (const grade in result?.gradeCounts)
      grades.set(grade, (grades.get(grade) ?? 0) + (result.gradeCounts[grade] as number));
  }
  return { objects, rejects, grades: [...grades] };
}

export const scoreLimitOf = ({ recipe }: Run) => (recipe as { scoreLimit?: number }).scoreLimit ?? 1;

/** From the run's copy of its `--grades`, which alone knows their order. */
export async function readGradeNames({ store, name, recipe }: Run): Promise<string[]> {
  const [file] = (recipe.attachments as Record<string, Run['recipe']['attachments']['mask']>).grades ?? [];
  const bytes = file && (await store.get(attachmentKey(name, file)));
  if (!bytes) return [];
  const grades = JSON.parse(bytes.toString()) as { grade: string }[];
  return [...grades.map(({ grade }) => grade), 'reject'];
}
