import { type Attachments, readAttachments } from '../producer/attachments.ts';
import { methodRevision } from '../segmentation/parameters.ts';
import { messageOf, UsageError } from '../shared/errors.ts';
import { defaultRunName, type Recipe, type recipeSettings, recipeSchema } from '../shared/recipe.ts';
import type { Settings } from '../shared/resolve-settings.ts';

export interface Plan {
  /** The run's name. */
  name: string;
  recipe: Recipe;
  attachments: Attachments;
}

/** An image that cannot be decoded would fail every frame, so it is a wrong setting. */
async function requireDecodable(attachments: Attachments): Promise<void> {
  for (const [role, files] of attachments) {
    const { decodeImage } = await import('../imaging/decode.ts');
    await decodeImage(files).catch((error: unknown) => {
      throw new UsageError(`--${role}: ${messageOf(error)}`);
    });
  }
}

/** What a producer's settings ask for. Give it to `openRun`, and its attachments to `storeAttachments`. */
export async function planRun(settings: Settings<typeof recipeSettings> & { run?: string }): Promise<Plan> {
  const attachments = await readAttachments(settings);
  await requireDecodable(attachments);
  // Parsing keeps only what belongs to the recipe.
  const recipe = recipeSchema.parse({
    methodRevision,
    parameters: settings,
    outputs: [...new Set(settings.outputs)].sort(),
    attachments: Object.fromEntries(attachments),
  });
  return { name: settings.run ?? defaultRunName(recipe), recipe, attachments };
}
