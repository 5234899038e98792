// Measures how the belt moves. Evenly spaced goods fit several shifts, so a belt is taken to go on as it went unless
// the pictures speak against that.
import {
  distinct,
  type Fit,
  fitNear,
  guessShifts,
  isCopy,
  leastChange,
  neutralMisfit,
  type PicturePair,
  sizesApart,
} from './fit.ts';
import { distance, lengthOf, plus, scaled, still, type Usual } from './places.ts';
import type { Point } from './types.ts';

export interface Motion {
  /** In pixels a frame, when the belt last moved. */
  velocity: Point;
  /** The latest shift that was measured, for one frame. */
  latest: Point;
  isStopped: boolean;
  /** The sum of the shifts over about one frame's length of belt. A camera's shaking cancels out in it. */
  heading: Point;
  /** How many frames the belt moved in for `heading`. */
  headingFrames: number;
  /** How many pictures in a row have fitted poorly. */
  poorCount: number;
}

export const unknownMotion = (): Motion => ({
  velocity: still,
  latest: still,
  isStopped: false,
  heading: still,
  headingFrames: 0,
  poorCount: 0,
});

export const isKnown = ({ heading }: Motion, usual: Usual) => sizesApart(heading, still, usual) > 0.5;

/** One item in both pictures is too little to be sure by. */
const leastWanted = 3.5;

/** A shift under which the pictures have less in common than `wanted`, and one object more, is neutral for the rest. */
function costOf({ misfit, evidence }: Fit, wanted: number): number {
  const lacking = 1 + Math.max(0, Math.max(wanted, leastWanted) - evidence);
  return (misfit * evidence + neutralMisfit * lacking) / (evidence + lacking);
}

/** What is added to the cost of a shift that is not the expected one. */
const surprises = {
  /** For each object's size that it is off. */
  drift: 0.3,
  /** The belt stopped or started, or frames were dropped. */
  wholeFrames: 0.12,
  otherSpeed: 0.25,
  otherDirection: 0.5,
  /** The most for any shift, once the expected ones have long fitted poorly. */
  inDoubt: 0.15,
  /** At the start: the goods change their looks. */
  rolling: 0.25,
};
const poorInDoubt = 4;
/** More frames than these are seldom dropped unnoticed. */
const mostDropped = 2;
/** Under this cost no other shift is looked for, and over twice as much none is believed. */
const goodCost = 0.33;

/** A gap multiplies the error of the latest velocity. After so many frames, the mean one over `heading` takes its place. */
const recentSteps = 3;

export function expectedShift({ velocity, isStopped, heading, headingFrames }: Motion, steps: number): Point {
  if (isStopped) return still;
  const meanVelocity = headingFrames > 0 ? scaled(heading, 1 / headingFrames) : velocity;
  const recent = Math.min(steps, recentSteps);
  return plus(scaled(velocity, recent), meanVelocity, steps - recent);
}

function surpriseOf(shift: Point, motion: Motion, steps: number, usual: Usual): number {
  const { velocity, heading } = motion;
  const drift = (from: Point) => surprises.drift * sizesApart(shift, from, usual);
  const along = (way: Point) => Math.max(0, (shift.x * way.x + shift.y * way.y) / (lengthOf(way) ** 2 || 1));
  // A belt seldom stops just as a gap begins.
  const frames = Math.min(steps + mostDropped, Math.max(steps > 1 ? 1 : 0, Math.round(along(velocity))));
  return Math.min(
    drift(expectedShift(motion, steps)),
    surprises.wholeFrames + 3 * drift(scaled(velocity, frames)),
    surprises.otherSpeed + (isKnown(motion, usual) ? 2 * drift(scaled(heading, along(heading))) : 0),
    motion.poorCount >= poorInDoubt ? surprises.inDoubt : surprises.otherDirection,
  );
}

/** In nats: what the looks must show before a belt is believed to have stopped or changed its speed within a gap. */
const leastSameness = 2;

/** After a gap, other goods can lie just as the last ones did. So places alone prove no shift that is far from the expected one. */
function isUnproven({ shift, sameness }: Fit, motion: Motion, steps: number, usual: Usual): boolean {
  if (steps === 1 || motion.isStopped || sameness > leastSameness) return false;
  const expected = expectedShift(motion, steps);
  return sizesApart(shift, expected, usual) > 0.5 + sizesApart(expected, still, usual) / 3;
}

function cheapest<Choice>(choices: Choice[], cost: (choice: Choice) => number) {
  return choices.map((choice) => ({ choice, cost: cost(choice) })).reduce((a, b) => (b.cost < a.cost ? b : a));
}

