// What teaching learns about a line, as plain JSON.
import * as z from 'zod/mini';

export const figureNames = ['surface', 'patch', 'pit', 'line', 'grain', 'step', 'known'] as const;
export type FigureName = (typeof figureNames)[number];

/** The kernels work in 32 bits, and square these. */
const number = () => z.number().check(z.gte(-1e15), z.lte(1e15));
const positive = () => number().check(z.positive());

/**
 * A mixture of Gaussians. A component's surprise at features x is c + |Wx + b|², with W lower triangular.
 * It is stored as c, and then for each row its b and its weights.
 */
const mixtureSchema = z.array(z.array(number())).check(z.minLength(1), z.maxLength(64));

const colourSchema = z.strictObject({
  /** The sample values that count as 0 and 1, whatever a frame holds. */
  black: z.number(),
  white: z.number(),
  /** Orthonormal, and the flat one first. `explained` is the share of a spectrum's square along it that is no news. */
  directions: z.array(z.strictObject({ spectrum: z.array(number()), explained: z.number().check(z.gte(0), z.lte(1)) })),
});

const beltSchema = z.strictObject({
  belt: mixtureSchema,
  goods: mixtureSchema,
  /** A cell whose surprise as belt is over this is no belt, even if it is unlike the goods too. */
  foreign: number(),
  /** In cells. Anything smaller is a crumb. */
  leastArea: z.int().check(z.gte(1), z.lte(2 ** 30)),
});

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
  colour: colourSchema,
  /** Absent where the goods fill the frame. */
  belt: z.optional(beltSchema),
  sound: soundSchema,
  /** The defects that faulty examples showed. */
  faults: z.optional(mixtureSchema),

  /** A figure is absent where most sound objects are too small to have it. */
  limits: z.partialRecord(z.enum(figureNames), limitSchema),
});

export type VerdictModel = z.infer<typeof fieldsSchema>;
export type Mixture = z.infer<typeof mixtureSchema>;
export type Colour = z.infer<typeof colourSchema>;
export type Belt = z.infer<typeof beltSchema>;
export type Sound = z.infer<typeof soundSchema>;
export type Limits = VerdictModel['limits'];
export type Limit = z.infer<typeof limitSchema>;

export const bandsOf = ({ colour }: VerdictModel): number => colour.directions[0]?.spectrum.length ?? 0;

function fitsTogether(model: VerdictModel): boolean {
  const { colour, belt, sound, faults = [], limits } = model;
  const bands = bandsOf(model);
  const channels = Math.min(bands, 4);
  const hasFeatures = (mixture: Mixture, count: number) =>
    mixture.every(({ length }) => length === 1 + (count * (count + 3)) / 2);
  return (
    bands > 0 &&
    colour.white > colour.black &&
    colour.directions.length === Math.min(bands, 8) &&
    colour.directions.every(({ spectrum }) => spectrum.length === bands) &&
    (!belt || hasFeatures([...belt.belt, ...belt.goods], channels + 1)) &&
    hasFeatures([...sound.common, ...sound.rare, ...faults], 3 * channels) &&
    sound.contrasts.length === channels &&
    limits.surface !== undefined
  );
}

export const verdictModelSchema = fieldsSchema.check(z.refine(fitsTogether, 'its parts do not fit each other'));
