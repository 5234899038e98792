// Copies a partition and its measures out of the kernels' memory.
import type { LoadedFrame } from './frame.ts';
import type { Region } from './types.ts';
import type { Address, Workspace } from './workspace.ts';

export interface Description {
  labels: Uint32Array;
  regionCount: number;
  Si: number;
  Se: number;
  borsotti: number;
  /** By label. */
  areas: Int32Array;
  /** Makes the objects, which for a frame of noise cost more than all the segmenting. */
  listRegions: (salience: Float32Array | undefined, sensitivity: number) => Region[];
}

/** The kernels work in 32-bit floats, so later digits would be noise. */
export const trimmed = (value: number, digits = 6) => Number(value.toPrecision(digits));

/** Judges by the published digits, so that a user who applies the rule to them gets the same answer. */
export const isSalient = (salience: number, sensitivity: number) =>
  salience > 0 && trimmed(salience) * sensitivity >= 1;

/** Reads `RegionTable` and `Outline` of kernels/regions.ts. */
export function describe(workspace: Workspace, frame: LoadedFrame, partition: Address, sigma: number): Description {
  const table = workspace.kernels.describeRegions(partition, frame.address, sigma);
  const [Si = 0, Se = 0, borsotti = 0] = workspace.view(Float64Array, table, 3);
  const [count = 0, labelsAt = 0, areasAt = 0, meansAt = 0, outlinesAt = 0, endsAt = 0, neighboursAt = 0] =
    workspace.view(Uint32Array, table + 24, 7);
  const pitch = 4 * Math.ceil(frame.bands / 4);
  const areas = workspace.view(Int32Array, areasAt, count + 1).slice();
  const means = workspace.view(Float32Array, meansAt, (count + 1) * pitch).slice();
  const outlines = workspace.view(Int32Array, outlinesAt, (count + 1) * 8).slice();
  const ends = workspace.view(Int32Array, endsAt, count + 1).slice();
  const neighbours = workspace.view(Int32Array, neighboursAt, ends[count] ?? 0).slice();

  const { fullScale, offset, deadBands } = frame;
  // An offset takes up digits of its own.
  const meanDigits = Math.min(6 + Math.ceil(Math.log10(1 + Math.abs(offset) / fullScale)), 17);

  function region(label: number, salience: number, sensitivity: number): Region {
    const [x = 0, y = 0, right = 0, bottom = 0, perimeter = 0] = outlines.subarray(8 * label);
    const [contrast = 0, centroidX = 0, centroidY = 0] = new Float32Array(outlines.buffer, 32 * label + 20, 3);
    const scaledMean = means.subarray(label * pitch, label * pitch + frame.bands);
    return {
      label,
      area: areas[label] ?? 0,
      box: { x, y, width: right - x, height: bottom - y },
      centroid: { x: trimmed(centroidX), y: trimmed(centroidY) },
      perimeter,
      mean: Array.from(
        scaledMean,
        (level, band) => deadBands.get(band) ?? trimmed(offset + (level * fullScale) / 255, meanDigits),
      ),
      neighbours: Array.from(neighbours.subarray(ends[label - 1], ends[label]).sort()),
      contrast: trimmed(contrast),
      salience: trimmed(salience),
      salient: isSalient(salience, sensitivity),
    };
  }

  return {
    labels: workspace.view(Uint32Array, labelsAt, frame.width * frame.height).slice(),
    regionCount: count,
    Si,
    Se,
    borsotti,
    areas,
    listRegions: (salience, sensitivity) =>
      Array.from({ length: count }, (_, i) => region(i + 1, salience?.[i + 1] ?? 0, sensitivity)),
  };
}
