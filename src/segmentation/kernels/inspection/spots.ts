// Spots are small nodes of the tree that stand out. They become regions of their own, wherever the cut lies.
import { Span, span, zeros } from '../span';
import { Tree } from '../tree';
import { Family } from './family';
import { norm } from './features';
import { Leaders } from './leaders';
import { Probe } from './probe';
import { clarityOf, salienceOf, stainOf, unlessGlint } from './salience';
import { Shape } from './shape';
import { InspectionStart } from './start';

/** Of the frame's area. */
const LARGEST_SHARE: f32 = 0.03;
/** A spot that is not salient is still a region if it has this clarity, or is a stain of this share of the frame. */
const BLEMISH_CLARITY: f32 = 0.8;
const STAIN_SHARE: f32 = 0.0007;
/** So are this many more, the best of those with this clarity. */
const RUNNERS_UP = 2;
const RUNNER_UP_CLARITY: f32 = 0.3;
/** Probing is dear, so only the most promising nodes of each size get it. Each class is four times the area of the last. */
const SIZE_CLASSES = 16;
const PROBES_PER_CLASS = 14;
/** A small frame gets fewer: one for each so many pixels of its side, though at least half as many. */
const SIDE_PER_PROBE: f32 = 18;
/** A class gets more probes for as long as it finds clear spots, up to a number that grows with the frame. */
const PIXELS_PER_PROBE = 2048;
const PROBES_OF_SMALL_FRAME = 128;
const PROBES_OF_LARGE_FRAME = 1024;
/** A node and its ancestor are the same candidate unless their areas differ by this factor. */
const DISTINCT_AREA: f32 = 1.3;
/** One spot lies in another only if their areas differ by this factor. */
const NESTED_AREA: f32 = 12;
/**
 * Where salient spots of over the first share of the frame together cover the second, and are lighter than a dark belt, they are
 * the goods and no defects. The belt's tone is that of a quarter of the full scale, or less.
 */
const THING_SHARE: f32 = 0.004;
const CROWD_SHARE: f32 = 0.1;
const BELT_TONE: f32 = 128;
/** Where such spots of any kind cover this share, the scene is cluttered, and the faint ones mean nothing. */
const CLUTTER_SHARE: f32 = 0.035;

/** A cheap guess at which nodes are worth probing. */
// @inline
function promiseOf(shape: Shape): f32 {
  const prominence = shape.prominence / shape.perimeter;
  const contrast = norm(shape.contrast) / shape.perimeter;
  // Low for the many fringes that differ on one side only.
  const evenness = min<f32>((contrast * contrast * shape.perimeter) / shape.squares, 1);
  return contrast * evenness * evenness * prominence * sqrt<f32>(sqrt<f32>(shape.area));
}

function mostProbesPerClass(start: InspectionStart): i32 {
  return min(max(start.partition.frame.pixelCount / PIXELS_PER_PROBE, PROBES_OF_SMALL_FRAME), PROBES_OF_LARGE_FRAME);
}

function candidatesByClass(start: InspectionStart, family: Family, minArea: f32): Span<usize> {
  const largest = LARGEST_SHARE * f32(start.partition.frame.pixelCount);
  const classes = span<usize>(SIZE_CLASSES);
  for (let size = 0; size < SIZE_CLASSES; size++)
    classes[size] = changetype<usize>(new Leaders(mostProbesPerClass(start)));
  for (let node = 1; node <= family.nodeCount; node++) {
    const shape = start.shapes[node];
    if (shape.area < minArea || shape.area > largest || !family.parents[node]) continue;
    const promise = promiseOf(shape);
    if (promise > 0) changetype<Leaders>(classes[(31 - clz(i32(shape.area))) >> 1]).offer(promise, node);
  }
  return classes;
}

@unmanaged
export class Spots {
  /** By node: the innermost spot that it lies in, or 0. */
  nodes: Span<i32>;
  /** By node; 0 for any that was not probed. */
  salience: Span<f32>;
  /** By node: whether it is lighter than a dark surround. */
  private liesOnBelt: Span<bool>;
  private family: Family;
  /** Salient spots score from 1, other clear ones from 0 and stains from -1; of those two, the largest lead. */
  private found: Leaders;
  private runnersUp: Leaders = new Leaders(SIZE_CLASSES * PROBES_PER_CLASS);

  constructor(
    private start: InspectionStart,
    tree: Tree,
  ) {
    const family = new Family(tree);
    this.family = family;
    this.found = new Leaders(SIZE_CLASSES * mostProbesPerClass(start));
    this.nodes = zeros<i32>(family.nodeCount + 1);
    this.liesOnBelt = zeros<bool>(family.nodeCount + 1);
    this.salience = zeros<f32>(family.nodeCount + 1);
  }

