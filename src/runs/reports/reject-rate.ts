// How many of a line's latest goods were rejected, and whether that is more than usual.
import { type Outcome, resultOf } from '../../shared/contracts/result.ts';
import { Newest, newestKept } from './newest.ts';

/** The goods of one frame, or one item. */
interface Goods {
  finishedAt: number;
  count: number;
  rejects: number;
}

export interface CurrentRate extends Omit<Goods, 'finishedAt'> {
  /** The share that was rejected before these, where enough came before. */
  usual?: number;
  isHigh: boolean;
}

const usualUntilKnown = 0.1;
// Chance alone seldom moves the share of a hundred by this much.
const highAboveUsual = 0.15;
const alwaysHigh = 0.5;
// Fewer are judged as if the rest of this many had passed.
const fewestJudged = 20;

export class RejectRate {
  readonly #newest = new Newest<Goods>();
  readonly #total = { count: 0, rejects: 0 };

  add({ finishedAt, outcome }: { finishedAt: number; outcome?: Outcome }): void {
    const { objectCount: count = 0, rejectCount: rejects = 0 } = resultOf(outcome) ?? {};
    if (count === 0) return;
    this.#newest.add({ finishedAt, count, rejects });
    this.#total.count += count;
    this.#total.rejects += rejects;
  }

  /** Of the last hundred, with the rest of the frame that completes them. Nothing before the first. */
  current(): CurrentRate | undefined {
    let [count, rejects] = [0, 0];
    for (const goods of this.#newest.list()) {
      if (count >= newestKept) break;
      count += goods.count;
      rejects += goods.rejects;
    }
    if (count === 0) return undefined;
    const earlier = this.#total.count - count;
    const usual = earlier >= newestKept ? (this.#total.rejects - rejects) / earlier : undefined;
    const highest = Math.min(alwaysHigh, (usual ?? usualUntilKnown) + highAboveUsual);
    return { count, rejects, usual, isHigh: rejects > highest * Math.max(count, fewestJudged) };
  }
}
