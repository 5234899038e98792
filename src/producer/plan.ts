// From a producer's settings to its run's name and recipe, with the files that the recipe attaches.
import { createHash } from 'node:crypto';
import type { Attached } from '../pipeline/attachments.ts';
import {
  type AttachedFile,
  type AttachmentRole,
  attachmentRoles,
  ingredientsOf,
  type Recipe,
  type RecipeSettings,
  recipeOf,
} from '../pipeline/recipe.ts';
import { conflictsIn } from '../segmentation/parameters.ts';
import { messageOf, UsageError } from '../shared/contracts/errors.ts';
import { attachmentKey, hashOf, type InputFile } from '../shared/contracts/frame.ts';
import { nameOf, toAddress } from '../shared/storage/address.ts';
import { frameAt } from '../shared/storage/captures.ts';
import { inputSet } from '../shared/storage/file-sets.ts';
import { sourceOf } from '../shared/storage/sources/open.ts';
import type { Store } from '../shared/storage/stores/store.ts';

type Attachments = Partial<Record<AttachmentRole, (AttachedFile & InputFile & { bytes: Buffer })[]>>;

export interface Plan {
  /** The run's name. */
  name: string;
  recipe: Recipe;
  attachments: Attachments;
  /** The addresses of their files. */
  attached: string[];
}

async function readAttachment(role: AttachmentRole, address: string) {
  const source = await sourceOf(address);
  if ((await source.kindOf(address)) !== 'file') throw new UsageError(`--${role} is ${address}, which is no file.`);
  const read = (await frameAt(address, true)).files.map(async (file) => {
    const bytes = await source.read(file);
    return { ...file, name: nameOf(file.address), sha256: createHash('sha256').update(bytes).digest('hex'), bytes };
  });
  return Promise.all(read);
}

/** The attached files without their bytes, as a pool process can read them. */
export const inputsOf = (files: InputFile[]) => files.map(({ address, version }) => ({ address, version }));

/** A file that cannot be decoded, or references that do not fit each other, would fail every frame. */
async function requireUsable(attachments: Attachments): Promise<void> {
  const attached: Attached = {};
  for (const [role, files] of Object.entries(attachments)) {
    const { readAttached } = await import('../pipeline/attachments.ts');
    const read = await readAttached({ [role]: inputsOf(files) }, inputSet).catch((error: unknown) => {
      throw new UsageError(`--${role}: ${messageOf(error)}`);
    });
    Object.assign(attached, read);
  }
  if (!attached.white || !attached.dark) return;
  const { checkReferences } = await import('../imaging/calibration/calibrate.ts');
  try {
    checkReferences(attached.white, attached.dark);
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
  const attachments: Attachments = {};
  for (const role of attachmentRoles) {
    const path = settings[role];
    if (path !== undefined) attachments[role] = await readAttachment(role, toAddress(path));
  }
  await requireUsable(attachments);
  const recipe = recipeOf(settings, attachments);
  const attached = Object.values(attachments).flatMap((files) => files.map((file) => file.address));
  return { name: settings.run ?? defaultRunName(recipe), recipe, attachments, attached };
}

export async function storeAttachments(store: Store, { name, attachments }: Plan): Promise<void> {
  for (const file of Object.values(attachments).flat()) await store.put(attachmentKey(name, file), file.bytes);
}