  find(minArea: f32, detail: f32): Spots {
    const classes = candidatesByClass(this.start, this.family, minArea);
    for (let size = 0; size < SIZE_CLASSES; size++) this.probeClass(changetype<Leaders>(classes[size]), detail);

    const all = this.takeBestFirst(1, 1);
    const taken = this.takeBestFirst(
      this.coveredByLarge(all, true) > CROWD_SHARE ? THING_SHARE : 1,
      this.coveredByLarge(all, false) > CLUTTER_SHARE ? THING_SHARE : 1,
    );

    const nodes = this.nodes;
    for (let i = 0; i < taken.count; i++) {
      nodes[taken.items[i]] = taken.items[i];
    }
    for (let node = this.family.nodeCount; node > 0; node--) {
      if (!nodes[node]) nodes[node] = nodes[this.family.parents[node]];
    }
    return this;
  }

  private shareOf(node: i32): f32 {
    return this.start.shapes[node].area / f32(this.start.partition.frame.pixelCount);
  }

  private coveredByLarge(spots: Leaders, goodsOnly: bool): f32 {
    let covered: f32 = 0;
    for (let i = 0; i < spots.count; i++) {
      if (goodsOnly && !(spots.scores[i] >= 1 && this.liesOnBelt[spots.items[i]])) continue;
      if (this.shareOf(spots.items[i]) > THING_SHARE) covered += this.shareOf(spots.items[i]);
    }
    return covered;
  }

  private probeClass(candidates: Leaders, detail: f32): void {
    const start = this.start;
    const probe = new Probe(start, this.family);
    const probed = new Leaders(candidates.count);
    const strictness: f32 = 1 / sqrt<f32>(detail);
    const leastClarity = RUNNER_UP_CLARITY * strictness;
    const side = sqrt<f32>(f32(start.partition.frame.pixelCount));
    const mostMisses = min(max(i32(side / SIDE_PER_PROBE), PROBES_PER_CLASS / 2), PROBES_PER_CLASS);
    for (let i = 0, misses = 0; i < candidates.count && misses < mostMisses; i++) {
      const node = candidates.items[i];
      if (this.nestsWithAny(node, probed, DISTINCT_AREA)) continue;
      probed.offer(0, node);
      const clarity = clarityOf(start, probe, node, leastClarity);
      const salience = salienceOf(clarity, probe, start.shapes[node]);
      this.salience[node] = salience;
      this.liesOnBelt[node] = probe.lightness > 0 && probe.surroundTone < BELT_TONE;
      const matt = clarity * unlessGlint(probe);
      const share = this.shareOf(node);
      if (salience >= 1) {
        this.found.offer(salience, node);
      } else if (matt >= BLEMISH_CLARITY * strictness) {
        this.found.offer(share, node);
      } else {
        misses++;
        if (share >= STAIN_SHARE && stainOf(start, probe, node, strictness) >= strictness)
          this.found.offer(share - 1, node);
        else if (matt >= RUNNER_UP_CLARITY * strictness) this.runnersUp.offer(matt, node);
      }
    }
  }

  private takeBestFirst(largestOnBelt: f32, largestFaint: f32): Leaders {
    const found = this.found;
    const taken = new Leaders(found.count + RUNNERS_UP);
    for (let i = 0; i < found.count; i++) {
      const node = found.items[i];
      const largest = found.scores[i] <= 0 ? largestFaint : this.liesOnBelt[node] ? largestOnBelt : 1;
      if (this.shareOf(node) > largest || this.nestsWithAny(node, taken, NESTED_AREA)) continue;
      taken.offer(found.scores[i], node);
    }
    const most = taken.count + RUNNERS_UP;
    for (let i = 0; i < this.runnersUp.count && taken.count < most; i++) {
      const node = this.runnersUp.items[i];
      if (this.shareOf(node) <= largestFaint && !this.nestsWithAny(node, taken, Infinity)) taken.offer(-Infinity, node);
    }
    return taken;
  }

  /** Whether it lies in or around one of the others, with their areas within this factor. */
  private nestsWithAny(node: i32, others: Leaders, factor: f32): bool {
    const shapes = this.start.shapes;
    for (let i = 0; i < others.count; i++) {
      const outer = max(node, others.items[i]);
      const inner = min(node, others.items[i]);
      if (this.family.holds(outer, inner) && shapes[outer].area < factor * shapes[inner].area) return true;
    }
    return false;
  }
}
