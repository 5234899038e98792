// A sample is the features of one cell.
import type { Mixture } from './schemas.ts';
import { type Plane, type Planes, writeSurprise } from '../planes/planes.ts';
import { copyIn } from '../workspace.ts';
import { inWorkspace } from '../planes/workspace.ts';
import { scattered } from './summaries.ts';

export type Sample = number[];

/** Up to `count` cells that have features, and where the plane `within` is 0, if it is given. Always the same ones. */
export function sampleCells(planes: Planes, features: Plane[], count: number, within?: Plane): Sample[] {
  const values = features.map((feature) => planes.values(feature));
  const [first = new Float32Array()] = values;
  const mask = within === undefined ? undefined : planes.values(within);
  const samples: Sample[] = [];
  for (let index = 0; index < first.length && samples.length < count; index++) {
    const cell = Math.floor(scattered(index) * first.length);
    if (!Number.isNaN(first[cell]) && (!mask || mask[cell] === 0))
      samples.push(values.map((plane) => plane[cell] as number));
  }
  return samples;
}

/** For each mixture, the surprise of each sample. */
export function surprisesOf(samples: Sample[], mixtures: Mixture[]): Float32Array[] {
  const length = 16 * Math.ceil(samples.length / 16);
  return inWorkspace(samples.length, (workspace) => {
    const column = new Float32Array(length);
    const features = (samples[0] ?? []).map((_, feature) => {
      for (let index = 0; index < samples.length; index++) column[index] = samples[index]?.[feature] as number;
      return copyIn(workspace, column);
    });
    const out = workspace.kernels.reserve(4 * length);
    return mixtures.map((mixture) => {
      writeSurprise(workspace, out, length / 4, features, mixture);
      return workspace.view(Float32Array, out, samples.length).slice();
    });
  });
}

export const surpriseOf = (samples: Sample[], mixture: Mixture) => surprisesOf(samples, [mixture])[0] as Float32Array;
