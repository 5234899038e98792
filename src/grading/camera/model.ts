// What teaching learns about the camera's pictures.
import * as z from 'zod/mini';
import { number, positive } from '../statistics/schemas.ts';
import { quantile, rounded } from '../statistics/summaries.ts';
import type { Look } from './looks.ts';

export const figureNames = [
  'size',
  'brightness',
  'colourBalance',
  'tint',
  'colourfulness',
  'sharpness',
  'noise',
  'colourNoise',
  'blockiness',
] as const;

/** All are above 0, so that they can be compared as ratios. */
export type Figures = Record<(typeof figureNames)[number], number>;

export const cameraSchema = z.strictObject({
  /** The commonest look of the belt, or else of the frame. */
  look: z.array(number()),
  /** Each figure's median in the examples, and its range without the odd one. */
  figures: z.record(z.enum(figureNames), z.strictObject({ low: positive(), usual: positive(), high: positive() })),
  /** The share of the pixels that a mask left out of every example. */
  maskedShare: number(),
});
export type Camera = z.infer<typeof cameraSchema>;

export function learnCamera(look: Look, examples: Figures[], maskedShare: number): Camera {
  const figures = figureNames.map((name) => {
    const [low, usual, high] = [0.02, 0.5, 0.98].map((share) =>
      rounded(
        quantile(
          examples.map((each) => each[name]),
          share,
        ),
      ),
    );
    return [name, { low, usual, high }];
  });
  return { look, figures: Object.fromEntries(figures) as Camera['figures'], maskedShare };
}
