// How much likelier a patch is under the defects of the faulty examples than under sound goods.
import * as z from 'zod/mini';
import { fitMixture, shifted } from '../statistics/mixture.ts';
import type { Sample } from '../statistics/samples.ts';
import type { Mixture } from '../statistics/schemas.ts';
import { cellMixtureSchema, sampleSurface, splitByLikelihood } from './colour.ts';
import { type Measure, peakOf } from './measure.ts';

const components = 4;
/** In nats. It keeps the figure over 0 on most sound objects, so that its spread there can be measured. */
const headStart = 3;
/** Without a mark, the defect is taken to be this least likely share of a faulty object. */
const unmarkedShare = 0.05;

export const knownDefects: Measure<{ sound: Mixture; faults: Mixture }, { cells: Sample[]; isMarked: boolean }> = {
  revision: 1,
  figures: { known: { cause: 'a patch is like the defects of the faulty examples', extent: 'part', weight: 0.7 } },
  needsFaulty: true,
  schema: (channels) => z.strictObject({ sound: cellMixtureSchema(channels), faults: cellMixtureSchema(channels) }),
  sample: (surface, count, unmarked) => ({
    cells: sampleSurface(surface, 5 * count, unmarked),
    isMarked: unmarked !== undefined,
  }),
  fit(soundObjects, faulty) {
    const sound = fitMixture(
      soundObjects.flatMap(({ cells }) => cells),
      2 * components,
    );
    const defects = faulty.flatMap(({ cells, isMarked }) =>
      isMarked ? cells : splitByLikelihood(cells, sound, unmarkedShare).unlikely,
    );
    return defects.length > 0 ? { sound, faults: shifted(fitMixture(defects, components), -headStart) } : undefined;
  },
  read(surface, { sound, faults }) {
    const { planes, features } = surface;
    return {
      known: peakOf(surface, () => {
        const asSound = planes.surprise(features, sound);
        return planes.smooth(planes.combine('subtract', asSound, planes.surprise(features, faults, asSound)), [1, 2]);
      }),
    };
  },
};
