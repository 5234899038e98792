// The object as a whole: its colours and roughness, and how they are spread, against those of sound goods.
import * as z from 'zod/mini';
import { fitGaussian, type Gaussian, gaussianSchema, surpriseUnder } from '../statistics/gaussian.ts';
import { type Blocks, blocksOf } from '../structure/blocks.ts';
import { describe } from '../structure/description.ts';
import type { Measure } from './measure.ts';
import { haveOutlines } from './outline.ts';

/** Half a level of 8 bits, at full brightness. */
const leastSpread = 0.002;

interface Sampled extends Blocks {
  onBelt: boolean;
}

const isSeenWhole = ({ isCut, outline }: Blocks) => !isCut && !outline?.contacts.length;

export const appearance: Measure<{ inOutline: boolean; gaussian: Gaussian }, Sampled> = {
  revision: 1,
  figures: { appearance: { cause: 'as a whole it looks unlike sound goods', extent: 'whole', weight: 0.6 } },
  schema: () => z.strictObject({ inOutline: z.boolean(), gaussian: gaussianSchema }),
  sample: (surface) => ({ ...blocksOf(surface), onBelt: surface.scene.objects.onBelt }),
  fit(objects) {
    const inOutline = !objects[0]?.onBelt && haveOutlines(objects);
    const rows = objects.filter(isSeenWhole).map((blocks) => describe(blocks, inOutline));
    return rows.length > 0 ? { inOutline, gaussian: fitGaussian(rows, leastSpread) } : undefined;
  },
  read(surface, { inOutline, gaussian }) {
    const blocks = blocksOf(surface);
    return isSeenWhole(blocks) ? { appearance: { value: surpriseUnder(describe(blocks, inOutline), gaussian) } } : {};
  },
};
