// From a producer's settings to its run's name and recipe, with the files that the recipe attaches.
import type { Attached, LoadedAttachments } from '../pipeline/attachments.ts';
import { ingredientsOf, type Recipe, type RecipeSettings, recipeOf } from '../pipeline/recipe.ts';
import { conflictsIn } from '../segmentation/parameters.ts';
import { messageOf, UsageError } from '../shared/contracts/errors.ts';
import { attachmentKey, hashOf } from '../shared/contracts/frame.ts';
import type { Store } from '../shared/storage/stores/store.ts';
import { readAttachments } from './attachments.ts';

export interface Plan {
  /** The run's name. */
  name: string;
  recipe: Recipe;
  attachments: LoadedAttachments;
  /** The addresses of their files. */
  attached: string[];
}

/** References that do not fit each other would fail every frame. */
async function requireFitting({ white, dark }: Attached): Promise<void> {
  if (!white || !dark) return;
  const { checkReferences } = await import('../imaging/calibration/calibrate.ts');
  try {
    checkReferences(white, dark);
  } catch (error) {
    throw new UsageError(`--white and --dark: ${messageOf(error)}`);
  }
}

function defaultRunName(recipe: Recipe): string {
  const given = Object.entries(ingredientsOf(recipe)).filter(([, value]) => value !== undefined);
  given.sort(([a], [b]) => (a < b ? -1 : 1));
  return `${recipe.parameters.method}-${hashOf(given, 8)}`;
}

/** What a producer's settings ask for. Give it to `openRun`, and then to `storeAttachments`. */
export async function planRun(settings: RecipeSettings & { run?: string }): Promise<Plan> {
  const conflicts = conflictsIn(settings);
  if (conflicts.length > 0) throw new UsageError(conflicts.join('\n'));
  const { attachments, contents, addresses } = await readAttachments(settings);
  await requireFitting(contents);
  const recipe = recipeOf(settings, attachments);
  return { name: settings.run ?? defaultRunName(recipe), recipe, attachments, attached: addresses };
}

export async function storeAttachments(store: Store, { name, attachments }: Plan): Promise<void> {
  for (const file of Object.values(attachments).flat()) await store.put(attachmentKey(name, file), file.bytes);
}
