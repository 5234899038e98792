import { mark, release } from '../arena';
import { adjacencyOfPixels } from '../engine/adjacency';
import { Merger } from '../engine/merger';
import { SampleType } from '../frame';
import { Partition } from '../partition';
import { Tree } from '../tree';
import { WardCost } from './cost';

function mergeAs<T>(tree: Tree): void {
  const graph = adjacencyOfPixels(tree.start);
  new Merger<WardCost<T>>(graph, new WardCost<T>(tree.start, graph), tree).mergeStepwise();
}

/** Kurita's method, from a partition into single pixels. */
export function mergeByWard(pixels: Partition): Tree {
  const tree = new Tree(pixels);
  const scratch = mark();
  const type = pixels.frame.type;
  if (type === SampleType.U8) mergeAs<u8>(tree);
  else if (type === SampleType.U16) mergeAs<u16>(tree);
  else if (type === SampleType.I16) mergeAs<i16>(tree);
  else if (type === SampleType.F32) mergeAs<f32>(tree);
  else mergeAs<f64>(tree);
  release(scratch);
  return tree;
}
