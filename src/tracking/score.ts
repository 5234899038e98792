// An item's score from those of its views. The worst of many views is higher than that of few, also on sound goods,
// so it is turned into the score that a single view would exceed as often.
import { median } from './places.ts';

/** The chance that a standard normal value is over `z`. Its relative error is under 1e-5 up to z = 8. */
function tailOf(z: number): number {
  if (z < 0) return 1 - tailOf(-z);
  const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  if (z > 2) {
    // Laplace's continued fraction.
    let rest = z;
    for (let term = 24; term > 0; term--) rest = z + term / rest;
    return density / rest;
  }
  let [sum, term] = [z, z];
  for (let odd = 3; term > 1e-9; odd += 2) sum += term *= (z * z) / odd;
  return 0.5 - density * sum;
}

/** The value that a standard normal one exceeds with this chance. */
function quantileOf(chance: number): number {
  let [low, high] = [-9, 9];
  while (high - low > 1e-5) {
    const middle = (low + high) / 2;
    if (tailOf(middle) > chance) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

/** The chance that the worst of `count` views is over `z`, where `spread` of the unit deviation is each view's own. */
function chanceOfWorst(z: number, count: number, spread: number): number {
  // Integrating over the worst view's own part keeps the integrand smooth, however small the spread.
  const shared = Math.sqrt(1 - spread * spread);
  const step = 0.125;
  let [chance, below] = [0, 0];
  for (let own = -4; own < 8; own += step) {
    const upTo = (1 - tailOf(own + step / 2)) ** count;
    chance += (upTo - below) * tailOf((z - spread * own) / shared);
    below = upTo;
  }
  return chance;
}

/** Beyond this many deviations, views are discounted no further. */
const farthest = 6;
const mostSpread = 0.98;

/**
 * How much an item's views differ, in deviations of sound objects: near 0 for a fruit that lies still, and near 1 for
 * one that rolls. Scores stop at 0, so only their upper half tells.
 */
function spreadOf(values: number[]): number {
  const middle = median(values);
  const squares = values.reduce((sum, value) => sum + Math.max(0, value - middle) ** 2, 0);
  return Math.min(mostSpread, Math.sqrt((2 * squares) / Math.max(1, values.length - 1.5)));
}

/** A view's score is 0 for a typical sound object, and 1 where the share `falseRejects` of them score higher. */
export function scoreOfViews(scores: number[], falseRejects: number): number {
  const worst = Math.max(...scores);
  // At a limit near the typical object, scores no longer tell how far a deviation is.
  const unit = Math.max(0.5, quantileOf(falseRejects));
  const spread = spreadOf(scores.map((score) => score * unit));
  if (spread === 0) return worst;
  const z = Math.min(farthest, worst * unit);
  const discount = Math.max(0, z - quantileOf(chanceOfWorst(z, scores.length, spread)));
  return Math.max(0, worst - discount / unit);
}
