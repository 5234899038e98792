// An object's measures, put together from those of its regions.
import { trimmed } from '../../segmentation/regions.ts';
import type { Region } from '../../segmentation/types.ts';
import type { InspectedObject, InspectedRegion } from '../types.ts';
import { copyIn, inGradingWorkspace } from '../workspace.ts';
import { calipersOf, type Point } from './calipers.ts';

export type ObjectMeasures = Omit<InspectedObject, 'score' | 'verdict' | 'reason' | 'classShares' | 'grade'>;

/** A label map whose regions each lie in one object, and are a defect wholly or not at all. */
interface CutFrame {
  width: number;
  height: number;
  labels: Uint32Array;
  /** By rising label, from 1. The objects are numbered from 1, with none left out. */
  regions: InspectedRegion[];
}

const areaOf = (regions: Region[]) => regions.reduce((sum, { area }) => sum + area, 0);

function boxAround(regions: Region[]): Region['box'] {
  let [x, y, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const { box } of regions) {
    [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
    [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
  }
  return { x, y, width: right - x, height: bottom - y };
}

/** The numbers of 32 bits in `Silhouette` of kernels/silhouettes.ts. */
const silhouetteFields = 11;

function measureSilhouettes({ width, height, labels, regions }: CutFrame, boxes: Region['box'][]) {
  const table = new Uint32Array(silhouetteFields * boxes.length);
  for (const [index, box] of boxes.entries())
    table.set([box.x, box.y, box.width, box.height], silhouetteFields * index);
  const objectOf = Uint32Array.from([0, ...regions.map(({ object }) => object ?? 0)]);
  return inGradingWorkspace(labels.byteLength, (workspace) => {
    const shapes = copyIn(workspace, table);
    workspace.kernels.traceSilhouettes(
      copyIn(workspace, labels),
      width,
      height,
      copyIn(workspace, objectOf),
      shapes,
      boxes.length,
    );
    const traced = workspace.view(Uint32Array, shapes, table.length);
    return boxes.map((_, index) => {
      const [touchesEdge, cornersAt = 0, count = 0] = traced.subarray(silhouetteFields * index + 4);
      const corners = workspace.view(Float32Array, cornersAt, 2 * count);
      const calipers = calipersOf(
        Array.from({ length: count }, (_, at) => [corners[2 * at], corners[2 * at + 1]] as Point),
      );
      return { length: trimmed(calipers.length), width: trimmed(calipers.width), touchesEdge: touchesEdge === 1 };
    });
  });
}

/** Regions that touch are one defect. */
function countDefects(defects: Region[]): number {
  const unvisited = new Map(defects.map((region) => [region.label, region]));
  let count = 0;
  for (const first of unvisited.keys()) {
    count++;
    const reached = [first];
    for (const label of reached) {
      for (const neighbour of unvisited.get(label)?.neighbours ?? []) reached.push(neighbour);
      unvisited.delete(label);
    }
  }
  return count;
}

function inMillimetres({ area, length, width, defectArea }: ObjectMeasures, mmPerPixel: number) {
  return {
    areaMm2: trimmed(area * mmPerPixel ** 2),
    lengthMm: trimmed(length * mmPerPixel),
    widthMm: trimmed(width * mmPerPixel),
    defectAreaMm2: trimmed(defectArea * mmPerPixel ** 2),
  };
}

/** Gives the objects by rising number. */
export function measureObjects(frame: CutFrame, mmPerPixel?: number): ObjectMeasures[] {
  const objects: InspectedRegion[][] = [];
  for (const region of frame.regions) if (region.object) (objects[region.object - 1] ??= []).push(region);

  const boxes = objects.map(boxAround);
  return measureSilhouettes(frame, boxes).map((silhouette, index) => {
    const regions = objects[index] as InspectedRegion[];
    const area = areaOf(regions);
    const meanOf = (valueOf: (region: Region) => number) =>
      trimmed(regions.reduce((sum, region) => sum + region.area * valueOf(region), 0) / area);
    const defects = regions.filter(({ defect }) => defect);
    const defectArea = areaOf(defects);
    const measures = {
      number: index + 1,
      area,
      box: boxes[index] as Region['box'],
      centroid: { x: meanOf(({ centroid }) => centroid.x), y: meanOf(({ centroid }) => centroid.y) },
      ...silhouette,
      mean: (regions[0] as Region).mean.map((_, band) => meanOf(({ mean }) => mean[band] as number)),
      defectCount: countDefects(defects),
      defectArea,
      defectShare: trimmed(defectArea / area),
    };
    return mmPerPixel === undefined ? measures : { ...measures, ...inMillimetres(measures, mmPerPixel) };
  });
}
