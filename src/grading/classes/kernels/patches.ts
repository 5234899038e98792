// The small patches on which classes are decided.
import { mark, release } from '../../../segmentation/kernels/arena';
import { Frame } from '../../../segmentation/kernels/frame';
import { Partition } from '../../../segmentation/kernels/partition';
import { Span, span, zeros } from '../../../segmentation/kernels/span';
import { splitByKeys } from '../../../segmentation/kernels/split';

/** How far a method may have moved a region's border off those of the start regions, in pixels. */
const MOST_MOVE = 3;

/** By patch, the region that holds most of it, by Boyer and Moore's vote. */
function majorityRegions(patches: Partition, regions: Partition): Span<i32> {
  const leaders = zeros<i32>(patches.count + 1);
  const leads = zeros<i32>(patches.count + 1);
  for (let pixel = 0, end = 0; pixel < patches.frame.pixelCount; pixel = end) {
    end = regions.runEnd(pixel, patches.runEnd(pixel, min(pixel + 64, patches.frame.pixelCount)));
    const patch = patches.labels[pixel];
    const lead = leads[patch] + (leaders[patch] === regions.labels[pixel] ? end - pixel : pixel - end);
    if (lead < 0) leaders[patch] = regions.labels[pixel];
    leads[patch] = abs(lead);
  }
  return leaders;
}

/** The patch of a neighbour in the same region, or 0. */
function patchBeside(pixel: i32, patches: Span<i32>, regions: Span<i32>, frame: Frame): i32 {
  const x = pixel % frame.width;
  for (let side = 0; side < 4; side++) {
    const other = pixel + (side & 1 ? 1 : -1) * (side & 2 ? frame.width : 1);
    if ((side === 0 && x === 0) || (side === 1 && x === frame.width - 1) || u32(other) >= u32(frame.pixelCount))
      continue;
    if (patches[other] && regions[other] === regions[pixel]) return patches[other];
  }
  return 0;
}

/** Hands the slivers that a region's border cuts off a patch to the patches beside them. What lies further off gets patch 0. */
function followRegions(patches: Partition, regions: Partition): void {
  const scratch = mark();
  const frame = patches.frame;
  const labels = patches.labels;
  const leaders = majorityRegions(patches, regions);
  const strays = span<i32>(frame.pixelCount);
  let count = 0;
  for (let pixel = 0; pixel < frame.pixelCount; pixel++) {
    if (leaders[labels[pixel]] === regions.labels[pixel]) continue;
    labels[pixel] = 0;
    strays[count++] = pixel;
  }
  const found = span<i32>(count);
  for (let round = 0; round < MOST_MOVE; round++) {
    for (let i = 0; i < count; i++) {
      found[i] = labels[strays[i]] || patchBeside(strays[i], labels, regions.labels, frame);
    }
    for (let i = 0; i < count; i++) labels[strays[i]] = found[i];
  }
  release(scratch);
}

/** Joins the start regions as `patchOf` says, and makes the patches follow the borders of the method's regions. */
export function findPatches(
  frame: Frame,
  regionLabels: Span<i32>,
  startLabels: Span<i32>,
  patchOf: Span<i32>,
  startCount: i32,
): Partition {
  const regions = new Partition(frame);
  regions.labels = regionLabels;
  const patches = new Partition(frame);
  patches.count = startCount;
  for (let pixel = 0; pixel < frame.pixelCount; pixel++) patches.labels[pixel] = patchOf[startLabels[pixel]];
  followRegions(patches, regions);
  return splitByKeys(regions, patches).partition;
}
