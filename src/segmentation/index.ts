import { Curve } from './curve.ts';
import { type LoadedFrame, loadFrame } from './frame.ts';
import { memoryNeeded, SegmentationError } from './memory.ts';
import { type Cut, methods } from './methods.ts';
import { cutParametersOf, parametersOf } from './options.ts';
import type { MethodParameters } from './parameters.ts';
import { type Description, describe, isSalient } from './regions.ts';
import { type KeysOf, partsOf, splitByKeys } from './split.ts';
import { stopwatch } from './stopwatch.ts';
import { KernelTree } from './tree.ts';
import type { CutOptions, Hierarchy, Raster, Region, Segmentation, SegmentOptions } from './types.ts';
import { type Address, inSpareWorkspace, newWorkspace, type Workspace } from './workspace.ts';

export { memoryNeeded, SegmentationError } from './memory.ts';
export type { KeysOf } from './split.ts';

/** A hierarchy whose cuts grading may split further, as in `segmentAndSplit`. */
export interface SplittableHierarchy extends Hierarchy {
  cut(options?: CutOptions, keysOf?: KeysOf): Promise<Segmentation>;
}

interface Built {
  frame: LoadedFrame;
  start: Address;
  tree: KernelTree;
  timingsMs: { initialise: number; merge: number };
}

function build(workspace: Workspace, image: Raster, parameters: MethodParameters, mask?: Uint8Array): Built {
  const method = methods[parameters.method];
  const lap = stopwatch();
  const frame = loadFrame(workspace, image, parameters, mask);
  if (frame.validCount === 0) {
    throw new SegmentationError(
      'no-valid-pixels',
      `None of the image's ${frame.width} × ${frame.height} pixels is valid: each is nodata, NaN, transparent or outside the mask. Check the nodata value and the mask.`,
    );
  }
  const start = method.start(workspace.kernels, frame, parameters);
  const initialise = lap();
  const tree = new KernelTree(workspace, method.merge(workspace.kernels, start, parameters));
  return { frame, start, tree, timingsMs: { initialise, merge: lap() } };
}

const curveOf = ({ tree, frame }: Built, { method, sigma }: MethodParameters) =>
  new Curve(tree, frame, sigma, methods[method].fineness);

/** Apart from `cut`, whose closures would make every result hold the kernels' memory. */
function withRegions(
  findings: Omit<Segmentation, 'regions'>,
  listRegions: Description['listRegions'],
  salience: Float32Array | undefined,
  sensitivity: number,
): Segmentation {
  let listed: Region[] | undefined;
  return {
    ...findings,
    get regions() {
      listed ??= listRegions(salience, sensitivity);
      return listed;
    },
  };
}

function cut(built: Built, curve: Curve, parameters: MethodParameters, keysOf?: KeysOf): Segmentation {
  const { frame, start, tree, timingsMs } = built;
  const { width, height, fullScale, offset, wildSamples } = frame;
  const { method, regions, sigma, discardBelow, sensitivity } = parameters;
  const lap = stopwatch();
  let chosen: Cut =
    regions === undefined
      ? methods[method].cut(tree, curve, start, parameters)
      : { partition: tree.cut(tree.levelOf(regions)) };
  const select = curve.milliseconds + lap();

  if (keysOf) {
    const keys = keysOf(partsOf(tree, frame, chosen));
    lap();
    chosen = splitByKeys(tree.workspace, chosen, keys, width * height);
  }

  const { listRegions, areas, ...measures } = describe(tree.workspace, frame, chosen.partition, sigma);
  const S = measures.Si * measures.Se;
  const peakS = chosen.isPeak ? S : Math.max(S, curve.highest);
  const salientAreas = areas.filter((_, label) => isSalient(chosen.salience?.[label] ?? 0, sensitivity));
  const estimates = new Map(curve.ladder.map(({ level, S }) => [tree.startCount - level, S]));
  if (chosen.isPeak) estimates.set(measures.regionCount, S);
  const points = Array.from(estimates, ([regions, S]) => ({ regions, S })).sort((a, b) => a.regions - b.regions);
  methods[method].annotate?.(points, tree);

  const findings = {
    width,
    height,
    ...measures,
    S,
    peakS,
    status: peakS > discardBelow ? 'accepted' : 'discarded',
    salientCount: salientAreas.length,
    salientArea: salientAreas.reduce((sum, area) => sum + area, 0),
    fullScale,
    offset,
    wildSamples,
    curve: points,
    mergeCount: tree.mergeCount,
    timingsMs: { ...timingsMs, select, finish: lap() },
  } as const;
  return withRegions(findings, listRegions, chosen.salience, sensitivity);
}

/** Segments an image on the calling thread. */
export const segment = (image: Raster, options: SegmentOptions = {}): Promise<Segmentation> =>
  segmentAndSplit(image, options);

/**
 * As `segment`, with the regions cut further into 4-connected pieces of equal key before they are measured. Pieces keep their
 * region's salience. The time that `keysOf` takes is in none of the timings.
 */
export async function segmentAndSplit(image: Raster, options: SegmentOptions, keysOf?: KeysOf): Promise<Segmentation> {
  const parameters = parametersOf(options);
  return inSpareWorkspace(memoryNeeded(image, parameters.method, 1), (workspace) => {
    const built = build(workspace, image, parameters, options.mask);
    return cut(built, curveOf(built, parameters), parameters, keysOf);
  });
}

/** The `fullScale` that `segment` would choose. */
export const fullScaleOf = (image: Raster, options: SegmentOptions = {}): number =>
  loadFrame(newWorkspace(), image, parametersOf(options), options.mask).fullScale;

/** Builds an image's merge tree, to cut at any number of levels. It holds a copy of the image for as long as it is kept. */
export async function buildHierarchy(image: Raster, options: SegmentOptions = {}): Promise<SplittableHierarchy> {
  const parameters = parametersOf(options);
  const workspace = newWorkspace();
  const built = build(workspace, image, parameters, options.mask);
  const beforeCurve = workspace.kernels.mark();
  let curve: Curve | undefined;
  const treeOptions = { ...parameters, mask: options.mask };
  return {
    ...built.tree.copyOut(built.frame),
    async cut(cutOptions = {}, keysOf) {
      const cutParameters = cutParametersOf(cutOptions, treeOptions);
      if (curve?.sigma !== cutParameters.sigma) {
        workspace.kernels.release(beforeCurve);
        curve = curveOf(built, cutParameters);
      }
      const current = curve;
      return workspace.scoped(() => cut(built, current, cutParameters, keysOf));
    },
  };
}
