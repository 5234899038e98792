import type { Raster, Samples } from '../segmentation/types.ts';
import { allocate, typeOf } from './samples.ts';

/** The samples of some of an image's bands. */
export function pickBands({ width, height, bands, data }: Raster, picked: number[]): Samples {
  const kept = picked.length;
  const result = allocate(typeOf(data), width * height * kept);
  if (picked.join() === '0,1,2') {
    // Every colour picture with alpha comes this way.
    for (let from = 0, to = 0; from < data.length; from += bands, to += 3) {
      result[to] = data[from] as number;
      result[to + 1] = data[from + 1] as number;
      result[to + 2] = data[from + 2] as number;
    }
    return result;
  }
  const offsets = Int32Array.from(picked);
  for (let from = 0, to = 0; from < data.length; from += bands, to += kept) {
    for (let band = 0; band < kept; band++) result[to + band] = data[from + (offsets[band] as number)] as number;
  }
  return result;
}

export const firstBands = (count: number) => Array.from({ length: count }, (_, band) => band);
