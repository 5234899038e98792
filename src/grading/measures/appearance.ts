// The object as a whole: its colours and roughness, and how they are spread, against those of sound goods.
import * as z from 'zod/mini';
import { fitGaussian, type Gaussian, gaussianSchema, surpriseUnder } from '../statistics/gaussian.ts';
import { blocksOf } from '../structure/blocks.ts';
import { describe } from '../structure/description.ts';
import type { Surface } from '../verdict/surface.ts';
import type { Measure } from './measure.ts';
import { haveOutlines } from './outline.ts';

/** Half a level of 8 bits, at full brightness. */
export const leastSpread = 0.002;

export function sampleAppearance(surface: Surface) {
  const blocks = blocksOf(surface);
  const whole = describe(blocks, false);
  const { onBelt } = surface.scene.objects;
  return { whole, outlined: onBelt ? whole : describe(blocks, true), outline: blocks.outline, onBelt };
}
export type Appearance = ReturnType<typeof sampleAppearance>;

export const describeSurface = (surface: Surface, inOutline: boolean) =>
  describe(blocksOf(surface), inOutline && !surface.scene.objects.onBelt);

export const appearance: Measure<{ inOutline: boolean; gaussian: Gaussian }, Appearance> = {
  revision: 1,
  figures: { appearance: { cause: 'as a whole it looks unlike sound goods', extent: 'whole', weight: 0.6 } },
  schema: () => z.strictObject({ inOutline: z.boolean(), gaussian: gaussianSchema }),
  sample: sampleAppearance,
  fit(objects) {
    const inOutline = haveOutlines(objects);
    return {
      inOutline,
      gaussian: fitGaussian(
        objects.map((object) => (inOutline ? object.outlined : object.whole)),
        leastSpread,
      ),
    };
  },
  read: (surface, { inOutline, gaussian }) =>
    surface.isPiece ? {} : { appearance: { value: surpriseUnder(describeSurface(surface, inOutline), gaussian) } },
};
