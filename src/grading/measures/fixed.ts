import * as z from 'zod/mini';
import type { Measure } from './measure.ts';

/** The rest of a measure that has nothing to learn. */
export const fixed: Pick<Measure<null, null>, 'schema' | 'sample' | 'fit'> = {
  schema: () => z.null(),
  sample: () => null,
  fit: () => null,
};
