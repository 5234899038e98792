// Cuts a frame into small patches, and describes each by its look and its place along a model's axes.
import { copySamples } from '../../segmentation/samples.ts';
import type { MergeTree, Parts, Raster } from '../../segmentation/types.ts';
import type { GradingWorkspace } from '../workspace.ts';
import type { ClassModel } from './model.ts';
import { putRows, rowOf, type Table } from './tables.ts';

/** The tree is cut where its patches have this mean area, or at its start where those are larger. */
const patchArea = 16;

/** A look's last number is the logarithm of its brightness times this: e times darker weighs as 15% off in every band. */
export const brightnessWeightFor = (bands: number) => 0.15 * Math.sqrt(bands);

/** By start label, the number of its patch, from 1 to at most `startCount`. */
function patchesOfStarts({ startCount, children, width, height }: MergeTree): Int32Array {
  const merges = Math.max(0, Math.min(children.length / 2, startCount - Math.ceil((width * height) / patchArea)));
  const patchOf = new Int32Array(startCount + merges + 1);
  let count = 0;
  for (let node = startCount + merges; node > 0; node--) {
    const patch = (patchOf[node] ||= ++count);
    const merge = node - 1 - startCount;
    if (merge >= 0) for (const child of children.subarray(2 * merge, 2 * merge + 2)) patchOf[child + 1] = patch;
  }
  return patchOf.subarray(0, startCount + 1);
}

export function looksOf(workspace: GradingWorkspace, spectra: number[][], dark: number): number[][] {
  const { address, count, length: bands } = putRows(workspace, spectra);
  const looks = workspace.kernels.looksOf(address, count, bands, dark, brightnessWeightFor(bands));
  return spectra.map((_, index) => rowOf(workspace, { address: looks, count, length: bands + 1 }, index));
}

/** Both tables have a row for each label, from 0 for the invalid pixels. `labels` is one a pixel. */
export function describePatches(
  workspace: GradingWorkspace,
  image: Raster,
  parts: Parts,
  { dark, axes, withSurround }: Pick<ClassModel, 'dark' | 'axes' | 'withSurround'>,
): { labels: () => Int32Array; looks: Table; places: Table } {
  const { kernels } = workspace;
  const { width, height, bands } = image;
  const { tree } = parts;
  const put = (array: Int32Array | Uint32Array) => {
    const address = kernels.reserve(array.byteLength);
    workspace.view(Int32Array, address, array.length).set(array);
    return address;
  };
  const samples = copySamples(workspace, image.data);
  // The labels say which pixels are valid, so the frame needs no mask.
  const frame = kernels.newFrame(width, height, bands, samples.type, samples.address, 0);
  const patches = kernels.findPatches(
    frame,
    put(parts.labels),
    put(tree.startLabels),
    put(patchesOfStarts(tree)),
    tree.startCount,
  );
  const axesAt = putRows(workspace, axes).address;
  const found = kernels.describePatches(patches, dark, brightnessWeightFor(bands), axesAt, axes.length, withSurround);
  const [count = 0, labelsAt = 0, looksAt = 0, placesAt = 0] = workspace.view(Uint32Array, found, 4);
  return {
    labels: () => workspace.view(Int32Array, labelsAt, width * height),
    looks: { address: looksAt, count: count + 1, length: bands + 1 },
    places: { address: placesAt, count: count + 1, length: axes.length * (withSurround ? 2 : 1) },
  };
}
