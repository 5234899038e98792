import { mark, release } from '../arena';
import { Borders, traceBorders } from '../borders';
import { BorderGraph } from '../engine/border-graph';
import { Merger } from '../engine/merger';
import { Frame } from '../frame';
import { Partition } from '../partition';
import { Tree } from '../tree';
import { GradientSums } from './contours';
import { DistanceD } from './distance';
import { gradientMagnitude } from './gradient';
import { growAndFillHoles } from './growth';
import { splitAndMerge } from './quadtree';

/** A batch takes the pairs up to this share of the largest D. */
const BATCH_SHARE = 1e-4;

@unmanaged
export class PerceptualStart {
  constructor(
    public partition: Partition,
    public borders: Borders,
  ) {}
}

/** The paper's section 2. */
export function startByQuadtree(frame: Frame): PerceptualStart {
  const partition = new Partition(frame);
  splitAndMerge(partition);
  const borders = traceBorders<GradientSums>(partition, 1, new GradientSums(gradientMagnitude(frame)));
  growAndFillHoles(partition, borders);
  // Growth leaves few of the borders, and nothing lies beyond them.
  release(changetype<usize>(borders.at(borders.count)));
  return new PerceptualStart(partition, borders);
}

/** The paper's section 3, or in batches its section 5. */
export function mergeByD(start: PerceptualStart, inBatches: bool): Tree {
  const tree = new Tree(start.partition);
  const scratch = mark();
  const merger = new Merger<BorderGraph, DistanceD>(
    new BorderGraph(start.borders),
    new DistanceD(start.partition),
    tree,
  );
  if (inBatches) merger.mergeInBatches(BATCH_SHARE);
  else merger.mergeStepwise();
  release(scratch);
  return tree.index();
}
