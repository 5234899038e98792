// The regions that a click can mean, from the smallest under the pointer to the whole picture. It runs in the browser.
import type { LabelTree } from '../../shared/contracts/label-tree.ts';

/** The labels whose key is at most `limit`. */
export interface Step {
  keys: Float64Array;
  limit: number;
  /** In pixels. */
  area: number;
}

export interface Growth {
  /** By rising area. */
  steps: Step[];
  /** The place of the node that stands apart best, which a click takes. */
  natural: number;
}

/** Each step has about this many times the area of the one before. */
const stepRatio = 1.25;
/** A node stands apart if the count of regions falls by this factor while it stays whole. */
const leastStanding = 2;

export class RegionTree {
  readonly map: LabelTree;
  /** Nodes up to `regionCount` are the labels, and each later one is a merge. A root's parent is 0. */
  readonly #parents: Uint32Array;
  readonly #areas: Float64Array;
  /** The sums of each label's columns and rows. */
  readonly #sums: [Float64Array, Float64Array];

  constructor(map: LabelTree) {
    const { width, height, labels, regionCount, merges } = map;
    const nodeCount = 1 + regionCount + merges.length / 2;
    const [parents, areas] = [new Uint32Array(nodeCount), new Float64Array(nodeCount)];
    const [xs, ys] = [new Float64Array(regionCount + 1), new Float64Array(regionCount + 1)];
    for (let y = 0, pixel = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const label = labels[pixel++] as number;
        (areas[label] as number)++;
        (xs[label] as number) += x;
        (ys[label] as number) += y;
      }
    }

    const tops = Uint32Array.from({ length: nodeCount }, (_, node) => node);
    const topOf = (node: number) => {
      while (tops[node] !== node) node = tops[node] = tops[tops[node] as number] as number;
      return node;
    };
    for (let merge = 0, node = regionCount + 1; node < nodeCount; merge += 2, node++) {
      const [a, b] = [topOf(merges[merge] as number), topOf(merges[merge + 1] as number)];
      tops[a] = tops[b] = parents[a] = parents[b] = node;
      areas[node] = (areas[a] as number) + (areas[b] as number);
    }
    [this.map, this.#parents, this.#areas, this.#sums] = [map, parents, areas, [xs, ys]];
  }

  /** The label at a point of the map, or 0. */
  labelAt(x: number, y: number): number {
    const { width, height, labels } = this.map;
    return x >= 0 && y >= 0 && x < width && y < height ? (labels[Math.floor(y) * width + Math.floor(x)] as number) : 0;
  }

  /**
   * The nodes above `label` that stand apart are steps as they are. The other nodes often run far along a grain or a rim,
   * so the steps between take each label by both its distance and the size of the first node that holds it too.
   * The natural step has at most `largestShare` of the picture.
   */
  growthFrom(label: number, largestShare: number): Growth {
    const above: number[] = [];
    for (let node = label; node; node = this.#parents[node] as number) above.push(node);
    const joinAreas = this.#joinAreas(above);
    const fitting = above.filter((node) => this.#areaOf(node) <= largestShare * this.map.labels.length);
    // Size counts a little, or a click on a rough patch would take one of its specks.
    const appealOf = (node: number) => Math.log(this.#standingOf(node)) * this.#areaOf(node) ** 0.25;
    const natural = fitting.reduce((a, b) => (appealOf(b) > appealOf(a) ? b : a), label);
    const nodes = above
      .filter((node) => node === natural || this.#standingOf(node) >= leastStanding)
      .map((node) => ({ keys: joinAreas, limit: this.#areaOf(node), area: this.#areaOf(node) }));

    const from = this.#centreOf(label);
    const keys = joinAreas.map((area, other) => {
      const { x, y } = this.#centreOf(other);
      return Math.sqrt(area) * (1 + Math.hypot(x - from.x, y - from.y));
    });
    const reachable = [...keys.keys()].filter((other) => Number.isFinite(keys[other]));
    const between: Step[] = [];
    let area = 0;
    for (const other of reachable.sort((a, b) => (keys[a] as number) - (keys[b] as number))) {
      area += this.#areaOf(other);
      if (area >= stepRatio * (between.at(-1)?.area ?? 0) || other === reachable.at(-1))
        between.push({ keys, limit: keys[other] as number, area });
    }
    const isDistinct = (step: Step) => nodes.every((node) => node.area !== step.area);
    const steps = [...nodes, ...between.filter(isDistinct)].sort((a, b) => a.area - b.area);
    return { steps, natural: steps.findIndex((step) => step.area === this.#areaOf(natural)) };
  }

  /** One byte a pixel, and 1 in the step's region. */
  maskOf({ keys, limit }: Step): Uint8Array {
    const { labels } = this.map;
    const mask = new Uint8Array(labels.length);
    for (let pixel = 0; pixel < mask.length; pixel++) {
      if ((keys[labels[pixel] as number] as number) <= limit) mask[pixel] = 1;
    }
    return mask;
  }

  /** For each label, the area of the first node among `above` that holds it. Infinite where none does. */
  #joinAreas(above: number[]): Float64Array {
    const areas = new Float64Array(this.#parents.length);
    areas[0] = Number.POSITIVE_INFINITY;
    for (const node of above) areas[node] = this.#areaOf(node);
    for (let node = areas.length - 1; node > 0; node--) areas[node] ||= areas[this.#parents[node] as number] as number;
    return areas.subarray(0, this.map.regionCount + 1);
  }

  #areaOf(node: number): number {
    return this.#areas[node] as number;
  }

  #centreOf(label: number) {
    const [xs, ys] = this.#sums;
    return { x: (xs[label] as number) / this.#areaOf(label), y: (ys[label] as number) / this.#areaOf(label) };
  }

  /** By what factor the count of regions falls while the node stays whole. */
  #standingOf(node: number): number {
    const countAt = (made: number) => this.#parents.length - Math.max(made, this.map.regionCount) + 1;
    return countAt(node) / countAt(this.#parents[node] || node);
  }
}
