// The method `inspection`; docs/inspection.md tells it in words.
import { mark, release } from '../arena';
import { BorderGraph } from '../engine/border-graph';
import { Merger } from '../engine/merger';
import { Frame } from '../frame';
import { Joins, Partition } from '../partition';
import { Span, zeros } from '../span';
import { Tree } from '../tree';
import { smoothContours } from './contours';
import { InspectionCost } from './cost';
import { dissolve, Piece } from './dissolve';
import { times } from './features';
import { uniteShapes } from './shape';
import { Spots } from './spots';
import { InspectionStart } from './start';

/** The merges up to this many from the end are taken to lie within things, and so tell what such merges cost in this frame. */
const REFERENCE_MERGES: f32 = 200;
/** A frame of more pixels than this may hold more things, so that number grows with it, up to a point. */
const REFERENCE_PIXELS: f32 = 1.2e6;
const MOST_GROWTH: f32 = 8;
/** The cut comes before the first merge that costs this many times the dearest of those. */
const CLIMB = 3.6;
/** It is higher in a busy frame, where more of what differs is texture. */
const CLIMB_PER_GRAIN = 0.18;

/** ../../methods.ts reads these fields in this order. */
@unmanaged
export class Findings {
  constructor(
    public partition: Partition,
    /** By label. */
    public salience: Span<f32>,
  ) {}
}

export function startByWatershed(frame: Frame): InspectionStart {
  return new InspectionStart(frame);
}

export function mergeByInspection(start: InspectionStart): Tree {
  const tree = new Tree(start.partition);
  const scratch = mark();
  new Merger<BorderGraph, InspectionCost>(
    new BorderGraph(start.borders),
    new InspectionCost(start),
    tree,
  ).mergeStepwise();
  release(scratch);
  uniteShapes(start.shapes, tree);
  return tree.index();
}

function mergesBeforeClimb(tree: Tree, grain: f32, detail: f32): i32 {
  const growth = min(max<f32>(f32(tree.start.frame.validCount) / REFERENCE_PIXELS, 1), MOST_GROWTH);
  let merges = 0;
  let dearest = 0.0;
  for (; merges < tree.mergeCount - i32(REFERENCE_MERGES * growth * detail); merges++)
    dearest = max(dearest, tree.costs[merges]);
  while (merges < tree.mergeCount && tree.costs[merges] <= (CLIMB + CLIMB_PER_GRAIN * grain) * dearest) merges++;
  return merges;
}

/** The cut with the spots taken out of it, which can leave a region in several parts. */
function cutAroundSpots(start: InspectionStart, cut: Joins, spots: Spots): Joins {
  const joins = new Joins(cut.count);
  for (let index = 0; index < start.borders.count; index++) {
    const low = start.borders.at(index).low;
    const high = start.borders.at(index).high;
    if (spots.nodes[low] !== spots.nodes[high]) continue;
    if (spots.nodes[low] || cut.newLabels[low] === cut.newLabels[high]) joins.join(low, high);
  }
  return joins.settle();
}

function piecesOf(start: InspectionStart, joins: Joins, spots: Spots): Span<Piece> {
  const pieces = zeros<Piece>(joins.newCount + 1);
  for (let label = 1; label <= joins.count; label++) {
    const piece = pieces[joins.newLabels[label]];
    piece.sum = f32x4.add(piece.sum, times(start.means[label], start.shapes[label].area));
    piece.area += start.shapes[label].area;
    piece.rim += start.shapes[label].rim;
    piece.isSpot = spots.nodes[label] !== 0;
  }
  return pieces;
}

export function finishInspection(start: InspectionStart, tree: Tree, detail: f32, minArea: f32): Findings {
  const partition = new Partition(start.partition.frame);
  const findings = new Findings(partition, zeros<f32>(start.partition.count + 1));
  const scratch = mark();
  const spots = new Spots(start, tree).find(minArea, detail);
  const joins = cutAroundSpots(start, tree.joinsAfter(mergesBeforeClimb(tree, start.grain, detail)), spots);
  partition.relabel(start.partition, joins);
  const dissolved = dissolve(start, partition, piecesOf(start, joins, spots), detail, minArea);
  partition.relabel(partition, dissolved);
  joins.extend(dissolved);
  const newLabels = smoothContours(start, partition, minArea);

  for (let label = 1; label <= joins.count; label++) {
    const region = newLabels[joins.newLabels[label]];
    findings.salience[region] = max(findings.salience[region], spots.salience[spots.nodes[label]]);
  }
  release(scratch);
  return findings;
}
