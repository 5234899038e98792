import * as z from 'zod/mini';
import { recipeSchema } from '../../pipeline/recipe.ts';
import { frameSchema, hashOf } from './frame.ts';

/** Part of the queue's name, so that workers never meet a job of another format. */
export const jobVersion = 2;

/** All that a worker needs for one frame. It carries addresses, never pixels. */
export const jobSchema = z.object({
  store: z.string(),
  run: z.string(),
  recipe: recipeSchema,
  frame: frameSchema,
  /** Live frames go before archive frames. */
  kind: z.enum(['live', 'archive']),
  line: z.string(),
  /** In milliseconds since 1970. A frame that has not begun by then is `expired`. */
  deadline: z.optional(z.number()),
  /** With `rejects`, most other frames keep no file. */
  keep: z.optional(z.enum(['all', 'rejects'])),
  /** What a client waits for, which is told before the rest of the work is done. */
  awaited: z.optional(z.enum(['verdict', 'message'])),
  /** A worker could not see its run, and its producer has sent it again. */
  wasHandedBack: z.optional(z.boolean()),
});
export type Job = z.output<typeof jobSchema>;

/** The same for one frame of one run, whoever submits it. BullMQ forbids an id that looks like a number. */
export const jobIdOf = ({ store, run, frame }: Job) => `frame-${hashOf([store, run], 12)}-${frame.id}`;
