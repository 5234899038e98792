// The outline's own figures: its size, its holes and its shape.
import * as z from 'zod/mini';
import { fitGaussian, gaussianSchema, surpriseUnder } from '../statistics/gaussian.ts';
import { blocksOf } from '../structure/blocks.ts';
import type { Outline } from '../structure/outline.ts';
import type { Measure } from './measure.ts';

/** An outline is known to about a cell, which is this share of a usual radius. */
const leastSpread = 0.02;

const fitSchema = z.strictObject({ size: gaussianSchema, holes: gaussianSchema, shape: z.optional(gaussianSchema) });

/** A belt gives true outlines. Without one, nearly every example must show one thing against its backdrop. */
export const haveOutlines = (objects: { outline?: Outline; onBelt: boolean }[]) =>
  objects.filter(({ outline }) => outline?.isAlone).length > (objects[0]?.onBelt ? 0.1 : 0.8) * objects.length;

export const outline: Measure<z.infer<typeof fitSchema>, { outline?: Outline; onBelt: boolean }> = {
  revision: 1,
  figures: {
    size: { cause: 'its size is unlike that of sound goods', extent: 'outline', weight: 0.5 },
    holes: { cause: 'its holes are unlike those of sound goods', extent: 'outline', weight: 0.5 },
    shape: { cause: 'its outline is unlike that of sound goods', extent: 'outline', weight: 1.1 },
  },
  schema: () => fitSchema,
  sample: (surface) => ({ outline: blocksOf(surface).outline, onBelt: surface.scene.objects.onBelt }),
  fit(objects) {
    const outlines = objects.flatMap((object) => object.outline ?? []);
    const shapes = outlines.flatMap(({ shape }) => (shape ? [shape] : []));
    if (!haveOutlines(objects)) return undefined;
    return {
      size: fitGaussian(
        outlines.map(({ area }) => [Math.log(area)]),
        leastSpread,
      ),
      holes: fitGaussian(
        outlines.map(({ holeShare }) => [holeShare]),
        leastSpread,
      ),
      shape: shapes.length > 0 ? fitGaussian(shapes, leastSpread) : undefined,
    };
  },
  read(surface, { size, holes, shape }) {
    const seen = blocksOf(surface).outline;
    if (!seen) return {};
    return {
      size: { value: surpriseUnder([Math.log(seen.area)], size) },
      holes: { value: surpriseUnder([seen.holeShare], holes) },
      shape: shape && seen.shape && { value: surpriseUnder(seen.shape, shape) },
    };
  },
};
