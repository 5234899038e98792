// What teaching learns about the belt and the goods on it. A model of 0.2.0 has none of the optional fields.
import * as z from 'zod/mini';
import { mixtureSchema, number, positive } from '../statistics/schemas.ts';

const look = () => z.array(number());
const count = () => z.int().check(z.gte(0), z.lte(2 ** 30));

/** A part of the machine that looks like no belt. */
const fixtureSchema = z.strictObject({
  /** Of the frames, in blocks. */
  width: count(),
  height: count(),
  /** The blocks at which it may show. */
  places: z.array(count()),
  look: look(),
  /** How far from that look it may be. */
  reach: positive(),
});

/** One item of the goods. Areas are in blocks. */
const singleSchema = z.strictObject({
  area: positive(),
  /** The least share of its convex hull that it fills. */
  solidity: number(),
  /** The least and the greatest ratio of length to width. */
  elongation: z.array(positive()).check(z.length(2)),
  /** Its core is where the gradient is under this. */
  seam: number(),
  /** The radius of the largest disc in that core. */
  thickness: number(),
});

export const beltSchema = z.strictObject({
  belt: mixtureSchema,
  goods: mixtureSchema,
  /** A block whose surprise as belt is over this is no belt, even if it is unlike the goods too. */
  foreign: number(),
  /** In cells. Anything smaller is a crumb. */
  leastArea: count(),

  /** A block is 2 to this power cells wide. */
  halvings: z.optional(z.int().check(z.gte(0), z.lte(8))),
  /** The belt's commonest look. Each frame's blocks are brought to it before the mixtures are asked. */
  look: z.optional(look()),
  goodsLook: z.optional(look()),
  /** How much of the goods' colour their shadows take on. */
  glowShare: z.optional(number()),
  /** Most of the belt has a surprise under this. */
  plain: z.optional(number()),
  /** A piece of fewer blocks, and with less surprise as belt, is like the specks that the empty belt showed. */
  specks: z.optional(z.strictObject({ area: number(), surprise: number() })),
  /** A gradient under this cannot part goods from the belt. */
  faintEdge: z.optional(number()),
  /** By thickness: the most that a part of the belt stands out. The last holds for all thicker ones. */
  standOuts: z.optional(
    z.strictObject({ darker: z.array(number()), brighter: z.array(number()), smoother: z.array(number()) }),
  ),
  fixtures: z.optional(z.array(fixtureSchema)),
  single: z.optional(singleSchema),
});

export type Belt = z.infer<typeof beltSchema>;
export type Fixture = z.infer<typeof fixtureSchema>;
export type Single = z.infer<typeof singleSchema>;
