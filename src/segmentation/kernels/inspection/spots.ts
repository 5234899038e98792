// Spots are small nodes of the tree that stand out. They become regions of their own, wherever the cut lies.
import { Span, span, zeros } from '../span';
import { Tree } from '../tree';
import { Family } from './family';
import { norm } from './features';
import { Leaders } from './leaders';
import { Probe, wholeness } from './probe';
import { Shape } from './shape';
import { InspectionStart } from './start';

/** Of the frame's area. */
const LARGEST_SHARE: f32 = 0.03;
/** A spot that is not salient is still a region if it has this salience and this share of the frame's area. */
const BLEMISH_SALIENCE: f32 = 0.7;
const BLEMISH_SHARE: f32 = 0.001;
/** Probing is dear, so only the most promising nodes of each size get it. Each class is four times the area of the last. */
const SIZE_CLASSES = 16;
const PROBES_PER_CLASS = 14;
/** A class gets more probes for as long as it finds salient spots, up to this many. */
const MOST_PROBES_PER_CLASS = 256;
/** A node and its ancestor are the same candidate unless their areas differ by this factor. */
const DISTINCT_AREA: f32 = 1.3;

// @inline
function promiseOf(shape: Shape): f32 {
  const prominence = shape.prominence / shape.perimeter;
  const contrast = norm(shape.contrast) / shape.perimeter;
  return contrast * prominence * prominence * sqrt<f32>(sqrt<f32>(shape.area)) * wholeness(shape);
}

function candidatesByClass(start: InspectionStart, family: Family, minArea: f32): Span<usize> {
  const largest = LARGEST_SHARE * f32(start.partition.frame.pixelCount);
  const classes = span<usize>(SIZE_CLASSES);
  for (let size = 0; size < SIZE_CLASSES; size++) classes[size] = changetype<usize>(new Leaders(MOST_PROBES_PER_CLASS));
  for (let node = 1; node <= family.nodeCount; node++) {
    const shape = start.shapes[node];
    if (shape.area < minArea || shape.area > largest || !family.parents[node]) continue;
    const promise = promiseOf(shape);
    if (promise > 0) changetype<Leaders>(classes[(31 - clz(i32(shape.area))) >> 1]).offer(promise, node);
  }
  return classes;
}

function repeatsAny(family: Family, shapes: Span<Shape>, node: i32, others: Span<i32>, count: i32): bool {
  for (let i = 0; i < count; i++) {
    const outer = max(node, others[i]);
    const inner = min(node, others[i]);
    if (family.holds(outer, inner) && shapes[outer].area < DISTINCT_AREA * shapes[inner].area) return true;
  }
  return false;
}

@unmanaged
export class Spots {
  /** By start label: the node of the spot that it lies in, or 0. */
  nodes: Span<i32>;
  /** By node. */
  isSalient: Span<bool>;
  private found: Leaders = new Leaders(SIZE_CLASSES * MOST_PROBES_PER_CLASS);

  constructor(start: InspectionStart, tree: Tree, minArea: f32, sensitivity: f32) {
    const family = new Family(tree);
    this.nodes = zeros<i32>(family.nodeCount + 1);
    this.isSalient = zeros<bool>(family.nodeCount + 1);
    const classes = candidatesByClass(start, family, minArea);
    for (let size = 0; size < SIZE_CLASSES; size++) {
      this.probeClass(start, family, changetype<Leaders>(classes[size]), sensitivity);
    }
    this.takeBestFirst(family);
  }

  private probeClass(start: InspectionStart, family: Family, candidates: Leaders, sensitivity: f32): void {
    const probe = new Probe(start, family);
    const probed = span<i32>(candidates.count);
    const blemishArea = BLEMISH_SHARE * f32(start.partition.frame.pixelCount);
    for (let i = 0, count = 0, misses = 0; i < candidates.count && misses < PROBES_PER_CLASS; i++) {
      const node = candidates.items[i];
      if (repeatsAny(family, start.shapes, node, probed, count)) continue;
      probed[count++] = node;
      const salience = sensitivity * probe.salienceOf(node);
      if (salience < 1) misses++;
      if (salience >= (start.shapes[node].area < blemishArea ? 1 : BLEMISH_SALIENCE)) this.found.offer(salience, node);
    }
  }

  /** Spots never nest. */
  private takeBestFirst(family: Family): void {
    const found = this.found;
    const taken = span<i32>(found.count);
    for (let i = 0, count = 0; i < found.count; i++) {
      const node = found.items[i];
      let isFree = true;
      for (let j = 0; j < count && isFree; j++) isFree = !family.holds(max(node, taken[j]), min(node, taken[j]));
      if (!isFree) continue;
      taken[count++] = node;
      this.nodes[node] = node;
      this.isSalient[node] = found.scores[i] >= 1;
    }
    for (let node = family.nodeCount; node > 0; node--) {
      if (!this.nodes[node]) this.nodes[node] = this.nodes[family.parents[node]];
    }
  }
}