/** The belt's shift between two pictures that are `steps` frames apart. Nothing if they show other goods. */
export function measureShift(pair: PicturePair, motion: Motion, steps: number): Fit | undefined {
  const fitsNear = (guesses: Point[]) => distinct(guesses, pair.usual).map((guess) => fitNear(pair, guess));
  const expected = fitNear(pair, expectedShift(motion, steps));
  const cost = (fit: Fit) =>
    isUnproven(fit, motion, steps, pair.usual)
      ? Infinity
      : costOf(fit, expected.evidence) + surpriseOf(fit.shift, motion, steps, pair.usual);
  const isBorneOut = expected.evidence >= 1 && expected.lost + expected.gained === 0;
  if (!isBorneOut && (steps === 1 || motion.isStopped) && isCopy(pair))
    return { ...fitNear(pair, still), evidence: 1, misfit: 0 };
  // Goods that come once a frame look as if they stood, so the other of the two is always tried.
  let best = cheapest([expected, fitNear(pair, motion.isStopped ? motion.velocity : still)], cost);
  if (best.cost > goodCost) best = cheapest([best.choice, ...fitsNear([motion.velocity, ...guessShifts(pair)])], cost);
  if (best.cost < 2 * goodCost) return best.choice;
  // Objects that only went, or only came, say nothing about the belt.
  const { lost, gained, evidence } = expected;
  return Math.min(lost, gained) < 0.5 && (evidence < 6 || lost + gained > evidence / 2) ? expected : undefined;
}

/** The misfit that unrelated pictures come to at best. */
const chanceMisfit = 0.7;

/** The one velocity that best fits a few pictures in a row. Nothing if no object moves from one of them to the next. */
export function measureVelocity(all: (PicturePair & { steps: number })[]): Point | undefined {
  const pairs = all.filter((pair) => !isCopy(pair) || lengthOf(fitNear(pair, still).shift) > 1);
  const guesses = pairs.flatMap((pair) => guessShifts(pair).map((shift) => scaled(shift, 1 / pair.steps)));
  const [first] = pairs;
  if (!first || guesses.length === 0) return undefined;
  /** By how much the objects fit better than by chance, for a usual change of their looks. */
  const supportWith = (velocity: Point, change: number, surprise: number) => {
    let [gain, evidence] = [0, 0];
    for (const pair of pairs) {
      const guess = scaled(velocity, pair.steps);
      const fit = fitNear({ ...pair, changes: pair.changes.map(() => change) }, guess);
      gain +=
        fit.evidence *
        (chanceMisfit - Math.min(1, fit.misfit + surprise + sizesApart(fit.shift, guess, pair.usual) / 2));
      // Among goods that are all alike, only an object without a counterpart shows a wrong shift.
      gain -= fit.lost + fit.gained;
      evidence += fit.evidence;
    }
    // Lanes side by side fit a slanted shift too, and cameras are seldom mounted aslant.
    const slant = Math.abs(velocity.x * velocity.y) / (lengthOf(velocity) ** 2 || 1);
    return (gain - slant * Math.abs(gain)) / Math.sqrt(evidence + 1);
  };
  // Goods that lie still keep their looks, which tells neighbours apart. Those that roll can be told only by their places.
  const support = (velocity: Point) =>
    Math.max(supportWith(velocity, leastChange, 0), supportWith(velocity, Infinity, surprises.rolling));
  return cheapest(distinct(guesses, first.usual), (velocity) => -support(velocity)).choice;
}

export function updateMotion(motion: Motion, { shift, evidence, misfit }: Fit, steps: number, pair: PicturePair): void {
  if (evidence === 0) return;
  const { velocity, latest, heading } = motion;
  const step = scaled(shift, 1 / steps);
  const isNear = (other: Point) =>
    distance(step, other) < lengthOf(other) / 2 || sizesApart(step, other, pair.usual) < 0.15;
  motion.isStopped = lengthOf(step) < lengthOf(velocity) / 4;
  if (!motion.isStopped) {
    // One long shift may be a dropped frame, and only the second is a new speed.
    if (isNear(velocity)) motion.velocity = scaled(plus(velocity, step), 0.5);
    else if (isNear(latest)) motion.velocity = step;
  }
  motion.latest = step;
  motion.poorCount = evidence > leastWanted && misfit > neutralMisfit ? motion.poorCount + 1 : 0;
  const memory = Math.max(pair.sizeAfter.width, pair.sizeAfter.height);
  const sum = plus(heading, shift);
  const kept = Math.min(1, memory / (lengthOf(sum) || 1));
  motion.heading = scaled(sum, kept);
  motion.headingFrames = kept * (motion.headingFrames + (motion.isStopped ? 0 : steps));
}
