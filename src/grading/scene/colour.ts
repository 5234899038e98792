// Learns the line's scale, and the directions in which its spectra vary.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import type { Raster } from '../../segmentation/types.ts';
import { eachStrip, mostDirections, type Validity } from './cells.ts';
import type { Colour } from './model.ts';
import { mean, median, quantile, rounded, scattered } from '../statistics/summaries.ts';

const spectraPerFrame = 200;
/** In units of white. */
const mostLevel = 20;
/** The flat direction and two more become channels of their own. */
const keptWhole = 3;

export function sampleSpectra(image: Raster, validity: Validity): number[][] {
  const spectra: number[][] = [];
  eachStrip(image, validity, ({ view: { data, valid, bands, height } }) => {
    const wanted = spectra.length + Math.ceil((spectraPerFrame * height) / image.height);
    for (let index = 0; index < valid.length && spectra.length < wanted; index++) {
      const pixel = Math.floor(scattered(index) * valid.length);
      if (valid[pixel]) spectra.push([...data.subarray(pixel * bands, (pixel + 1) * bands)]);
    }
  });
  return spectra;
}

/** From each frame's spectra, of which it has at least one. */
export function learnColour(frames: number[][][]): Colour {
  const levelAt = (share: number) => median(frames.map((spectra) => quantile(spectra.map(mean), share)));
  const [low, high] = [levelAt(0.01), levelAt(0.95)];
  // Heights and the like can be negative, where light cannot.
  const black = low < 0 ? 2 * low - Math.max(high, low / 2) : 0;
  const white = high > black ? high : black + 1;

  // One hot pixel must not become a direction.
  const level = (sample: number) => Math.min(Math.max((sample - black) / (white - black), -mostLevel), mostLevel);
  const spectra = new Matrix(frames.flat().map((spectrum) => spectrum.map(level)));
  const bands = spectra.columns;
  const moments = spectra.center('row').transpose().mmul(spectra).div(spectra.rows);
  // Nothing varies along the flat direction any more. Making it the strongest puts it first, and keeps the others across it.
  moments.add((moments.trace() + 1) / bands);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(moments, { assumeSymmetric: true });
  const count = Math.min(bands, mostDirections);
  const noise = Math.max(mean(realEigenvalues.slice(0, Math.max(bands - count, 1))), 0);
  const directions = Array.from({ length: count }, (_, index) => {
    const column = bands - 1 - index;
    const spectrum = index === 0 ? Array<number>(bands).fill(bands ** -0.5) : eigenvectorMatrix.getColumn(column);
    // What is left along a lesser direction counts as much as one band of noise.
    const strength = realEigenvalues[column] ?? 0;
    const explained = index < keptWhole ? 1 : strength > noise ? 1 - noise / strength : 0;
    return { spectrum: spectrum.map(Math.fround), explained: rounded(explained) };
  });
  return { black, white, directions };
}
