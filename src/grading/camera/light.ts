// Brings cells into another light.
import { inWorkspace } from '../planes/workspace.ts';
import { type Cells, darkness } from '../scene/cells.ts';
import type { Colour } from '../scene/model.ts';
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

/** By band: what turns one look into the other. */
export function gainsBetween(from: Look, to: Look, colour: Colour): number[] {
  const seen = spectrumOf(from, colour);
  return spectrumOf(to, colour).map((level, band) => level / (seen[band] as number));
}

/** The blocks as they would be if their commonest look were the belt's. Where the goods hide the belt, they stay as they are. */
export function inBeltLight(blocks: Cells, colour: Colour, look: Look, goodsLook?: Look): Cells {
  const seen = commonestLook(blocks, samplePlaces(blocks), look);
  if (
    goodsLook &&
    colourDistanceOf(goodsLook, look) > 2 * alike &&
    colourDistanceOf(seen, goodsLook) < 2 * colourDistanceOf(seen, look)
  )
    return blocks;
  return relit(blocks, gainsBetween(seen, look, colour), colour);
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
