// Sets each figure's limit from its values on sound objects that the mixtures were not fitted on.
import { type Figures, scoreOf } from '../figures.ts';
import { type FigureName, figureNames, type Limits } from '../model.ts';
import { ascending, mean, median, quantile, rounded } from '../../statistics/summaries.ts';

export type Values = Partial<Record<FigureName, number>>;

/** A figure's spread is how far this highest share of the objects lies over the median. */
const spreadShare = 0.15;
/** On the scale of logarithms, a figure is taken to vary by this much however alike the examples are. */
const leastSpread = 0.15;
/** A peak is one place, and may be a stalk or a speck of dust. It needs this many times the excess of `surface`. */
const peakHandicap = 1.4;
/** A figure that catches none of the faulty examples needs this many times more again, and so still sees other faults. */
const idleHandicap = 1.3;
/** A mistake lies past the rest by so many times the way from the median to the upper quartile, and by the least. */
const gaps = { surface: { quartiles: 2, least: 0.5 }, peak: { quartiles: 6, least: 1 } };
/** The share of the objects that the tail is fitted on. */
const tailShare = 0.25;
/** Examples of one lot are more alike than lots are, so a figure's tail is taken to fall no faster than this power. */
const steepestTail = 3.5;

/** A figure's median and spread, on the scale of logarithms. */
interface Scale {
  name: FigureName;
  middle: number;
  spread: number;
}

export const valuesOf = (figures: Figures): Values =>
  Object.fromEntries(Object.entries(figures).map(([name, { value }]) => [name, value]));

/** For each figure that most objects have, its logarithms with the highest first. */
function logsOf(objects: Values[]): { name: FigureName; falling: Float64Array; middle: number }[] {
  return figureNames.flatMap((name) => {
    const falling = ascending(objects.map((values) => Math.log(values[name] ?? 0)))
      .filter(Number.isFinite)
      .reverse();
    return falling.length > objects.length / 2 ? [{ name, falling, middle: median(falling) }] : [];
  });
}

/**
 * For each object, the figure by which it is far unlike the rest, if there is one. What more than three objects and a
 * tenth of all show, such as a stalk or a blush, is no mistake.
 */
export function findMistakes(objects: Values[]): (FigureName | undefined)[] {
  const fences = logsOf(objects).map(({ name, falling, middle }) => {
    const shared = falling[Math.max(Math.floor(falling.length / 10), 3)] ?? Infinity;
    const { quartiles, least } = name === 'surface' ? gaps.surface : gaps.peak;
    return { name, fence: Math.exp(shared + Math.max(quartiles * (quantile(falling, 0.75) - middle), least)) };
  });
  return objects.map((values) => fences.find(({ name, fence }) => (values[name] ?? 0) > fence)?.name);
}

/** What looks like a mistake may be sound after all. So it still counts, but as no worse than the worst of the rest. */
export function capMistakes(objects: Values[], mistakes: (FigureName | undefined)[]): Values[] {
  const rest = objects.filter((_, index) => !mistakes[index]);
  const caps = figureNames.map((name) => ({
    name,
    cap: ascending(rest.map((values) => values[name] ?? 0)).at(-1) ?? 0,
  }));
  return objects.map((values) =>
    Object.fromEntries(caps.map(({ name, cap }) => [name, Math.min(values[name] ?? 0, cap)])),
  );
}

const excessOf = (values: Values, scales: Scale[]) =>
  Math.max(...scales.map(({ name, middle, spread }) => (Math.log(values[name] ?? 0) - middle) / spread));

/**
 * The level that this share of sound objects exceeds. A few dozen examples cannot show that directly, so it comes from
 * an exponential tail through the highest, widened by one standard error.
 */
function levelFor(excesses: number[], share: number): number {
  const falling = ascending(excesses).reverse();
  if (share >= tailShare) return falling[Math.floor(share * falling.length)] ?? 0;
  const count = Math.ceil(tailShare * falling.length);
  const start = falling[count] ?? 0;
  const slope = mean(falling.subarray(0, count)) - start;
  return start + slope * (1 + count ** -0.5) * Math.log(tailShare / share);
}

function limitsOf(sound: Values[], scales: Scale[], falseRejects: number): Limits {
  const level = levelFor(
    sound.map((values) => excessOf(values, scales)),
    falseRejects,
  );
  const leastExcess = Math.log(Math.max(0.5 / falseRejects, 1.1)) / steepestTail;
  return Object.fromEntries(
    scales.map(({ name, middle, spread }) => {
      const limit = Math.exp(middle + Math.max(level * spread, leastExcess));
      return [name, { usual: rounded(Math.exp(middle)), limit: rounded(limit) }];
    }),
  );
}

/** `faulty` holds the objects of each faulty frame. They move the false rejects to the figures that catch faults. */
export function setLimits(sound: Values[], faulty: Values[][], falseRejects: number): Limits {
  const scales = logsOf(sound).map(({ name, falling, middle }) => {
    const highest = falling.subarray(0, Math.max(Math.ceil(spreadShare * falling.length), 4));
    const spread = Math.max(mean(highest) - middle, leastSpread);
    return { name, middle, spread: name === 'surface' ? spread : peakHandicap * spread };
  });
  const limits = limitsOf(sound, scales, falseRejects);
  const caughtBy = (name: FigureName) =>
    faulty.filter((objects) => objects.some((values) => scoreOf(values[name], limits[name]) > 1)).length;
  const most = Math.max(...figureNames.map(caughtBy));
  if (most === 0) return limits;
  const weighted = scales.map((scale) => ({
    ...scale,
    spread: scale.spread * idleHandicap ** (1 - caughtBy(scale.name) / most),
  }));
  return limitsOf(sound, weighted, falseRejects);
}
