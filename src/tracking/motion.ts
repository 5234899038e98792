// Measures how the belt moves. Evenly spaced goods fit several shifts, so a belt is taken to go on as it went unless
// the pictures speak against that.
import { distinct, type Fit, fitNear, guessShifts, type PicturePair, sizesApart } from './fit.ts';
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
}

export const unknownMotion = (): Motion => ({ velocity: still, latest: still, isStopped: false, heading: still });

export const isKnown = ({ heading }: Motion, usual: Usual) => sizesApart(heading, still, usual) > 0.5;

/** The misfit of a shift that no object speaks for or against. It counts as one object's worth of evidence. */
const neutralMisfit = 0.4;
const costOf = ({ misfit, evidence }: Fit) => (misfit * evidence + neutralMisfit) / (evidence + 1);

/** What is added to the cost of a shift that is not the expected one. */
const surprises = {
  /** For each object's size that it is off. */
  drift: 0.3,
  /** The belt stopped or started, or frames were dropped. */
  wholeFrames: 0.12,
  otherSpeed: 0.25,
  otherDirection: 0.5,
};
/** Under this cost no other shift is looked for, and over twice as much none is believed. */
const goodCost = 0.33;

export const expectedShift = ({ velocity, isStopped }: Motion, steps: number) =>
  scaled(velocity, isStopped ? 0 : steps);

function surpriseOf(shift: Point, motion: Motion, steps: number, usual: Usual): number {
  const { velocity, heading } = motion;
  const drift = (from: Point) => surprises.drift * sizesApart(shift, from, usual);
  const along = (way: Point) => Math.max(0, (shift.x * way.x + shift.y * way.y) / (lengthOf(way) ** 2 || 1));
  return Math.min(
    drift(expectedShift(motion, steps)),
    surprises.wholeFrames + drift(scaled(velocity, Math.round(along(velocity)))),
    surprises.otherSpeed + (isKnown(motion, usual) ? 2 * drift(scaled(heading, along(heading))) : 0),
    surprises.otherDirection,
  );
}

function cheapest<Choice>(choices: Choice[], cost: (choice: Choice) => number) {
  return choices.map((choice) => ({ choice, cost: cost(choice) })).reduce((a, b) => (b.cost < a.cost ? b : a));
}

/** The belt's shift between two pictures that are `steps` frames apart. Nothing if they show other goods. */
export function measureShift(pair: PicturePair, motion: Motion, steps: number): Fit | undefined {
  const cost = (fit: Fit) => costOf(fit) + surpriseOf(fit.shift, motion, steps, pair.usual);
  const fitsNear = (guesses: Point[]) => distinct(guesses, pair.usual).map((guess) => fitNear(pair, guess));
  const expected = fitNear(pair, expectedShift(motion, steps));
  // Goods that come once a frame look as if they stood, so the other of the two is always tried.
  let best = cheapest([expected, fitNear(pair, motion.isStopped ? motion.velocity : still)], cost);
  if (best.cost > goodCost) best = cheapest([best.choice, ...fitsNear([motion.velocity, ...guessShifts(pair)])], cost);
  if (best.cost < 2 * goodCost) return best.choice;
  // Objects that only went, or only came, say nothing about the belt.
  const { lost, gained, evidence } = expected;
  return Math.min(lost, gained) < 0.5 && (evidence < 6 || lost + gained > evidence / 2) ? expected : undefined;
}

/** The one velocity that best fits a few pictures in a row. Nothing if no two of them have objects. */
export function measureVelocity(pairs: (PicturePair & { steps: number })[]): Point | undefined {
  const guesses = pairs.flatMap((pair) => guessShifts(pair).map((shift) => scaled(shift, 1 / pair.steps)));
  const [first] = pairs;
  if (!first || guesses.length === 0) return undefined;
  const { usual, sizeAfter } = first;
  const cost = (velocity: Point) => {
    let [misfit, evidence] = [0, 0];
    for (const pair of pairs) {
      const guess = scaled(velocity, pair.steps);
      const fit = fitNear(pair, guess);
      misfit += fit.evidence * Math.min(1, fit.misfit + sizesApart(fit.shift, guess, usual));
      evidence += fit.evidence;
    }
    // Of two that fit alike, the slower is taken.
    const speed = lengthOf(velocity) / Math.max(sizeAfter.width, sizeAfter.height);
    return (misfit + neutralMisfit) / (evidence + 1) + 0.02 * speed;
  };
  return cheapest(distinct(guesses, usual), cost).choice;
}

export function updateMotion(motion: Motion, { shift, evidence }: Fit, steps: number, pair: PicturePair): void {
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
  const memory = Math.max(pair.sizeAfter.width, pair.sizeAfter.height);
  const sum = plus(heading, shift);
  motion.heading = scaled(sum, Math.min(1, memory / (lengthOf(sum) || 1)));
}
