// What teaching learns about a line's pictures: their colours, the belt and the camera.
import * as z from 'zod/mini';
import { beltSchema } from '../belt/model.ts';
import { cameraSchema } from '../camera/model.ts';
import { hasFeatures, number } from '../statistics/schemas.ts';

const colourSchema = z.strictObject({
  /** The sample values that count as 0 and 1, whatever a frame holds. */
  black: z.number(),
  white: z.number(),
  /** Orthonormal, and the flat one first. `explained` is the share of a spectrum's square along it that is no news. */
  directions: z.array(z.strictObject({ spectrum: z.array(number()), explained: z.number().check(z.gte(0), z.lte(1)) })),
});

const fieldsSchema = z.strictObject({
  colour: colourSchema,
  /** Absent where the goods fill the frame. */
  belt: z.optional(beltSchema),
  /** Absent in models of 0.2.0. */
  camera: z.optional(cameraSchema),
  /** In cells: the median whole object of the sound examples. Absent without a belt, and in models of 0.2.0. */
  usualArea: z.optional(number().check(z.positive())),
  /** In pixels: the diagonal of the box around a large one. */
  longest: z.optional(number().check(z.positive())),
});

export type { Belt } from '../belt/model.ts';
export type SceneModel = z.infer<typeof fieldsSchema>;
export type Colour = z.infer<typeof colourSchema>;

export const bandsOf = ({ colour }: SceneModel): number => colour.directions[0]?.spectrum.length ?? 0;
export const channelCount = (bands: number) => Math.min(bands, 4);

export function sceneFitsTogether(model: SceneModel): boolean {
  const { colour, belt } = model;
  const bands = bandsOf(model);
  return (
    bands > 0 &&
    colour.white > colour.black &&
    colour.directions.length === Math.min(bands, 8) &&
    colour.directions.every(({ spectrum }) => spectrum.length === bands) &&
    (!belt || hasFeatures([...belt.belt, ...belt.goods], channelCount(bands) + 1))
  );
}

export const sceneModelSchema = fieldsSchema.check(z.refine(sceneFitsTogether, 'its parts do not fit each other'));
