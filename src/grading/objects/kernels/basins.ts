// A watershed of the gradient, whose basins then merge across their weakest borders. ../basins.ts reads these classes' fields in order.
import { mark, release } from '../../../segmentation/kernels/arena';
import { Joins } from '../../../segmentation/kernels/partition';
import { copyVectors, laneSum, square } from '../../../segmentation/kernels/simd';
import { Span, span, zeros } from '../../../segmentation/kernels/span';

/** Sums over a basin's blocks. */
@unmanaged
class Basin {
  look: v128;
  area: f32;
  /** For goods, and against the belt. */
  evidence: f32;
  /** Its sides on the frame's edge or on invalid blocks. */
  rim: f32;
  x: f32;
  y: f32;
  gradient: f32;
  /** The least mean gradient of its borders, within a round of merging. */
  weakest: f32;
  /** From `sumOutlines`: the length of all its borders, and the length and the gradient of those with the belt. */
  perimeter: f32;
  beltLength: f32;
  beltGradient: f32;
  padding: f32;
  morePadding: f32;
}

@unmanaged
class Border {
  low: i32;
  high: i32;
  /** The sum of the gradient along it. */
  gradient: f32;
  length: f32;
}

@unmanaged
export class Basins {
  constructor(
    public count: i32,
    public borderCount: i32,
    /** From 1. */
    public basins: Span<Basin>,
    public borders: Span<Border>,
    /** By block, and infinite on invalid ones. */
    public gradient: Span<f32>,
    /** By block: its first basin, or 0 for an invalid one. */
    public labels: Span<i32>,
    /** By first basin: the one that it is now a part of. */
    public merged: Joins,
  ) {}
}

/** The length of the step from one neighbour to the other, both ways. An invalid neighbour counts as the block itself. */
function gradientOf(looks: Span<v128>, valid: Span<u8>, width: i32, height: i32): Span<f32> {
  const gradient = span<f32>(width * height);
  for (let y = 0, at = 0; y < height; y++) {
    const up = y > 0 ? width : 0;
    const down = y < height - 1 ? width : 0;
    for (let x = 0; x < width; x++, at++) {
      const left = at - (i32(x > 0) & valid[at - 1]);
      const right = at + (i32(x < width - 1) & valid[at + 1]);
      const across = square(f32x4.sub(looks[right], looks[left]));
      const along = square(f32x4.sub(looks[at + down * valid[at + down]], looks[at - up * valid[at - up]]));
      gradient[at] = valid[at] ? sqrt(laneSum(f32x4.add(across, along))) : Infinity;
    }
  }
  return gradient;
}

/** Orders neighbours by their distance in look, with the index in the low bits. One that is not downhill comes last. */
// @inline
function rank(looks: Span<v128>, at: i32, other: i32, isDownhill: bool): u64 {
  const distance = reinterpret<u32>(laneSum(square(f32x4.sub(looks[at], looks[other]))));
  return select<u64>((u64(distance) << 32) | u64(other), u64.MAX_VALUE, isDownhill);
}

/** Each block drains to the most alike of its lower neighbours, so one on an edge goes to the side that it resembles. */
function drain(looks: Span<v128>, gradient: Span<f32>, width: i32, height: i32, labels: Span<i32>): i32 {
  const next = span<i32>(width * height);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const here = gradient[at];
      let best = u64.MAX_VALUE;
      // A tie drains backwards only, so no path is a loop.
      if (x > 0) best = rank(looks, at, at - 1, gradient[at - 1] <= here);
      if (y > 0) best = min(best, rank(looks, at, at - width, gradient[at - width] <= here));
      if (x < width - 1) best = min(best, rank(looks, at, at + 1, gradient[at + 1] < here));
      if (y < height - 1) best = min(best, rank(looks, at, at + width, gradient[at + width] < here));
      next[at] = select(at, i32(best), best === u64.MAX_VALUE);
    }
  }
  let count = 0;
  for (let at = 0; at < width * height; at++) {
    if (labels[at] || gradient[at] === Infinity) continue;
    let end = at;
    while (!labels[end] && next[end] !== end) end = next[end];
    if (!labels[end]) labels[end] = ++count;
    for (let passed = at; passed !== end; passed = next[passed]) labels[passed] = labels[end];
  }
  return count;
}

/** Adds up the borders between the same two basins, and drops those within one. */
function gatherBorders(graph: Basins, newLabels: Span<i32>): void {
  const scratch = mark();
  const borders = graph.borders;
  const latest = zeros<i32>(graph.count + 1);
  const earlier = span<i32>(graph.borderCount);
  let count = 0;
  for (let index = 0, end = graph.borderCount; index < end; index++) {
    const border = borders[index];
    const low = min(newLabels[border.low], newLabels[border.high]);
    const high = max(newLabels[border.low], newLabels[border.high]);
    if (low === high) continue;
    const gradient = border.gradient;
    const length = border.length;
    let known = latest[high] - 1;
    while (known >= 0 && borders[known].low !== low) known = earlier[known];
    if (known >= 0) {
      borders[known].gradient += gradient;
      borders[known].length += length;
      continue;
    }
    earlier[count] = latest[high] - 1;
    setBorder(borders[count], low, high, gradient, length);
    latest[high] = ++count;
  }
  graph.borderCount = count;
  release(scratch);
}

// @inline
function setBorder(border: Border, low: i32, high: i32, gradient: f32, length: f32): void {
  border.low = low;
  border.high = high;
  border.gradient = gradient;
  border.length = length;
}

