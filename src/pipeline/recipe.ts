// Everything that decides a run's results. A setting that is added here is a flag, and is kept with the run.
import * as z from 'zod/mini';
import {
  bandsForm,
  bayerPatterns,
  cropForm,
  formatRange,
  largestBin,
  parseBands,
  parseCrop,
} from '../imaging/calibration/selection.ts';
import { methodRevision, parametersSchema } from '../segmentation/parameters.ts';

/** Text that `parse` understands. A stored recipe holds the parsed value, which passes as it is. */
function parsedBy<Value>(parse: (written: string) => Value | undefined, form: string, stored: z.ZodMiniType<Value>) {
  return z.optional(
    z.transform((given: unknown, context) => {
      const value = typeof given === 'object' ? stored.safeParse(given).data : parse(String(given as string));
      if (value === undefined) context.issues.push({ code: 'custom', input: given, message: form });
      return value as Value;
    }),
  );
}

const parseBayer = (written: string) => bayerPatterns.find((pattern) => pattern === written.toUpperCase());

const box = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });

/** What is taken from each image. */
export const selectionSettings = {
  bayer: parsedBy(parseBayer, `expected one of ${bayerPatterns.join(', ')}`, z.enum(bayerPatterns)).check(
    z.meta({
      description: "demosaic a colour camera's raw frames: RGGB, BGGR, GRBG or GBRG",
      placeholder: 'pattern',
    }),
  ),
  // One spelling, so that the same bands are the same recipe.
  bands: parsedBy((written) => parseBands(written)?.map(formatRange).join(), bandsForm, z.string()).check(
    z.meta({
      description: 'only these bands, by number from 1 or by wavelength: 1-20,35 or 450-700nm',
      placeholder: 'list',
    }),
  ),
  crop: parsedBy(parseCrop, cropForm, box).check(
    z.meta({ description: 'only this box, in pixels from the top left', placeholder: 'x,y,width,height' }),
  ),
  bin: z
    .optional(z.int().check(z.gte(1), z.lte(largestBin)))
    .check(
      z.meta({ description: 'average N × N pixels into one as the frame is read, after any crop', placeholder: 'n' }),
    ),
  ignoreReferences: z
    .optional(z.boolean())
    .check(z.describe('leave the white and dark references beside a capture unused')),
};

const { discardBelow: _discardBelow, sensitivity: _sensitivity, ...labelSettings } = parametersSchema.shape;

/** All that changes a frame's pixels or labels. A model keeps the values that it was taught with. */
export const taughtSettings = { ...labelSettings, ...selectionSettings };
export type TaughtSettings = z.output<z.ZodMiniObject<typeof taughtSettings>>;

function parseShare(written: string): number | undefined {
  const share = written.endsWith('%') ? Number(written.slice(0, -1)) / 100 : Number(written);
  return share >= 0.001 && share <= 0.5 ? share : undefined;
}

export const falseRejectsSetting = z
  ._default(parsedBy(parseShare, 'expected a share from 0.1% to 50%, such as 5% or 0.05', z.number()), 0.05)
  .check(
    z.meta({
      description: 'the share of sound objects that the model may reject, such as 2% or 0.02',
      placeholder: 'share',
    }),
  );

const positive = () => z.optional(z.number().check(z.positive()));

const choiceSettings = {
  outputs: z
    ._default(z.array(z.enum(['edges', 'colours', 'means', 'curve', 'tree', 'polygons'])), [])
    .check(z.describe('further files for each frame, with commas between')),
  ...selectionSettings,
  scoreLimit: positive().check(z.describe('with a model: reject an object whose score is over this (default: 1)')),
  minObjectArea: positive().check(
    z.meta({
      description: 'with a model: the smallest thing on the belt that is an object (default: 0.5% of the usual one)',
      placeholder: 'pixels',
    }),
  ),
  mmPerPixel: positive().check(
    z.describe("with a model: the size of one of the input's pixels, for sizes in millimetres"),
  ),
  track: z
    .optional(z.boolean())
    .check(z.describe('with a model: the frames are successive views of one belt; judge and count each item once')),
  strips: z
    .optional(z.enum(['right', 'down']))
    .check(z.describe('the files are adjoining strips of one belt, and each next one joins here; implies --track')),
};

const file = (description: string) =>
  z.optional(z.string().check(z.minLength(1, 'expected a file'))).check(z.meta({ description, placeholder: 'file' }));

/** Images that prepare a frame. */
export const referenceSettings = {
  mask: file('segment only where this image is not black'),
  white: file('a white reference, which turns samples into reflectance'),
  dark: file('a dark reference, which is subtracted'),
};

/** Files that settings name. Their contents are part of the recipe, and workers read a copy of them in the store. */
const attachmentSettings = {
  ...referenceSettings,
  model: file('judge each frame by this model, which "segline teach" wrote'),
  grades: file('with a model: a JSON list of grades, best first'),
};
export type AttachmentRole = keyof typeof attachmentSettings;
export const attachmentRoles = Object.keys(attachmentSettings) as AttachmentRole[];

export const recipeSettings = { ...parametersSchema.shape, ...choiceSettings, ...attachmentSettings };
export type RecipeSettings = z.output<z.ZodMiniObject<typeof recipeSettings>>;

const attachedFileSchema = z.object({ name: z.string(), sha256: z.string().check(z.regex(/^[0-9a-f]{64}$/)) });
export type AttachedFile = z.output<typeof attachedFileSchema>;

export const recipeSchema = z.object({
  /** The revision that the run began with. */
  methodRevision: z.int(),
  parameters: parametersSchema,
  ...choiceSettings,
  attachments: z.partialRecord(z.enum(attachmentRoles), z.array(attachedFileSchema)),
});
export type Recipe = z.output<typeof recipeSchema>;

/** Keeps only the settings that belong to a recipe, in a form that is the same however they were written. */
export function recipeOf(settings: Partial<RecipeSettings>, attachments: Recipe['attachments'] = {}): Recipe {
  const isIdle = (name: string, value: unknown) =>
    value === false || (value === 1 && ['bin', 'scoreLimit'].includes(name));
  const given = Object.fromEntries(Object.entries(settings).filter(([name, value]) => !isIdle(name, value)));
  const outputs = [...new Set(settings.outputs)].sort();
  const track = settings.track || settings.strips ? { track: true } : {};
  return recipeSchema.parse({ ...given, ...track, methodRevision, parameters: settings, outputs, attachments });
}

/** The recipe as one flat table. An attached file counts by its contents, never by its name. */
export function ingredientsOf({ parameters, attachments, ...rest }: Recipe): Record<string, unknown> {
  const contents = Object.entries(attachments).map(([role, files]) => [role, files.map((file) => file.sha256)]);
  return { ...rest, ...parameters, ...Object.fromEntries(contents) };
}

/**
 * One phrase for each setting that differs, such as `sigma is 10, not 12`. The methods' revision is no setting:
 * a run goes on after an upgrade, and each result tells which revision made it.
 */
export function differences(recorded: Recipe, asked: Recipe): string[] {
  const [before, now] = [ingredientsOf(recorded), ingredientsOf(asked)];
  const show = (value: unknown) => JSON.stringify(value)?.replace(/([0-9a-f]{8})[0-9a-f]{56}/g, '$1…') ?? 'unset';
  return Object.keys({ ...before, ...now })
    .filter((name) => name !== 'methodRevision' && JSON.stringify(before[name]) !== JSON.stringify(now[name]))
    .map((name) => `${name} is ${show(before[name])}, not ${show(now[name])}`);
}
