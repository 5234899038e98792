// What teaching learns about a line, as plain JSON.
import * as z from 'zod/mini';
import { bandsOf, channelCount, sceneFitsTogether, sceneModelSchema } from '../scene/model.ts';
import { hasFeatures, mixtureSchema, number, positive } from '../statistics/schemas.ts';

export const figureNames = ['surface', 'patch', 'pit', 'line', 'grain', 'step', 'known'] as const;
export type FigureName = (typeof figureNames)[number];

const soundSchema = z.strictObject({
  /** Most of the surface of sound goods. */
  common: mixtureSchema,
  /** What they show in small parts only, such as a stalk. */
  rare: mixtureSchema,
  /** What was added to the surprise of those two, and of the faults. */
  shift: number(),

  /** By channel: the median contrast of a cell with its surround. */
  contrasts: z.array(positive()),
  /** In cells: the median object without its rim, or 0 where the goods fill the frame. */
  usualArea: number().check(z.gte(0)),
});

/** A figure's median on sound objects, and its value at a score of 1. */
const limitSchema = z
  .strictObject({ usual: positive(), limit: positive() })
  .check(z.refine(({ usual, limit }) => limit > usual, 'a limit must be over its usual value'));

const fieldsSchema = z.strictObject({
  ...sceneModelSchema.shape,
  sound: soundSchema,
  /** The defects that faulty examples showed. */
  faults: z.optional(mixtureSchema),

  /** A figure is absent where most sound objects are too small to have it. */
  limits: z.partialRecord(z.enum(figureNames), limitSchema),
});

export type VerdictModel = z.infer<typeof fieldsSchema>;
export type Sound = z.infer<typeof soundSchema>;
export type Limits = VerdictModel['limits'];
export type Limit = z.infer<typeof limitSchema>;

function fitsTogether(model: VerdictModel): boolean {
  const { sound, faults = [], limits } = model;
  const channels = channelCount(bandsOf(model));
  return (
    sceneFitsTogether(model) &&
    hasFeatures([...sound.common, ...sound.rare, ...faults], 3 * channels) &&
    sound.contrasts.length === channels &&
    limits.surface !== undefined
  );
}

export const verdictModelSchema = fieldsSchema.check(z.refine(fitsTogether, 'its parts do not fit each other'));
