// Sets each figure's limit from its values on sound objects that the mixture was not fitted on.
import { type FigureName, figureNames, type VerdictModel } from '../model.ts';
import { ascending, median, rounded } from './statistics.ts';

export type Values = Record<FigureName, number>;

/** A figure is taken to vary by at least this share, however alike the examples are. */
const leastSpread = 0.25;
/** An object is a mistake from this many spreads over the median. */
const mistakeSpreads = 3.5;
/** The share of the objects that the tail is fitted on. */
const tailShare = 0.25;

/** On the scale of logarithms: a figure's median, and how far above it the highest tenth begins. */
interface Spread {
  name: FigureName;
  middle: number;
  spread: number;
}

function spreadsOf(objects: Values[]): Spread[] {
  return figureNames.flatMap((name) => {
    const logs = ascending(objects.map((values) => Math.log(values[name]))).filter((value) => value > -13);
    if (logs.length < objects.length / 2) return [];
    const middle = median(logs);
    const high = logs.at(-1 - Math.max(Math.floor(logs.length / 10), 3)) ?? middle;
    return [{ name, middle, spread: Math.max(high - middle, leastSpread) }];
  });
}

function worstOf(values: Values, spreads: Spread[]) {
  const all = spreads.map(({ name, middle, spread }) => ({ name, excess: (Math.log(values[name]) - middle) / spread }));
  return all.reduce((a, b) => (b.excess > a.excess ? b : a));
}

/** For each object, the figure by which it is far unlike the rest, if there is one. */
export function findMistakes(objects: Values[]): (FigureName | undefined)[] {
  const spreads = spreadsOf(objects);
  return objects
    .map((values) => worstOf(values, spreads))
    .map(({ name, excess }) => (excess > mistakeSpreads ? name : undefined));
}

/**
 * The level that this share of sound objects exceeds. A few dozen examples cannot show that directly, so it comes from
 * an exponential tail through the highest, widened by one standard error.
 */
function levelFor(excesses: number[], share: number): number {
  const highest = ascending(excesses).reverse();
  const count = Math.ceil(tailShare * highest.length);
  if (share >= tailShare) return highest[Math.floor(share * highest.length)] as number;
  const start = highest[count] as number;
  const slope = highest.subarray(0, count).reduce((sum, excess) => sum + excess - start, 0) / count;
  return start + slope * (1 + count ** -0.5) * Math.log(tailShare / share);
}

export function setLimits(objects: Values[], falseRejects: number): VerdictModel['limits'] {
  const spreads = spreadsOf(objects);
  const level = Math.max(
    levelFor(
      objects.map((values) => worstOf(values, spreads).excess),
      falseRejects,
    ),
    0.1,
  );
  return Object.fromEntries(
    spreads.map(({ name, middle, spread }) => [
      name,
      { usual: rounded(Math.exp(middle)), limit: rounded(Math.exp(middle + level * spread)) },
    ]),
  );
}
