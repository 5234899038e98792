// From a producer's settings to its run's name and recipe, with the files that the recipe attaches.
import type { Attached, LoadedAttachments } from '../pipeline/attachments.ts';
import { ingredientsOf, type Recipe, type RecipeSettings, recipeOf, type recipeSettings } from '../pipeline/recipe.ts';
import type { Run } from '../runs/record/run-file.ts';
import { conflictsIn, settingsWithoutEffect } from '../segmentation/parameters.ts';
import { messageOf, UsageError } from '../shared/contracts/errors.ts';
import { attachmentKey, hashOf } from '../shared/contracts/frame.ts';
import { flagOf, type Settings } from '../shared/settings/resolve-settings.ts';
import type { Store } from '../shared/storage/stores/store.ts';
import { readAttachments } from './attachments.ts';

type GivenSettings = Partial<Settings<typeof recipeSettings>> & { run?: string; keep?: string };

export interface Plan {
  /** The run's name. */
  name: string;
  recipe: Recipe;
  attachments: LoadedAttachments;
  /** The addresses of their files. */
  attached: string[];
  /** What those files hold. */
  contents: Attached;
  /** One sentence for each setting that has no effect. */
  warnings: string[];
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

/** Takes the model's own settings, and checks the grades against the rest. */
async function settleWithModel(given: GivenSettings, { model, grades }: Attached): Promise<Partial<RecipeSettings>> {
  if (!model && grades === undefined) return given;
  const { rulesOf, withModelSettings } = await import('../pipeline/model-settings.ts');
  try {
    const settings = model ? withModelSettings(given, given.origins ?? {}, model) : given;
    rulesOf(recipeOf(settings), model, grades);
    return settings;
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

function warningsFor({ parameters, scoreLimit, mmPerPixel }: Recipe, { model }: Attached, keep?: string): string[] {
  const cause = parameters.method === 'inspection' ? '--regions' : `--method ${parameters.method}`;
  const needVerdict = Object.entries({ scoreLimit, mmPerPixel, keep: keep === 'rejects' }).filter(
    ([, value]) => value && !model?.verdict,
  );
  return [
    ...settingsWithoutEffect(parameters).map((name) => `--${flagOf(name)} has no effect with ${cause}.`),
    ...needVerdict.map(([name]) => `--${flagOf(name)} has no effect without a --model that gives a verdict.`),
  ];
}

/** What a producer's settings ask for, with any other attachments of `base`. Give it to `openRun`, and then to `storeAttachments`. */
export async function planRun(given: GivenSettings, base?: Run): Promise<Plan> {
  const { attachments, contents, addresses } = await readAttachments(given, base);
  const settings = await settleWithModel(given, contents);
  const recipe = recipeOf(settings, attachments);
  const conflicts = conflictsIn(recipe.parameters);
  if (conflicts.length > 0) throw new UsageError(conflicts.join('\n'));
  const untrackable = recipe.track && (await import('../pipeline/tracking.ts')).whyUntrackable(recipe, contents.model);
  if (untrackable) throw new UsageError(untrackable);
  await requireFitting(contents);
  const name = given.run ?? defaultRunName(recipe);
  return {
    name,
    recipe,
    attachments,
    contents,
    attached: addresses,
    warnings: warningsFor(recipe, contents, given.keep),
  };
}

export async function storeAttachments(store: Store, { name, attachments }: Plan): Promise<void> {
  for (const file of Object.values(attachments).flat()) await store.put(attachmentKey(name, file), file.bytes);
}
