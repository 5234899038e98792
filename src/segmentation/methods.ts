// Each method is a start partition, a merge cost, a cut and a finish.
import { type Curve, type Fineness, fineEnoughForPeak, rough } from './curve.ts';
import type { LoadedFrame } from './frame.ts';
import { SegmentationError } from './memory.ts';
import type { MethodParameters } from './parameters.ts';
import type { KernelTree } from './tree.ts';
import type { CurvePoint } from './types.ts';
import type { Address, Kernels } from './workspace.ts';

export interface Cut {
  partition: Address;
  isPeak?: boolean;
  /** By label. */
  salience?: Float32Array;
}

export interface MethodSteps {
  /** Gives whatever `merge` and `cut` need of the frame. */
  start(kernels: Kernels, frame: LoadedFrame, parameters: MethodParameters): Address;
  /** Gives the tree's address. */
  merge(kernels: Kernels, start: Address, parameters: MethodParameters): Address;
  /** The method's own choice of regions, where no count is asked for. It may run many times on one tree. */
  cut(tree: KernelTree, curve: Curve, start: Address, parameters: MethodParameters): Cut;
  /** Of its curve of S. */
  fineness: Fineness;
  /** Adds the method's own measures to the published curve, whose region counts rise. */
  annotate?(points: CurvePoint[], tree: KernelTree): void;
}

const atPeakOfS = (tree: KernelTree, curve: Curve): Cut => ({ partition: tree.cut(curve.findPeak()), isPeak: true });

function wardFeatures(kernels: Kernels, frame: LoadedFrame, parameters: MethodParameters): Address {
  if (parameters.features === 'values') return frame.address;
  if (frame.bands !== 1) {
    throw new SegmentationError('invalid', `Normals need a range image of one band, but this one has ${frame.bands}.`);
  }
  return kernels.surfaceNormals(frame.address, parameters.pixelPitch ?? 0, parameters.focalLength ?? 0);
}

/** Ward's costs are the rises in squared error, so they add up to it. */
function addMeanSquaredError(points: CurvePoint[], { costs, startCount }: KernelTree): void {
  let merge = 0;
  let squaredError = 0;
  for (const point of points.toReversed()) {
    for (; merge < startCount - point.regions; merge++) squaredError += costs[merge] ?? 0;
    point.meanSquaredError = squaredError / Math.max(startCount, 1);
  }
}

function inspect({ workspace, address }: KernelTree, _curve: Curve, start: Address, parameters: MethodParameters): Cut {
  const { kernels } = workspace;
  const findings = kernels.finishInspection(start, address, parameters.detail, parameters.minArea);
  const [partition = 0, salienceAt = 0] = workspace.view(Uint32Array, findings, 2);
  return {
    partition,
    salience: workspace.view(Float32Array, salienceAt, kernels.regionCountOf(partition) + 1).slice(),
  };
}

export const methods: Record<MethodParameters['method'], MethodSteps> = {
  inspection: {
    start: (kernels, frame) => kernels.startByWatershed(frame.address),
    merge: (kernels, start) => kernels.mergeByInspection(start),
    cut: inspect,
    fineness: rough,
  },
  perceptual: {
    start: (kernels, frame) => kernels.startByQuadtree(frame.address),
    merge: (kernels, start, { merge }) => kernels.mergeByD(start, merge === 'batch'),
    cut: atPeakOfS,
    fineness: fineEnoughForPeak,
  },
  ward: {
    start: (kernels, frame, parameters) => kernels.singlePixels(wardFeatures(kernels, frame, parameters)),
    merge: (kernels, pixels) => kernels.mergeByWard(pixels),
    cut: atPeakOfS,
    fineness: fineEnoughForPeak,
    annotate: addMeanSquaredError,
  },
};
