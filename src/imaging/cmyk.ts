import type { Raster } from '../segmentation/types.ts';
import { allocate, typeOf } from './samples.ts';

/** CMYK as RGB, with no profile, as GDAL does it. `top` is the value of full ink. */
export function cmykToRgb(image: Raster, top: number): Raster {
  const inks = image.data as Uint16Array;
  const data = allocate(typeOf(inks), (inks.length / 4) * 3);
  for (let from = 0, to = 0; from < inks.length; from += 4) {
    const light = top - (inks[from + 3] as number);
    for (let ink = from; ink < from + 3; ink++) data[to++] = ((top - (inks[ink] as number)) * light) / top;
  }
  return { ...image, bands: 3, data };
}
