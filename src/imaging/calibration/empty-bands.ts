// A band with no reading at all would make every pixel invalid, so it is left out.
import type { Raster } from '../../segmentation/types.ts';
import { isFloat, typeOf } from '../samples.ts';
import type { Window } from './cut.ts';

/** Those of a window's bands that hold only nodata or NaN there. None where all do: that is a frame with no valid pixel. */
export function emptyBandsIn({ width, bands, data, nodata }: Raster, { box, bands: chosen }: Window): number[] {
  if (nodata === undefined && !isFloat(typeOf(data))) return [];
  const missing = data instanceof Float32Array && nodata !== undefined ? Math.fround(nodata) : nodata;
  const isEmptyInRow = (band: number, y: number) => {
    for (let x = 0, at = (y * width + box.x) * bands + band; x < box.width; x++, at += bands) {
      const value = Number(data[at]);
      if (value !== missing && Number.isFinite(value)) return false;
    }
    return true;
  };
  let empty = chosen;
  for (let y = box.y; y < box.y + box.height && empty.length > 0; y++)
    empty = empty.filter((band) => isEmptyInRow(band, y));
  return empty.length < chosen.length ? empty : [];
}
