// Everything that decides a run's results.
import * as z from 'zod/mini';
import { bandsForm, cropForm, formatRange, parseBands, parseCrop } from '../imaging/calibration/selection.ts';
import { parametersSchema } from '../segmentation/parameters.ts';
import { hashOf } from './frame.ts';
import { setting, text, toggle } from './settings.ts';

const extraOutputs = ['edges', 'colours', 'means', 'curve', 'tree'] as const;

/** Images that settings name. Their contents are part of the recipe, and workers read a copy of them in the store. */
const attachmentSettings = {
  mask: setting('segment only where this image is not black', z.optional(text()), { placeholder: 'file' }),
  white: setting('a white reference, which turns samples into reflectance', z.optional(text()), {
    placeholder: 'file',
  }),
  dark: setting('a dark reference, which is subtracted', z.optional(text()), { placeholder: 'file' }),
};
export type AttachmentRole = keyof typeof attachmentSettings;
export const attachmentRoles = Object.keys(attachmentSettings) as AttachmentRole[];

const parsedBy = <Value>(parse: (written: string) => Value | undefined, form: string) =>
  z.optional(
    z.pipe(
      z.coerce.string().check(z.refine((written) => parse(written) !== undefined, form)),
      z.transform((written) => parse(written) as Value),
    ),
  );

/** What is taken from each image. */
export const selectionSettings = {
  bands: setting(
    'only these bands, by number from 1 or by wavelength: 1-20,35 or 450-700nm',
    // One spelling, so that the same bands are the same recipe.
    parsedBy((written) => parseBands(written)?.map(formatRange).join(), bandsForm),
    { placeholder: 'list' },
  ),
  crop: setting('only this box, in pixels from the top left', parsedBy(parseCrop, cropForm), {
    placeholder: 'x,y,width,height',
  }),
  ignoreReferences: toggle('leave the white and dark references beside a capture unused'),
};

export const recipeSettings = {
  ...parametersSchema.shape,
  outputs: setting('further files for each frame, with commas between', z._default(z.array(z.enum(extraOutputs)), [])),
  ...selectionSettings,
  ...attachmentSettings,
};

const attachedFileSchema = z.object({ name: z.string(), sha256: z.string().check(z.regex(/^[0-9a-f]{64}$/)) });
export type AttachedFile = z.output<typeof attachedFileSchema>;

export const recipeSchema = z.object({
  methodRevision: z.int(),
  parameters: parametersSchema,
  outputs: z.array(z.enum(extraOutputs)),
  bands: z.optional(z.string()),
  crop: z.optional(z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() })),
  ignoreReferences: z.optional(z.boolean()),
  attachments: z.partialRecord(z.enum(attachmentRoles), z.array(attachedFileSchema)),
});
export type Recipe = z.output<typeof recipeSchema>;

export const attachmentKey = (run: string, { sha256 }: AttachedFile) => `${run}/attachments/${sha256}`;

/** The recipe as one flat table. An attached file counts by its contents, never by its name. */
function ingredientsOf({ parameters, attachments, ...rest }: Recipe): Record<string, unknown> {
  const contents = Object.entries(attachments).map(([role, files]) => [role, files.map((file) => file.sha256)]);
  return { ...rest, ...parameters, ...Object.fromEntries(contents) };
}

export function defaultRunName(recipe: Recipe): string {
  const given = Object.entries(ingredientsOf(recipe)).filter(([, value]) => value !== undefined);
  return `${recipe.parameters.method}-${hashOf(
    given.toSorted(([a], [b]) => (a < b ? -1 : 1)),
    8,
  )}`;
}

/** One phrase for each thing that differs, such as `sigma is 10, not 12`. */
export function differences(recorded: Recipe, asked: Recipe): string[] {
  const [before, now] = [ingredientsOf(recorded), ingredientsOf(asked)];
  const show = (value: unknown) => JSON.stringify(value)?.replace(/([0-9a-f]{8})[0-9a-f]{56}/g, '$1…') ?? 'unset';
  return Object.keys({ ...before, ...now })
    .filter((name) => JSON.stringify(before[name]) !== JSON.stringify(now[name]))
    .map((name) => `${name} is ${show(before[name])}, not ${show(now[name])}`);
}

export const runFileKey = (run: string) => `${run}/run.json`;
