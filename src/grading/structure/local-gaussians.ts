// Sound patches in clusters, each with a Gaussian of its own, so that every part of a product has its own usual spread.
import * as z from 'zod/mini';
import type { Address } from '../../segmentation/kernel-memory.ts';
import { copyIn } from '../workspace.ts';
import type { Patches } from './patches.ts';
import { newWorkspace, type StructureWorkspace } from './workspace.ts';

/** A patch becomes a point: its lengths along the examples' principal axes, the length that those leave, and its place. */
export const pointSize = 48;
export const triangle = (pointSize * (pointSize + 1)) / 2;

/** 32-bit floats in base64, which is a third the size of their digits. */
export const encodeFloats = (values: ArrayLike<number>) =>
  Buffer.from(Float32Array.from(values).buffer).toString('base64');
const decodeFloats = (text: string) => new Float32Array(new Uint8Array(Buffer.from(text, 'base64')).buffer);
const floatCount = (text: string) => Buffer.byteLength(text, 'base64') / 4;

const fieldsSchema = z.strictObject({
  mean: z.string(),
  /** Orthonormal: a row for each number of a patch, and a column for each of a point. */
  axes: z.string(),
  scales: z.string(),
  centres: z.string(),
  /** By cluster, the upper part of its whitener. */
  whiteners: z.string(),
});
export type LocalGaussians = z.infer<typeof fieldsSchema>;

export const localGaussiansSchema = (patchSize: number) =>
  fieldsSchema.check(
    z.refine(({ mean, axes, scales, centres, whiteners }) => {
      const clusters = Math.max(Math.round(floatCount(centres) / pointSize), 1);
      const counts = [patchSize, patchSize * pointSize, pointSize, clusters * pointSize, clusters * triangle];
      return [mean, axes, scales, centres, whiteners].every((text, index) => floatCount(text) === counts[index]);
    }, 'its parts do not fit each other'),
  );

export interface Projection {
  mean: Float32Array;
  axes: Address;
  scales: Address;
}

/** Copies patches in, less their mean, with the room after them that `multiply` needs. */
export function copyCentred(workspace: StructureWorkspace, { count, size, values }: Patches, mean: Float32Array) {
  const address = workspace.kernels.reserve(4 * (count + 3) * size);
  const centred = workspace.view(Float32Array, address, count * size);
  for (let start = 0; start < centred.length; start += size) {
    for (let at = 0; at < size; at++) centred[start + at] = (values[start + at] as number) - (mean[at] as number);
  }
  return address;
}

export function project(workspace: StructureWorkspace, patches: Patches, { mean, axes, scales }: Projection): Address {
  const { kernels } = workspace;
  const { count, size } = patches;
  const points = kernels.reserve(4 * (count + 3) * pointSize);
  workspace.scoped(() => {
    const centred = copyCentred(workspace, patches, mean);
    kernels.multiply(points, centred, size, 1, axes, count, size, pointSize, false);
    kernels.finishPoints(points, count, pointSize, centred, size, copyIn(workspace, patches.places), scales);
  });
  return points;
}

function load(workspace: StructureWorkspace, gaussians: LocalGaussians) {
  const packed = decodeFloats(gaussians.whiteners);
  const clusters = packed.length / triangle;
  const whiteners = new Float32Array(clusters * pointSize ** 2);
  for (let row = 0, from = 0; row < clusters * pointSize; row++) {
    const zeros = row % pointSize;
    whiteners.set(packed.subarray(from, (from += pointSize - zeros)), row * pointSize + zeros);
  }
  const [axes = 0, scales = 0, centres = 0] = [gaussians.axes, gaussians.scales, gaussians.centres].map((text) =>
    copyIn(workspace, decodeFloats(text)),
  );
  return {
    mean: decodeFloats(gaussians.mean),
    axes,
    scales,
    centres,
    whiteners: copyIn(workspace, whiteners),
    clusters,
  };
}

/** Decoding a model takes longer than judging by it, so the last one used stays in a memory of its own. */
let resident: { workspace: StructureWorkspace; start: Address } | undefined;
let loaded: { model: LocalGaussians[]; parts: ReturnType<typeof load>[] } | undefined;

/** The surprise of each patch under one of a model's parts, as a squared Mahalanobis distance. */
export function surprisesAt(model: LocalGaussians[], index: number, patches: Patches): Float32Array {
  if (!resident) {
    const workspace = newWorkspace();
    resident = { workspace, start: workspace.kernels.mark() };
  }
  const { workspace, start } = resident;
  const { kernels } = workspace;
  if (loaded?.model !== model) {
    kernels.release(start);
    loaded = { model, parts: model.map((gaussians) => load(workspace, gaussians)) };
  }
  const part = loaded.parts[index] as ReturnType<typeof load>;
  return workspace.scoped(() => {
    const [distances, points] = [kernels.reserve(4 * patches.count), project(workspace, patches, part)];
    kernels.leastDistances(distances, points, patches.count, pointSize, part.centres, part.whiteners, part.clusters);
    return workspace.view(Float32Array, distances, patches.count).slice();
  });
}
