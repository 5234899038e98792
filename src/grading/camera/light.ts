// Brings cells into another light.
import { inWorkspace } from '../planes/workspace.ts';
import { type Cells, darkness } from '../scene/cells.ts';
import type { Colour } from '../scene/model.ts';
import { mean } from '../statistics/summaries.ts';
import { copyIn, padded } from '../workspace.ts';
import { alike, colourDistanceOf, commonestLook, type Look, samplePlaces } from './looks.ts';

/** The channels that are directions of the spectrum. A cube's fourth is what those leave out. */
function directionsOf({ directions }: Colour): number[][] {
  const spectra = directions.map(({ spectrum }) => spectrum);
  return spectra.length > 4 ? spectra.slice(0, 3) : spectra;
}

/** In units of white. A little is added, so that a black band has a ratio. */
export function spectrumOf([tone = 0, ...colours]: Look, colour: Colour): number[] {
  const light = Math.exp(tone);
  const amounts = [light - darkness, ...colours.map((value) => value * light)];
  const directions = directionsOf(colour);
  return (directions[0] as number[]).map((flat, band) => {
    const level = directions.reduce(
      (sum, spectrum, index) => sum + (amounts[index] as number) * (spectrum[band] as number),
      0,
    );
    return Math.max(level / flat, 0) + darkness / 8;
  });
}

/** In units of white. A band of the belt that is no brighter says nothing about the light, and shows mostly glare. */
const tooDark = 0.06;

/** By band: what turns the look that was seen into the taught one, but no more than the factor `most` either way. */
export function gainsBetween(seen: Look, taught: Look, colour: Colour, most = Infinity): number[] {
  const levels = spectrumOf(seen, colour);
  const gains = spectrumOf(taught, colour).map(
    (level, band) => (level / (levels[band] as number)) ** Math.max(1 - (tooDark / level) ** 2, 0),
  );
  // All bands are held back together, or a dark frame would keep none of its colour cast.
  const limited = (gain: number) => Math.min(Math.max(gain, 1 / most), most);
  const overall = mean(gains);
  return gains.map((gain) => limited(overall) * limited(gain / overall));
}

/** Whether a frame's commonest look has more of the goods' colour than any light would give the belt. */
export const isOfGoods = (seen: Look, look: Look, goodsLook?: Look) =>
  goodsLook !== undefined &&
  colourDistanceOf(goodsLook, look) > 2 * alike &&
  colourDistanceOf(seen, goodsLook) < Math.min(2 * colourDistanceOf(seen, look), colourDistanceOf(goodsLook, look));

/** The blocks as they would be if their commonest look were the belt's. Where the goods hide the belt, they stay as they are. */
export function inBeltLight(blocks: Cells, colour: Colour, look: Look, goodsLook?: Look): Cells {
  const seen = commonestLook(blocks, samplePlaces(blocks), look);
  return isOfGoods(seen, look, goodsLook) ? blocks : relit(blocks, gainsBetween(seen, look, colour), colour);
}

/** The cells as they would be with each band multiplied by its gain. */
export function relit(cells: Cells, gains: number[], colour: Colour): Cells {
  const directions = directionsOf(colour);
  const matrix = new Float32Array(16);
  for (const [row, a] of directions.entries()) {
    for (const [column, b] of directions.entries())
      matrix[4 * row + column] = gains.reduce(
        (sum, gain, band) => sum + gain * (a[band] as number) * (b[band] as number),
        0,
      );
  }
  const endsInResidual = directions.length < cells.channels.length;
  if (endsInResidual) matrix[15] = matrix[0] as number;
  return inWorkspace(cells.valid.length, (workspace) => {
    const pitch = padded(cells.valid.length);
    const planes = workspace.kernels.reserve(16 * pitch);
    const values = workspace.view(Float32Array, planes, 4 * pitch).fill(0);
    for (const [index, channel] of cells.channels.entries()) values.set(channel, index * pitch);
    workspace.kernels.relight(planes, pitch / 4, copyIn(workspace, matrix), darkness, endsInResidual);
    const channels = cells.channels.map(({ length }, index) =>
      workspace.view(Float32Array, planes + 4 * index * pitch, length).slice(),
    );
    return { ...cells, channels };
  });
}
