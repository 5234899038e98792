// What the host calls; ../workspace.ts has the same list as types. Objects cross as addresses.
import { BaseLevel } from './criterion/levels';
import { Partition } from './partition';
import { Span } from './span';
import { Tree } from './tree';

export * from './common';
export { estimateLevels } from './criterion/levels';
export { finishInspection, mergeByInspection, startByWatershed } from './inspection/method';
export { singlePixels } from './partition';
export { mergeByD, startByQuadtree } from './perceptual/method';
export { describeRegions } from './regions';
export { splitByKeys } from './split';
export { mergeByWard } from './ward/method';
export { surfaceNormals } from './ward/normals';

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

export function baseLevel(tree: Tree, merges: i32, sigma: f64, rowStep: i32): BaseLevel {
  return new BaseLevel(tree, merges, sigma, rowStep);
}
