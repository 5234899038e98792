// What teaching learns, as plain JSON.
import * as z from 'zod/mini';
import { classModelSchema } from './classes/model.ts';
import { frameKindSchema } from './frame-kind.ts';
import { verdictModelSchema } from './verdict/model.ts';

const scoresSchema = z.array(z.object({ name: z.string(), score: z.number() }));

export const learntSchema = z.object({
  frames: frameKindSchema,
  /** From sound examples. */
  verdict: z.optional(verdictModelSchema),
  /** From marks. */
  classes: z.optional(classModelSchema),
  examples: z.object({
    /** By kind, such as `sound`. */
    counts: z.record(z.string(), z.int()),
    soundObjects: z.int(),
    /** The share of sound objects that a score of 1 was set to reject. */
    falseRejects: z.number(),
    /** Examples that look like mistakes. */
    unlike: z.array(z.object({ name: z.string(), reason: z.string() })),
    /** Each example's score by a fit that left it out. */
    heldOut: z.optional(z.object({ sound: scoresSchema, faulty: scoresSchema })),
    /** Of each example's samples, so that `evaluate` can tell which of its pictures were taught. */
    fingerprints: z.array(z.string()),
  }),
});
export type Learnt = z.output<typeof learntSchema>;
