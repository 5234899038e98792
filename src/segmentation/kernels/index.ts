// What the host calls; ../workspace.ts has the same list as types. Objects cross as addresses.
import { allocate } from './arena';
import { BaseLevel } from './criterion/levels';
import { Frame, SampleType } from './frame';
import { Partition } from './partition';
import { Span } from './span';
import { Tree } from './tree';

export { mark, release } from './arena';
export { estimateLevels } from './criterion/levels';
export { finishInspection, mergeByInspection, startByWatershed } from './inspection/method';
export { singlePixels } from './partition';
export { mergeByD, startByQuadtree } from './perceptual/method';
export { describeRegions } from './regions';
export { splitByKeys } from './split';
export { survey } from './survey';
export { mergeByWard } from './ward/method';
export { surfaceNormals } from './ward/normals';

export function reserve(bytes: f64): usize {
  return allocate(u64(bytes));
}

/** The frame is whole after `survey` and `setScale`. */
export function newFrame(
  width: i32,
  height: i32,
  bands: i32,
  type: SampleType,
  samples: usize,
  valid: Span<u8>,
): Frame {
  return new Frame(width, height, bands, type, samples, valid);
}

export function validCount(frame: Frame): i32 {
  return frame.validCount;
}

export function samplePixels(frame: Frame, count: i32): Span<i32> {
  return frame.sample(count);
}

export function setScale(frame: Frame, scale: f64): void {
  frame.scale = scale;
}

export function blankLike(partition: Partition): Partition {
  return new Partition(partition.frame);
}

export function labelsOf(partition: Partition): Span<i32> {
  return partition.labels;
}

export function regionCountOf(partition: Partition): i32 {
  return partition.count;
}

export function startCount(tree: Tree): i32 {
  return tree.start.count;
}

export function startLabels(tree: Tree): Span<i32> {
  return tree.start.labels;
}

export function mergeCount(tree: Tree): i32 {
  return tree.mergeCount;
}

export function mergeChildren(tree: Tree): Span<i32> {
  return tree.children;
}

export function mergeCosts(tree: Tree): Span<f64> {
  return tree.costs;
}

export function cutTree(tree: Tree, merges: i32): Partition {
  return tree.cut(merges);
}

export function baseLevel(tree: Tree, merges: i32, sigma: f64): BaseLevel {
  return new BaseLevel(tree, merges, sigma);
}
