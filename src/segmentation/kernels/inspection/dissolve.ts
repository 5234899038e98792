// Drops the borders that only shading or noise made. It is a second merging, of the few regions that the cut leaves.
import { Border, Borders, traceBorders } from '../borders';
import { Crossings } from '../crossings';
import { BorderGraph } from '../engine/border-graph';
import { Merger } from '../engine/merger';
import { Joins, Partition } from '../partition';
import { laneSum, square } from '../simd';
import { Span } from '../span';
import { Tree } from '../tree';
import { colourOf, lightAt, norm, times, toneOf } from './features';
import { Maps } from './maps';
import { CONTRAST_SPAN, InspectionStart } from './start';

/**
 * A border's step is a weighted sum of the differences across it at three spans. A step adds the same to each and a
 * slope adds in proportion to the span, so these weights keep the one and all but cancel the other.
 */
const NEAR_SPAN: f32 = 3;
const FAR_SPAN: f32 = 19;
const NEAR_WEIGHT: f32 = 0.66;
const MIDDLE_WEIGHT: f32 = 0.24;
const FAR_WEIGHT: f32 = -0.23;
/** Of colour's square in a step. */
const COLOUR_SHARE: f32 = 0.25;
/** A change of material adds to a border's strength, however soft the border is. */
const MATERIAL_WEIGHT: f32 = 0.7;
/** The lit side of one material may be this much richer in colour than its shaded side. */
const RICHEST: f32 = 1.4;
/** The borders of a region thinner than this count for less, in proportion: slivers line every soft edge. */
const SLIVER_THICKNESS: f32 = 7;
/** A region thinner than this joins a neighbour from which it differs by less than this share of their border's contrast. */
const FRINGE_THICKNESS: f32 = 4;
const FRINGE_SHARE: f32 = 0.7;
/** A border must have this share of the contrast of the outline around both its regions, such as the fruit's... */
const OUTLINE_SHARE: f32 = 0.43;
/** ...up to this contrast, since a black backdrop does not deepen the shading... */
const MOST_OUTLINE: f32 = 175;
/** ...plus this share of the frame's grain. The frame's edge is part of that outline, with no contrast. */
const GRAIN_SHARE: f32 = 0.4;

/** A region of the cut. */
@unmanaged
export class Piece {
  /** Of its pixels' features. */
  sum: v128;
  area: f32;
  /** As in `Shape`. */
  perimeter: f32;
  rim: f32;
  /** Summed along the perimeter. */
  contrast: f32;
  isSpot: bool;

  @inline get mean(): v128 {
    return times(this.sum, 1 / this.area);
  }

  @inline get thickness(): f32 {
    return (2 * this.area) / (this.perimeter + this.rim);
  }
}

/** Signed, from the lower label to the higher, so that texture cancels along a border. */
@unmanaged
class StepSums {
  constructor(
    private maps: Maps,
    private labels: Span<i32>,
  ) {}

  add(crossings: Crossings, crossed: Span<usize>): void {
    const maps = this.maps;
    const nearReach = maps.reachOf(NEAR_SPAN);
    const middleReach = maps.reachOf(CONTRAST_SPAN);
    const farReach = maps.reachOf(FAR_SPAN);
    for (let i = 0; i < crossings.count; i++) {
      const pixel = crossings.pixels[i];
      const border = changetype<Border>(crossed[i]);
      const sign: f32 = this.labels[pixel] === border.low ? 1 : -1;
      const near = times(maps.stepAcross(crossings, pixel, nearReach), NEAR_WEIGHT);
      const middle = maps.stepAcross(crossings, pixel, middleReach);
      const far = times(maps.stepAcross(crossings, pixel, farReach), FAR_WEIGHT);
      const sums = border.sums;
      sums[0] = f32x4.add(sums[0], times(f32x4.add(f32x4.add(near, far), times(middle, MIDDLE_WEIGHT)), sign));
      sums[1] = f32x4.add(sums[1], times(middle, sign));
      sums[2] = f32x4.add(sums[2], f32x4.splat(maps.prominenceAcross(crossings, pixel)));
    }
  }
}

/** What a border's sums become once it is traced. */
@unmanaged
class Evidence {
  step: f32;
  contrast: f32;
  prominence: f32;
}

// @inline
function evidenceOf(border: Border): Evidence {
  return changetype<Evidence>(border.sums);
}

/** The difference in colour that light cannot explain: light leaves the hue alone, and gloss only pales the lighter side. */
function changeOfMaterial(a: v128, b: v128): f32 {
  const lighter = toneOf(a) > toneOf(b) ? a : b;
  const darker = toneOf(a) > toneOf(b) ? b : a;
  const dimming = lightAt(toneOf(darker)) / lightAt(toneOf(lighter));
  const colour = colourOf(darker);
  const bestFit = laneSum(f32x4.mul(colourOf(lighter), colour)) / (laneSum(square(colour)) + 1e-3);
  return norm(f32x4.sub(colourOf(lighter), times(colour, min(max(bestFit, dimming * dimming), RICHEST))));
}

