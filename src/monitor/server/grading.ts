// What a run with verdicts sorts by.
import type { Recipe } from '../../pipeline/recipe.ts';
import { parseTypedJson } from '../../pipeline/typed-json.ts';
import type { Run } from '../../runs/record/run-file.ts';
import type { Entry } from '../../runs/record/run-index.ts';
import { attachmentKey } from '../../shared/contracts/frame.ts';
import { resultOf } from '../../shared/contracts/result.ts';
import { modelNameOf, type Switch } from '../../shared/contracts/switches.ts';
import type { Line, ObjectCounts } from './api.ts';

/** The page asks every second, in a feed's own process, so it sums none of the sizes that full totals hold. */
export function countObjects(entries: Iterable<Entry>): ObjectCounts {
  const counts = { objects: 0, rejects: 0 };
  for (const { outcome } of entries) {
    counts.objects += resultOf(outcome)?.objectCount ?? 0;
    counts.rejects += resultOf(outcome)?.rejectCount ?? 0;
  }
  return counts;
}

export const scoreLimitOf = (recipe: Recipe) => recipe.scoreLimit ?? 1;

/** Nothing under grades, where a score over the limit may pass and one within it may not. */
export const decidingLimitOf = (recipe: Recipe) => (recipe.attachments.grades ? undefined : scoreLimitOf(recipe));

/** From the run's copies of each recipe's `--grades`, which alone know their order. */
export async function readGradeNames({ store, name }: Run, recipes: Recipe[]): Promise<string[]> {
  const files = recipes.flatMap(({ attachments }) => attachments.grades ?? []);
  const names = new Set<string>();
  for (const file of new Map(files.map((each) => [each.sha256, each])).values()) {
    const bytes = await store.get(attachmentKey(name, file));
    for (const { grade } of bytes ? (parseTypedJson(file.name, bytes) as { grade: string }[]) : []) names.add(grade);
  }
  return names.size > 0 ? [...names.add('reject')] : [];
}

/** Each is named by what it changed. */
export function labelSwitches(run: Run, switches: Switch[]): Line['switches'] {
  return switches.map(({ at, recipe }, place) => {
    const before = switches[place - 1]?.recipe ?? run.recipe;
    const [[grades], [gradesBefore]] = [recipe.attachments.grades ?? [], before.attachments.grades ?? []];
    const changes = [
      modelNameOf(recipe) !== modelNameOf(before) && (modelNameOf(recipe) ?? 'no model'),
      grades?.sha256 !== gradesBefore?.sha256 && (grades?.name ?? 'no grades'),
      scoreLimitOf(recipe) !== scoreLimitOf(before) && `limit ${scoreLimitOf(recipe)}`,
    ];
    return { at: Date.parse(at), label: changes.filter(Boolean).join(', ') };
  });
}
