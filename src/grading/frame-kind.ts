// What a frame must have in common with a model's examples to be judged by it.
import * as z from 'zod/mini';
import type { Raster } from '../segmentation/types.ts';

export const frameKindSchema = z.object({
  bands: z.int().check(z.gte(1)),
  depth: z.enum(['8-bit', '16-bit or wider', 'floating-point']),
  calibration: z.optional(z.enum(['white', 'dark'])),
  sourceBands: z.optional(z.array(z.int())),
  wavelengths: z.optional(z.array(z.number())),
});
export type FrameKind = z.output<typeof frameKindSchema>;

/** An image as it is segmented, with what is known of its bands and its calibration. */
export type PreparedImage = Raster & Pick<FrameKind, 'calibration' | 'sourceBands' | 'wavelengths'>;

export function kindOf({ bands, data, calibration, sourceBands, wavelengths }: PreparedImage): FrameKind {
  const isFloat = data instanceof Float32Array || data instanceof Float64Array;
  const depth = isFloat ? 'floating-point' : data.BYTES_PER_ELEMENT === 1 ? '8-bit' : '16-bit or wider';
  return { bands, depth, calibration, sourceBands, wavelengths };
}

/** Two cameras of one make differ by less. */
const wavelengthToleranceNm = 5;

const calibrations = {
  white: 'calibration by a white reference',
  dark: 'a dark reference alone',
  none: 'no calibration',
};

/** The first thing in which two kinds differ, as a phrase for each, such as `3 bands` and `1 band`. */
export function differenceOf(one: FrameKind, other: FrameKind): string[] | undefined {
  const both = (describe: (kind: FrameKind) => string) => [one, other].map(describe);
  if (one.bands !== other.bands) return both(({ bands }) => `${bands} band${bands === 1 ? '' : 's'}`);
  if (one.calibration !== other.calibration) return both(({ calibration }) => calibrations[calibration ?? 'none']);
  if (one.depth !== other.depth) return both(({ depth }) => `${depth} samples`);
  for (let band = 0; band < one.bands; band++) {
    const [first, second] = [one.wavelengths?.[band], other.wavelengths?.[band]];
    const numberOf = ({ sourceBands }: FrameKind) => sourceBands?.[band] ?? band + 1;
    if (first !== undefined && second !== undefined) {
      if (Math.abs(first - second) > wavelengthToleranceNm)
        return [first, second].map((nm) => `band ${band + 1} at ${nm} nm`);
    } else if (numberOf(one) !== numberOf(other))
      return both((kind) => `the file's band ${numberOf(kind)} as band ${band + 1}`);
  }
}
