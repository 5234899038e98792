// An object's measures, put together from those of its regions.
import { trimmed } from '../../segmentation/regions.ts';
import type { Region } from '../../segmentation/types.ts';
import type { InspectedObject, InspectedRegion } from '../types.ts';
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

/** An object's first and last pixel in each row and each column of its box, or -1 where it has none. */
interface Silhouette {
  box: Region['box'];
  left: Int32Array;
  right: Int32Array;
  top: Int32Array;
  bottom: Int32Array;
}

/** How far an object reaches past the centres of its outer pixels: about 0.5 along an upright side, and 0 along a slanted one. */
const overhang = 0.25;

const areaOf = (regions: Region[]) => regions.reduce((sum, { area }) => sum + area, 0);

function boxAround(regions: Region[]): Region['box'] {
  let [x, y, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const { box } of regions) {
    [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
    [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
  }
  return { x, y, width: right - x, height: bottom - y };
}

function traceSilhouettes({ width, height, labels, regions }: CutFrame, objects: Region[][]): Silhouette[] {
  const none = (length: number) => new Int32Array(length).fill(-1);
  const silhouettes = objects.map(boxAround).map((box) => {
    return { box, left: none(box.height), right: none(box.height), top: none(box.width), bottom: none(box.width) };
  });
  const objectOf = Uint32Array.from([0, ...regions.map(({ object }) => object ?? 0)]);
  for (let y = 0, row = 0; y < height; y++, row += width) {
    for (let start = 0, end = 0; start < width; start = end) {
      const label = labels[row + start] as number;
      while (end < width && labels[row + end] === label) end++;
      if (objectOf[label] === 0) continue;
      const { box, left, right, top, bottom } = silhouettes[(objectOf[label] as number) - 1] as Silhouette;
      if (left[y - box.y] === -1) left[y - box.y] = start;
      right[y - box.y] = end - 1;
      for (let column = start - box.x; column < end - box.x; column++) {
        if (top[column] === -1) top[column] = y;
        bottom[column] = y;
      }
    }
  }
  return silhouettes;
}

/** Invalid pixels beside the outline may hide more of the object, as the frame's edge does. Those inside it cannot. */
function measureSilhouette({ box, left, right, top, bottom }: Silhouette, { width, height, labels }: CutFrame) {
  const points: Point[] = [];
  let touchesEdge = false;
  function addSide(x: number, y: number, dx: number, dy: number): void {
    if (x === -1 || y === -1) return;
    points.push([x + dx * overhang, y + dy * overhang]);
    const [column, row] = [x + dx, y + dy];
    touchesEdge ||= column < 0 || column === width || row < 0 || row === height || labels[row * width + column] === 0;
  }
  for (let row = 0; row < box.height; row++) {
    addSide(left[row] as number, box.y + row, -1, 0);
    addSide(right[row] as number, box.y + row, 1, 0);
  }
  for (let column = 0; column < box.width; column++) {
    addSide(box.x + column, top[column] as number, 0, -1);
    addSide(box.x + column, bottom[column] as number, 0, 1);
  }
  const calipers = calipersOf(points);
  return { length: trimmed(calipers.length), width: trimmed(calipers.width), touchesEdge };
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

  return traceSilhouettes(frame, objects).map((silhouette, index) => {
    const regions = objects[index] as InspectedRegion[];
    const area = areaOf(regions);
    const meanOf = (valueOf: (region: Region) => number) =>
      trimmed(regions.reduce((sum, region) => sum + region.area * valueOf(region), 0) / area);
    const defects = regions.filter(({ defect }) => defect);
    const defectArea = areaOf(defects);
    const measures = {
      number: index + 1,
      area,
      box: silhouette.box,
      centroid: { x: meanOf(({ centroid }) => centroid.x), y: meanOf(({ centroid }) => centroid.y) },
      ...measureSilhouette(silhouette, frame),
      mean: (regions[0] as Region).mean.map((_, band) => meanOf(({ mean }) => mean[band] as number)),
      defectCount: countDefects(defects),
      defectArea,
      defectShare: trimmed(defectArea / area),
    };
    return mmPerPixel === undefined ? measures : { ...measures, ...inMillimetres(measures, mmPerPixel) };
  });
}
