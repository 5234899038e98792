// GDAL and tifffile tag the last of four bands as alpha unless told otherwise, though it is often near infrared.
import type { Raster } from '../../segmentation/types.ts';
import { isFloat } from '../samples.ts';
import type { Page } from './page.ts';

/** A soft edge may take most of a shape, but a camera's band is seldom saturated this much. */
const leastOpaqueShare = 0.1;

export const fourthBandNote =
  'Band 4 is tagged as alpha, but holds readings and not transparency, so it was kept as a band.';

/** Transparency has one value besides 0, or else has both clear pixels and many that are fully opaque. */
export function isTransparency({ data, bands }: Raster, { type, bits }: Page): boolean {
  let [visible, highest, atHighest] = [0, 0, 0];
  for (let at = bands - 1; at < data.length; at += bands) {
    const value = Number(data[at]);
    if (value === 0) continue;
    visible++;
    if (value > highest) [highest, atHighest] = [value, 0];
    if (value === highest) atHighest++;
  }
  if (atHighest === visible) return true;
  const opaque = [255, isFloat(type) ? 1 : 2 ** (type.startsWith('int') ? bits - 1 : bits) - 1];
  return visible < data.length / bands && opaque.includes(highest) && atHighest >= leastOpaqueShare * visible;
}
