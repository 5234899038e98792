import type { Image } from '../imaging/image.ts';
import { type Attachments, readAttachments } from '../producer/attachments.ts';
import { methodRevision } from '../segmentation/parameters.ts';
import { messageOf, UsageError } from '../shared/errors.ts';
import {
  type AttachmentRole,
  defaultRunName,
  type Recipe,
  type recipeSettings,
  recipeSchema,
} from '../shared/recipe.ts';
import type { Settings } from '../shared/resolve-settings.ts';

export interface Plan {
  /** The run's name. */
  name: string;
  recipe: Recipe;
  attachments: Attachments;
  /** The addresses of their files. */
  attached: string[];
}

/** An image that cannot be decoded, or references that do not fit each other, would fail every frame. */
async function requireUsable(attachments: Attachments): Promise<void> {
  const images: Partial<Record<AttachmentRole, Image>> = {};
  for (const [role, files] of attachments) {
    const { decodeImage } = await import('../imaging/decode.ts');
    images[role] = await decodeImage(files).catch((error: unknown) => {
      throw new UsageError(`--${role}: ${messageOf(error)}`);
    });
  }
  const { white, dark } = images;
  if (!white || !dark) return;
  const { checkReferences } = await import('../imaging/calibration/calibrate.ts');
  try {
    checkReferences(white, dark);
  } catch (error) {
    throw new UsageError(`--white and --dark: ${messageOf(error)}`);
  }
}

/** What a producer's settings ask for. Give it to `openRun`, and its attachments to `storeAttachments`. */
export async function planRun(settings: Settings<typeof recipeSettings> & { run?: string }): Promise<Plan> {
  const attachments = await readAttachments(settings);
  await requireUsable(attachments);
  // Parsing keeps only what belongs to the recipe.
  const recipe = recipeSchema.parse({
    methodRevision,
    parameters: settings,
    outputs: [...new Set(settings.outputs)].sort(),
    bands: settings.bands,
    crop: settings.crop,
    ignoreReferences: settings.ignoreReferences || undefined,
    attachments: Object.fromEntries(attachments),
  });
  const attached = [...attachments.values()].flat().map((file) => file.address);
  return { name: settings.run ?? defaultRunName(recipe), recipe, attachments, attached };
}
