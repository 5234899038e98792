// Made-up but plausible reflectance spectra.
import { mix } from './random.ts';

const knotsNm = [400, 460, 500, 545, 580, 620, 680, 750, 850, 930, 970, 1000];

const reflectances = {
  belt: [0.03, 0.045, 0.04, 0.029, 0.022, 0.018, 0.02, 0.04, 0.06, 0.065, 0.065, 0.065],
  peel: [0.012, 0.008, 0.03, 0.235, 0.62, 0.86, 0.87, 0.88, 0.86, 0.78, 0.62, 0.64],
  hole: [0.004, 0.004, 0.005, 0.008, 0.013, 0.02, 0.03, 0.05, 0.08, 0.09, 0.08, 0.08],
  rot: [0.008, 0.008, 0.018, 0.055, 0.12, 0.2, 0.27, 0.36, 0.42, 0.36, 0.22, 0.24],
  scar: [0.1, 0.15, 0.22, 0.33, 0.42, 0.5, 0.53, 0.55, 0.57, 0.56, 0.54, 0.54],
  mould: [0.18, 0.25, 0.31, 0.34, 0.29, 0.24, 0.22, 0.36, 0.46, 0.48, 0.46, 0.46],
  greening: [0.01, 0.012, 0.05, 0.21, 0.22, 0.17, 0.06, 0.6, 0.7, 0.64, 0.5, 0.52],
  russet: [0.014, 0.014, 0.035, 0.15, 0.33, 0.47, 0.54, 0.62, 0.66, 0.62, 0.5, 0.52],
  stalk: [0.015, 0.02, 0.05, 0.15, 0.17, 0.16, 0.12, 0.42, 0.5, 0.5, 0.44, 0.45],
};

export type Material = keyof typeof reflectances;

/** A monochrome camera with a red filter, a colour camera, or a spectrometer of even steps. */
export function wavelengthsFor(bands: number): number[] {
  if (bands === 1) return [620];
  if (bands === 3) return [620, 545, 460];
  return Array.from({ length: bands }, (_, band) => Math.round(mix(420, 1000, band / (bands - 1)) * 10) / 10);
}

export function spectraAt(wavelengths: number[]): Record<Material, Float64Array> {
  const sample = (knots: number[]) =>
    Float64Array.from(wavelengths, (nm) => {
      const above = knotsNm.findIndex((knot) => knot >= nm);
      const [lowNm, highNm] = knotsNm.slice(above - 1) as [number, number];
      return mix(knots[above - 1] as number, knots[above] as number, (nm - lowNm) / (highNm - lowNm));
    });
  const spectra = Object.entries(reflectances).map(([material, knots]) => [material, sample(knots)]);
  return Object.fromEntries(spectra);
}
