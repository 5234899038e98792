import { mark, release } from '../arena';
import { Merger } from '../engine/merger';
import { PixelGraph } from '../engine/pixel-graph';
import { Frame, SampleType } from '../frame';
import { Partition } from '../partition';
import { Tree } from '../tree';
import { AnyBandsCost } from './any-bands';
import { FewBandsCost } from './few-bands';

function mergeAs<T, Narrow>(frame: Frame, graph: PixelGraph, tree: Tree): void {
  new Merger<PixelGraph, AnyBandsCost<T, Narrow>>(
    graph,
    new AnyBandsCost<T, Narrow>(frame, graph),
    tree,
  ).mergeStepwise();
}

/** Kurita's method, from a partition into single pixels. */
export function mergeByWard(pixels: Partition): Tree {
  const frame = pixels.frame;
  const tree = new Tree(pixels);
  const scratch = mark();
  const graph = new PixelGraph(pixels);
  if (FewBandsCost.suits(frame))
    new Merger<PixelGraph, FewBandsCost>(graph, new FewBandsCost(frame, graph), tree).mergeStepwise();
  else if (frame.type === SampleType.U8) mergeAs<u8, i32>(frame, graph, tree);
  else if (frame.type === SampleType.U16) mergeAs<u16, i32>(frame, graph, tree);
  else if (frame.type === SampleType.I16) mergeAs<i16, i32>(frame, graph, tree);
  else if (frame.type === SampleType.F32) mergeAs<f32, f64>(frame, graph, tree);
  else mergeAs<f64, f64>(frame, graph, tree);
  release(scratch);
  return tree.index();
}
