// A look is the tone and the colours of a cell, or the mean of several.
import { type Cells, lookWeights } from '../scene/cells.ts';
import { median, rounded, scattered } from '../statistics/summaries.ts';

/** One value for each channel. */
export type Look = number[];

const sampleCount = 500;
/** Looks that lie further apart than this, in the weighted channels, are of different things. */
export const alike = 0.25;

export const distanceOf = (a: Look, b: Look) =>
  Math.sqrt(
    a.reduce(
      (sum, value, channel) => sum + ((value - (b[channel] as number)) * (lookWeights[channel] as number)) ** 2,
      0,
    ),
  );

export const lookAt = ({ channels }: Cells, at: number): Look => channels.map((channel) => channel[at] as number);

export function meanLook({ channels }: Cells, places: Uint32Array | number[]): Look {
  return channels.map((channel) => {
    let sum = 0;
    for (const at of places) sum += channel[at] as number;
    return sum / places.length;
  });
}

/** Leaves the tone out. */
export const colourDistanceOf = (a: Look, b: Look) => distanceOf([0, ...a.slice(1)], [0, ...b.slice(1)]);

/** Of the first `count` values of each. */
export const medianLook = (looks: Look[], count = looks[0]?.length ?? 0): Look =>
  Array.from({ length: count }, (_, channel) => rounded(median(looks.map((look) => look[channel] as number))));

/** Some valid places for which `isChosen` holds, and always the same ones. */
export function samplePlaces(
  { valid }: Cells,
  isChosen: (at: number) => boolean = () => true,
  count = sampleCount,
): number[] {
  const places: number[] = [];
  for (let index = 0; index < Math.min(valid.length, 20 * count) && places.length < count; index++) {
    const at = Math.floor(scattered(index) * valid.length);
    if (valid[at] && isChosen(at)) places.push(at);
  }
  return places;
}

/**
 * The mode of the places' looks that mean shift reaches from `start`. Goods of another look have no say, however many there are.
 * It is lenient with the tone, in which a belt varies most.
 */
export function commonestLook({ channels }: Cells, places: number[], start: Look): Look {
  const columns = channels.map((channel) => Float32Array.from(places, (at) => channel[at] as number));
  const weights = new Float64Array(places.length);
  let look = start;
  for (let round = 0, moved = Infinity; round < 12 && moved > alike / 100 && places.length > 0; round++) {
    weights.fill(1);
    for (const [channel, column] of columns.entries()) {
      const [centre, scale] = [look[channel] as number, (lookWeights[channel] as number) ** 1.5 / (2 * alike)];
      for (let at = 0; at < column.length; at++)
        (weights[at] as number) += (((column[at] as number) - centre) * scale) ** 2;
    }
    let total = 0;
    for (let at = 0; at < weights.length; at++) {
      const square = (weights[at] as number) * (weights[at] as number);
      total += weights[at] = 1 / (square * square);
    }
    const next = columns.map((column) => {
      let sum = 0;
      for (let at = 0; at < column.length; at++) sum += (weights[at] as number) * (column[at] as number);
      return sum / total;
    });
    [moved, look] = [distanceOf(look, next), next];
  }
  return look;
}

/** The commonest look of a frame about which nothing is known. */
export function usualLook(cells: Cells): Look {
  const places = samplePlaces(cells);
  return commonestLook(
    cells,
    places,
    medianLook(
      places.map((at) => lookAt(cells, at)),
      cells.channels.length,
    ),
  );
}
