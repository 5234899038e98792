// The curve of S over a tree's levels, and its peak. Scoring every pixel at every level would cost far more than all else.
import type { LoadedFrame } from './frame.ts';
import type { KernelTree } from './tree.ts';
import type { Address } from './workspace.ts';

export interface Estimate {
  level: number;
  S: number;
  Se: number;
}

/** How closely the curve is first drawn, on a ladder of levels over the whole tree. */
export interface Fineness {
  /** The ratio between neighbouring region counts. */
  rungRatio: number;
  /** The ladder stops at this many regions, unless the peak may lie beyond. */
  mostRegions: number;
  /** It samples one in this many pixels, within the limits below. */
  pixelsPerSample: number;
  /** The means of large regions come from one row in this many. */
  rowStep: number;
}

export const fineEnoughForPeak: Fineness = { rungRatio: 1.08, mostRegions: 2048, pixelsPerSample: 1, rowStep: 1 };
/** For a method that cuts elsewhere, and needs only the height of the peak. */
export const rough: Fineness = { rungRatio: 1.3, mostRegions: 256, pixelsPerSample: 128, rowStep: 4 };

const fewestSampled = 256;
const mostSampled = 1024;
/** Each later round looks around the best levels so far that have a share of the best S, more closely and with more pixels. */
const rounds = [
  { leaders: 12, share: 0.8, between: 3, sample: 2048 },
  { leaders: 6, share: 0.9, between: 3, sample: 4096 },
  { leaders: 5, share: 0.95, between: 0, sample: 16384 },
];
/** Past this many regions the curve is smooth. */
const smoothRegions = 2048;

/** Costs leap when one is this many times all before it. The level there wins against others that score about the same. */
const leastLeap = 10;
const leapFavour = 1.002;

/** The ratio between the region counts of two rungs. Single merges move S less where there are many regions. */
const rungRatio = (regions: number, closest: number) =>
  regions < 512 ? closest : regions < smoothRegions ? Math.max(closest, 1.25) : 1.6;

const byLevel = (a: number, b: number) => a - b;
/** Of levels that score the same, the one with the fewest regions wins. */
const bestFirst = (estimates: Estimate[]) => estimates.toSorted((a, b) => b.S - a.S || b.level - a.level);

export class Curve {
  /** By rising level. */
  readonly ladder: Estimate[] = [];
  readonly sigma: number;
  /** What the ladder took. */
  readonly milliseconds: number;
  readonly #tree: KernelTree;
  /** Many bands cost more a pixel, and their noise averages out within it. */
  readonly #sampleShare: number;
  #base: Address = 0;

  /** Allocates in the tree's workspace. */
  constructor(tree: KernelTree, { bands, validCount }: LoadedFrame, sigma: number, fineness: Fineness) {
    const started = performance.now();
    this.#tree = tree;
    this.#sampleShare = bands <= 8 ? 1 : bands <= 32 ? 1 / 2 : 1 / 4;
    this.sigma = sigma;
    const { kernels } = tree.workspace;
    const mark = kernels.mark();
    let coarsest = tree.mergeCount;
    const sample = Math.max(
      fewestSampled,
      Math.round(Math.min(validCount / fineness.pixelsPerSample, mostSampled * Math.max(this.#sampleShare, 1 / 2))),
    );
    for (let regions = Math.max(fineness.mostRegions, tree.startCount >> 8); ; regions *= 16) {
      const finest = tree.levelOf(regions);
      kernels.release(mark);
      this.#base = kernels.baseLevel(tree.address, finest, sigma, fineness.rowStep);
      this.ladder.unshift(...this.#estimate(this.#rungs(finest, coarsest, fineness.rungRatio), sample));
      coarsest = finest - 1;
      const { S = 0, Se = 0 } = this.ladder[0] ?? {};
      // S is at most Se, which falls as the levels get finer, once their regions are smaller than the things in the picture.
      // A rough curve goes on only while it still rises.
      if (finest === 0 || (fineness === rough ? S : Se) < this.highest) break;
    }
    this.milliseconds = performance.now() - started;
  }

  /** The highest S on the ladder. */
  get highest(): number {
    return Math.max(...this.ladder.map(({ S }) => S));
  }

  /** The level with the highest S. */
  findPeak(): number {
    const visited = new Set(this.ladder.map(({ level }) => level));
    const leap = this.#levelBeforeLeap();
    let estimates = this.ladder;
    for (const { leaders, share, between, sample } of rounds) {
      const known = [...visited].sort(byLevel);
      const levels = new Set(leap);
      const best = bestFirst(estimates).slice(0, leaders);
      for (const { level } of best.filter(({ S }) => S >= share * (best[0]?.S ?? 0))) {
        const at = known.indexOf(level);
        const steps = 1 + (this.#tree.startCount - level > smoothRegions ? Math.min(between, 1) : between);
        for (const side of [known[at - 1] ?? level, known[at + 1] ?? level]) {
          for (let step = 0; step < steps; step++) levels.add(Math.round(level + ((side - level) * step) / steps));
        }
      }
      if (levels.size === 1) return Math.min(...levels);
      for (const level of levels) visited.add(level);
      estimates = this.#estimate([...levels].sort(byLevel), sample * this.#sampleShare);
    }
    const favoured = estimates.map((each) => (leap.includes(each.level) ? { ...each, S: each.S * leapFavour } : each));
    return bestFirst(favoured)[0]?.level ?? 0;
  }

  /** The level, if any, after which the costs leap most. A clean scene's peak is there, too narrow for a sample to hit. */
  #levelBeforeLeap(): number[] {
    const { costs } = this.#tree;
    const finest = this.ladder[0]?.level ?? 0;
    let levels: number[] = [];
    let widest = leastLeap;
    let dearest = Math.max(costs[finest - 1] ?? 0, 1e-9);
    for (let level = finest; level < costs.length; level++) {
      const cost = costs[level] ?? 0;
      if (cost > widest * dearest && level > 0) [levels, widest] = [[level], cost / dearest];
      dearest = Math.max(dearest, cost);
    }
    return levels;
  }

  #rungs(finest: number, coarsest: number, closest: number): number[] {
    const { startCount } = this.#tree;
    // Parts that never join do not count.
    const parts = startCount - this.#tree.mergeCount - 1;
    const levels = [];
    for (let level = coarsest; level > finest; ) {
      levels.unshift(level);
      const regions = startCount - level - parts;
      level -= Math.max(1, Math.floor(regions * (rungRatio(regions, closest) - 1)));
    }
    return finest <= coarsest ? [finest, ...levels] : [];
  }

  #estimate(levels: number[], sample: number): Estimate[] {
    const { workspace } = this.#tree;
    const { kernels } = workspace;
    return workspace.scoped(() => {
      const levelsAddress = kernels.reserve(4 * levels.length);
      const out = kernels.reserve(16 * levels.length);
      workspace.view(Int32Array, levelsAddress, levels.length).set(levels);
      kernels.estimateLevels(this.#base, sample, levelsAddress, levels.length, out);
      const factors = workspace.view(Float64Array, out, 2 * levels.length);
      return levels.map((level, i) => {
        const Se = factors[2 * i + 1] || 0;
        return { level, S: (factors[2 * i] || 0) * Se, Se };
      });
    });
  }
}
