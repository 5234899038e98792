// The regions that a click can mean, from the smallest under the pointer to the whole picture. It runs in the browser.
import type { LabelTree } from '../../shared/contracts/label-tree.ts';

export interface Step {
  /** In pixels. */
  area: number;
  /** One byte a pixel, and 1 in the region. */
  mask: () => Uint8Array;
}

export interface Growth {
  /** By rising area. */
  steps: Step[];
  /** The place of the step that a click takes. */
  natural: number;
}

/** Each step has about this many times the area of the one before. */
const stepRatio = 1.25;
const leastArea = 9;
/** A node stands apart if the count of regions falls by this factor while it stays whole. */
const leastStanding = 2;

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/** The leading bits of a positive float rise as its logarithm does, and cost a fraction of `Math.log`. */
function rankOf(value: number): number {
  float[0] = value;
  return (floatBits[0] as number) >>> 19;
}
const unreachable = rankOf(Number.POSITIVE_INFINITY);

export class RegionTree {
  readonly map: LabelTree;
  /** Nodes up to `regionCount` are the labels, and each later one is a merge. A root's parent is 0. */
  readonly #parents: Uint32Array;
  readonly #areas: Float64Array;

  constructor(map: LabelTree) {
    const { labels, regionCount, merges } = map;
    const nodeCount = 1 + regionCount + merges.length / 2;
    const [parents, areas] = [new Uint32Array(nodeCount), new Float64Array(nodeCount)];
    for (let pixel = 0; pixel < labels.length; pixel++) (areas[labels[pixel] as number] as number)++;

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
    [this.map, this.#parents, this.#areas] = [map, parents, areas];
  }

  /** The node around a point that a click takes, which has at most `largestShare` of the picture. 0 where there is none. */
  naturalAt(x: number, y: number, largestShare: number): number {
    // Size counts a little, or a click on a rough patch would take one of its specks.
    const appealOf = (node: number) => Math.log(this.#standingOf(node)) * this.#areaOf(node) ** 0.25;
    const [label = 0, ...above] = this.#nodesAt(x, y);
    return above
      .filter((node) => this.#areaOf(node) <= largestShare * this.map.labels.length)
      .reduce((best, node) => (appealOf(node) > appealOf(best) ? node : best), label);
  }

  maskOf(node: number): Uint8Array {
    const joinAreas = this.#joinAreas([node]);
    const { labels } = this.map;
    const mask = new Uint8Array(labels.length);
    for (let pixel = 0; pixel < mask.length; pixel++) {
      if ((joinAreas[labels[pixel] as number] as number) < Number.POSITIVE_INFINITY) mask[pixel] = 1;
    }
    return mask;
  }

  /** The nodes around a point that stand apart are steps as they are. Nothing where the pixel is invalid. */
  growthFrom(x: number, y: number, largestShare: number): Growth | undefined {
    const [around, natural] = [this.#nodesAt(x, y), this.naturalAt(x, y, largestShare)];
    if (!natural) return undefined;
    const nodes = around
      .filter((node) => node === natural || this.#standingOf(node) >= leastStanding)
      .map((node) => ({ area: this.#areaOf(node), mask: () => this.maskOf(node) }));
    const between = this.#stepsBetween(Math.floor(x), Math.floor(y), this.#joinAreas(around).map(Math.sqrt));
    const isDistinct = (step: Step) => nodes.every((node) => node.area !== step.area);
    const steps = [...nodes, ...between.filter(isDistinct)].sort((a, b) => a.area - b.area);
    return { steps, natural: steps.findIndex((step) => step.area === this.#areaOf(natural)) };
  }

  /**
   * The other nodes often run far along a grain or a rim. So these steps take pixels in the order of a product:
   * their squared distance from the point, and the size (the root of the area) of the first node that holds both.
   */
  #stepsBetween(fromX: number, fromY: number, joinSizes: Float64Array): Step[] {
    const { width, height, labels } = this.map;
    const [ranks, counts] = [new Uint16Array(labels.length), new Uint32Array(unreachable + 1)];
    for (let y = 0, pixel = 0; y < height; y++) {
      const down = 4 + (y - fromY) * (y - fromY);
      for (let x = 0; x < width; x++, pixel++) {
        const rank = rankOf((joinSizes[labels[pixel] as number] as number) * (down + (x - fromX) * (x - fromX)));
        ranks[pixel] = rank;
        (counts[rank] as number)++;
      }
    }
    function upTo(rank: number): Uint8Array {
      const mask = new Uint8Array(ranks.length);
      for (let pixel = 0; pixel < mask.length; pixel++) if ((ranks[pixel] as number) <= rank) mask[pixel] = 1;
      return mask;
    }
    const steps: Step[] = [];
    const lastRank = counts.subarray(0, unreachable).findLastIndex((count) => count > 0);
    for (let rank = 0, area = 0; rank <= lastRank; rank++) {
      area += counts[rank] as number;
      if (area >= Math.max(leastArea, stepRatio * (steps.at(-1)?.area ?? 0)) || rank === lastRank)
        steps.push({ area, mask: () => upTo(rank) });
    }
    return steps;
  }

  /** From the label at a point to its root. */
  #nodesAt(x: number, y: number): number[] {
    const { width, height, labels } = this.map;
    const nodes: number[] = [];
    if (x < 0 || y < 0 || x >= width || y >= height) return nodes;
    for (let node = labels[Math.floor(y) * width + Math.floor(x)]; node; node = this.#parents[node]) nodes.push(node);
    return nodes;
  }

  /** For each node, the area of the first among `nodes` that holds it. Infinite where none does. */
  #joinAreas(nodes: number[]): Float64Array {
    const areas = new Float64Array(this.#parents.length);
    areas[0] = Number.POSITIVE_INFINITY;
    for (const node of nodes) areas[node] = this.#areaOf(node);
    for (let node = areas.length - 1; node > 0; node--) areas[node] ||= areas[this.#parents[node] as number] as number;
    return areas;
  }

  #areaOf(node: number): number {
    return this.#areas[node] as number;
  }

  /** By what factor the count of regions falls while the node stays whole. */
  #standingOf(node: number): number {
    const countAt = (made: number) => this.#parents.length - Math.max(made, this.map.regionCount) + 1;
    return countAt(node) / countAt(this.#parents[node] || node);
  }
}