/** The gradient at a border. Two blocks side by side along one edge have a high gradient, but no step between them. */
// @inline
function stepAt(looks: Span<v128>, gradient: Span<f32>, a: i32, b: i32): f32 {
  const step = sqrt(laneSum(square(f32x4.sub(looks[a], looks[b]))));
  return min(max(gradient[a], gradient[b]), 4 * step);
}

/** A look is a block's four channels, weighted so that their distances can be compared. `outline` is a gradient. */
export function findBasins(
  looks: Span<v128>,
  evidence: Span<f32>,
  valid: Span<u8>,
  width: i32,
  height: i32,
  outline: f32,
): Basins {
  const gradient = gradientOf(looks, valid, width, height);
  const labels = zeros<i32>(width * height);
  const count = drain(looks, gradient, width, height, labels);
  const basins = zeros<Basin>(count + 1);
  const borders = span<Border>(2 * width * height + 1);
  let found = 0;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const label = labels[at];
      const right = x < width - 1 ? labels[at + 1] : 0;
      const below = y < height - 1 ? labels[at + width] : 0;
      if (!label) {
        basins[right].rim++;
        basins[below].rim++;
        continue;
      }
      const basin = basins[label];
      basin.look = f32x4.add(basin.look, looks[at]);
      basin.area++;
      // A block on an outline is a blend that looks like no belt, whichever side it lies on.
      basin.evidence += evidence[at] * select<f32>(0.25, 1, gradient[at] > outline);
      basin.x += f32(x);
      basin.y += f32(y);
      basin.gradient += gradient[at];
      if (!x || !y || !right || !below) basin.rim += f32(i32(!x) + i32(!y) + i32(!right) + i32(!below));
      if (right && right !== label) setBorder(borders[found++], label, right, stepAt(looks, gradient, at, at + 1), 1);
      if (below && below !== label)
        setBorder(borders[found++], label, below, stepAt(looks, gradient, at, at + width), 1);
    }
  }
  const graph = new Basins(count, found, basins, borders, gradient, labels, new Joins(count));
  gatherBorders(graph, graph.merged.newLabels);
  return graph;
}

// @inline
function addBasin(sum: Basin, part: Basin): void {
  sum.look = f32x4.add(sum.look, part.look);
  sum.area += part.area;
  sum.evidence += part.evidence;
  sum.rim += part.rim;
  sum.x += part.x;
  sum.y += part.y;
  sum.gradient += part.gradient;
}

/** Goods and belt join only across a faint border, or one twice as strong if either is in doubt: within a nat a block. */
// @inline
function holds(a: Basin, b: Basin, strength: f32, faint: f32): bool {
  if (strength <= faint) return false;
  return (
    a.evidence * b.evidence < 0 && (strength > 2 * faint || (abs(a.evidence) > a.area && abs(b.evidence) > b.area))
  );
}

/** Joins each basin across its weakest border that does not hold, if the mean gradient there is under `limit`. */
export function mergeBasins(graph: Basins, limit: f32, faint: f32): void {
  const scratch = mark();
  const basins = graph.basins;
  const borders = graph.borders;
  const strengths = span<f32>(graph.borderCount);
  for (let label = 1; label <= graph.count; label++) basins[label].weakest = limit;
  for (let index = 0; index < graph.borderCount; index++) {
    const a = basins[borders[index].low];
    const b = basins[borders[index].high];
    let strength = borders[index].gradient / borders[index].length;
    if (holds(a, b, strength, faint)) strength = Infinity;
    strengths[index] = strength;
    a.weakest = select(strength, a.weakest, strength < a.weakest);
    b.weakest = select(strength, b.weakest, strength < b.weakest);
  }
  const joins = new Joins(graph.count);
  for (let index = 0; index < graph.borderCount; index++) {
    const border = borders[index];
    const strength = strengths[index];
    if (strength !== basins[border.low].weakest && strength !== basins[border.high].weakest) continue;
    const low = min(joins.root(border.low), joins.root(border.high));
    const high = max(joins.root(border.low), joins.root(border.high));
    const a = basins[low];
    const b = basins[high];
    // Earlier joins of this round may have changed them.
    if (low === high || holds(a, b, strength, faint)) continue;
    addBasin(a, b);
    b.area = 0;
    joins.join(low, high);
  }
  const newLabels = joins.settle().newLabels;
  for (let label = 1; label <= graph.count; label++) {
    if (basins[label].area) copyVectors(basins.from(newLabels[label]).as<v128>(), basins.from(label).as<v128>(), 4);
  }
  graph.count = joins.newCount;
  graph.merged.extend(joins);
  gatherBorders(graph, newLabels);
  release(scratch);
}

/** Gives each block the value that its basin now has in `values`, and an invalid one that of 0. */
export function paintBasins(out: Span<i32>, graph: Basins, blocks: i32, values: Span<i32>): void {
  const labels = graph.labels;
  const merged = graph.merged.newLabels;
  for (let at = 0; at < blocks; at++) out[at] = values[merged[labels[at]]];
}

// @inline
function addOutline(basin: Basin, other: Basin, border: Border): void {
  const isBelt = f32(other.evidence <= 0);
  basin.perimeter += border.length;
  basin.beltLength += isBelt * border.length;
  basin.beltGradient += isBelt * border.gradient;
}

export function sumOutlines(graph: Basins): void {
  const basins = graph.basins;
  for (let label = 1; label <= graph.count; label++) {
    const basin = basins[label];
    basin.perimeter = basin.beltLength = basin.beltGradient = 0;
  }
  for (let index = 0; index < graph.borderCount; index++) {
    const border = graph.borders[index];
    addOutline(basins[border.low], basins[border.high], border);
    addOutline(basins[border.high], basins[border.low], border);
  }
}
