// A look is the tone and the colours of a cell, or the mean of several.
import { inWorkspace } from '../planes/workspace.ts';
import { type Cells, lookWeights } from '../scene/cells.ts';
import { median, rounded, scattered } from '../statistics/summaries.ts';
import { copyIn } from '../workspace.ts';

/** One value for each channel. */
export type Look = number[];

const sampleCount = 400;
/** Looks that lie further apart than this, in the weighted channels, are of different things. */
export const alike = 0.25;

export function distanceOf(a: Look, b: Look): number {
  let sum = 0;
  for (let lane = 0; lane < a.length; lane++) {
    const step = ((a[lane] as number) - (b[lane] as number)) * (lookWeights[lane] as number);
    sum += step * step;
  }
  return Math.sqrt(sum);
}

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
  const scales = lookWeights.map((weight) => weight ** 1.5 / (2 * alike));
  const looks = new Float32Array(4 * places.length);
  for (const [lane, channel] of channels.entries()) {
    const scale = scales[lane] as number;
    for (let index = 0; index < places.length; index++)
      looks[4 * index + lane] = scale * (channel[places[index] as number] as number);
  }
  return inWorkspace(places.length, (workspace) => {
    const centre = copyIn(
      workspace,
      Float32Array.from(scales, (scale, lane) => scale * (start[lane] ?? 0)),
    );
    if (places.length > 0) workspace.kernels.shiftToMode(centre, copyIn(workspace, looks), places.length);
    const mode = workspace.view(Float32Array, centre, 4);
    return start.map((_, lane) => (mode[lane] as number) / (scales[lane] as number));
  });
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