/** Under 1 where a thin region is only the mixed pixels of an edge. A crack differs by more than the contrast across it. */
function fringeScore(a: Piece, b: Piece, border: Border): f32 {
  const contrast = evidenceOf(border).contrast / f32(border.length);
  if (min(a.thickness, b.thickness) >= FRINGE_THICKNESS || contrast === 0) return Infinity;
  return norm(f32x4.sub(a.mean, b.mean)) / (FRINGE_SHARE * contrast);
}

/** A border's strength as a share of what it needs to stay. */
@unmanaged
class Faintness {
  constructor(
    private pieces: Span<Piece>,
    private noise: f32,
    private detail: f32,
    private minArea: f32,
  ) {}

  between(region: i32, neighbour: i32, border: Border): f64 {
    const a = this.pieces[region];
    const b = this.pieces[neighbour];
    const share = f64(min(this.shareOfNeed(a, b, border), fringeScore(a, b, border)));
    if (share < 1 && a.isSpot === b.isSpot) return share;
    // Regions that are too small go last, across their faintest border.
    return min(a.area, b.area) < this.minArea ? 1 + share : Infinity;
  }

  private shareOfNeed(a: Piece, b: Piece, border: Border): f32 {
    const length = f32(border.length);
    const evidence = evidenceOf(border);
    const prominence = evidence.prominence / length;
    const edge = (evidence.step / length) * prominence * sqrt<f32>(prominence);
    const thickness = min<f32>(min(a.thickness, b.thickness) / SLIVER_THICKNESS, 1);
    const strength = (edge + MATERIAL_WEIGHT * changeOfMaterial(a.mean, b.mean)) * thickness;
    const outlineLength = a.perimeter + b.perimeter - 2 * length + a.rim + b.rim;
    const outline = max<f32>(a.contrast + b.contrast - 2 * evidence.contrast, 0) / outlineLength;
    return (this.detail * strength) / (OUTLINE_SHARE * min(outline, MOST_OUTLINE) + this.noise);
  }

  join(kept: i32, absorbed: i32, border: Border): void {
    const union = this.pieces[kept];
    const other = this.pieces[absorbed];
    union.sum = f32x4.add(union.sum, other.sum);
    union.area += other.area;
    union.perimeter += other.perimeter - 2 * f32(border.length);
    union.rim += other.rim;
    union.contrast += other.contrast - 2 * evidenceOf(border).contrast;
    union.isSpot = union.isSpot || other.isSpot;
  }

  // The regions are few, so a hub may price all its neighbours each time.
  remember(_hub: i32, anchor: usize): usize {
    return anchor;
  }

  drift(_hub: i32, _anchor: usize): f64 {
    return Infinity;
  }

  steepness(_hub: i32, _neighbour: i32, _border: Border, _cost: f64): f64 {
    return Infinity;
  }

  areTwins(_a: i32, _b: i32): bool {
    return false;
  }
}

function weighBorders(start: InspectionStart, partition: Partition, pieces: Span<Piece>): Borders {
  const borders = traceBorders<StepSums>(partition, 3, new StepSums(start.maps, partition.labels));
  for (let index = 0; index < borders.count; index++) {
    const border = borders.at(index);
    const step = border.sums[0];
    const evidence = evidenceOf(border);
    evidence.contrast = norm(border.sums[1]);
    // A step beyond the contrast comes from another edge, within the far span.
    evidence.step = min(
      sqrt<f32>(toneOf(step) * toneOf(step) + COLOUR_SHARE * laneSum(square(colourOf(step)))),
      evidence.contrast,
    );
    evidence.prominence = f32x4.extract_lane(border.sums[2], 0);
    for (let side = 0; side < 2; side++) {
      const piece = pieces[side ? border.high : border.low];
      piece.perimeter += f32(border.length);
      piece.contrast += evidence.contrast;
    }
  }
  return borders;
}

/** Which regions become one. `pieces` come with their areas, rims and `isSpot`, and are used up. */
export function dissolve(
  start: InspectionStart,
  partition: Partition,
  pieces: Span<Piece>,
  detail: f32,
  minArea: f32,
): Joins {
  const borders = weighBorders(start, partition, pieces);
  const cost = new Faintness(pieces, GRAIN_SHARE * start.grain, detail, minArea);
  const tree = new Tree(partition);
  new Merger<BorderGraph, Faintness>(new BorderGraph(borders), cost, tree).mergeStepwise();
  return tree.index().joinsAfter(tree.mergeCount);
}
