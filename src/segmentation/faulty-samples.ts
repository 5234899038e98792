// Finds samples that are no readings of the scene: dead bands, glints and hot pixels.
import type { FrameView } from './scale.ts';

/** Wild samples that touch in fewer pixels than this are a glint or a fault of the sensor. More are a thing. */
const leastThing = 12;

export const bandsOf = ({ bands }: { bands: number }) => Array.from({ length: bands }, (_, band) => band);

/** The bands in which `holds` is true of every valid pixel's sample. */
function bandsWhere({ bands, data, valid }: FrameView, holds: (value: number, band: number) => boolean): number[] {
  let left = bandsOf({ bands });
  let at = 0;
  const holdsHere = (band: number) => holds(data[at + band] ?? 0, band);
  for (let pixel = 0; pixel < valid.length && left.length > 0; pixel++, at += bands) {
    if (valid[pixel] && !left.every(holdsHere)) left = left.filter(holdsHere);
  }
  return left;
}

/** The bands that hold no reading at all. */
export function emptyBands(frame: FrameView, nodata: number): number[] {
  const missing = frame.data instanceof Float32Array ? Math.fround(nodata) : nodata;
  return bandsWhere(frame, (value) => value === missing || !Number.isFinite(value));
}

/** The bands that hold one value throughout, with that value. In a flat frame no band counts as dead. */
export function constantBands(frame: FrameView): Map<number, number> {
  const firstPixel = frame.data.subarray(frame.valid.indexOf(1) * frame.bands);
  const constant = bandsWhere(frame, (value, band) => value === firstPixel[band]);
  return new Map(constant.length < frame.bands ? constant.map((band) => [band, firstPixel[band] ?? 0]) : []);
}

export function fillBand({ bands, data }: FrameView, band: number, value: number): void {
  for (let at = band; at < data.length; at += bands) data[at] = value;
}

/** Gives each small group of samples outside `least` to `most` the median of those around it. Gives how many samples that was. */
export function replaceWildSamples({ width, bands, data, valid }: FrameView, least: number, most: number): number {
  const isWild = (at: number) => (data[at] ?? 0) < least || (data[at] ?? 0) > most;

  function replaceGroup(first: number): number {
    const group = [first];
    const around: number[] = [];
    for (const at of group) {
      const pixel = Math.floor(at / bands);
      for (const step of [-width, width, pixel % width > 0 ? -1 : 0, (pixel + 1) % width > 0 ? 1 : 0]) {
        const next = at + step * bands;
        if (!valid[pixel + step] || group.includes(next)) continue;
        if (isWild(next)) group.push(next);
        else around.push(data[next] ?? 0);
      }
      if (group.length >= leastThing) return 0;
    }
    const median = around.sort((a, b) => a - b)[around.length >> 1];
    if (median === undefined) return 0;
    for (const at of group) data[at] = median;
    return group.length;
  }

  let replaced = 0;
  for (let at = 0; at < data.length; at++)
    if (isWild(at) && valid[Math.floor(at / bands)]) replaced += replaceGroup(at);
  return replaced;
}
