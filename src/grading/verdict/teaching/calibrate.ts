// Sets the figures' scales and the limit, from sound objects that the measures were not fitted on.
import { figures } from '../../measures/index.ts';
import { ascending, mean, median, rounded } from '../../statistics/summaries.ts';
import { type Calibration, joinFigures, normOf } from '../calibration.ts';
import type { Values } from '../readings.ts';

const power = 3;
/** Spreads and the limit are measured on this highest share of the objects. */
const tailShare = 0.25;
/** On the scale of logarithms. A figure that hardly varies in the examples does not outweigh the others for that. */
const leastSpread = 0.2;
/** A few dozen examples show a spread badly, so it is drawn halfway to this. */
export const usualSpread = 0.4;
/** The slope of the scores' tail on most goods, in norms of the weights, and how many examples of a line's own tail count as much. */
const usualSlope = { value: 0.3, examples: 6 };
/** How many faulty examples it takes to count as much as the measures' own weights. */
const priorExamples = 2;
/** In spreads. A fault that shows by this much is plain, and showing by more adds no weight. */
const plainExcess = 3;

/** A figure's median and spread, on the scale of logarithms. */
interface Spread {
  name: string;
  middle: number;
  spread: number;
}

export const logsOf = (objects: Values[], name: string) =>
  ascending(objects.map((values) => Math.log(values[name] ?? 0))).filter(Number.isFinite);

/** Of each figure that enough objects show. */
function spreadsOf(objects: Values[]): Spread[] {
  return Object.keys(figures).flatMap((name) => {
    const logs = logsOf(objects, name);
    const [middle, highest] = [median(logs), logs.subarray(-Math.ceil(tailShare * logs.length))];
    const spread = Math.sqrt(usualSpread * Math.max(mean(highest) - middle, leastSpread));
    return logs.length > tailShare * objects.length ? [{ name, middle, spread }] : [];
  });
}

const excessesOf = (values: Values, spreads: Spread[]) =>
  spreads.map(({ name, middle, spread }) => Math.max((Math.log(values[name] ?? 0) - middle) / spread, 0));

/** A figure counts as many times more as it is higher on the faulty examples. That is bounded, so that faults of other kinds still show. */
function weigh(prior: number[], sound: number[][], faulty: number[][]): number[] {
  const heightOf = (objects: number[][], at: number) =>
    mean(objects.map((excesses) => Math.min(excesses[at] as number, plainExcess))) + leastSpread;
  const trust = faulty.length / (faulty.length + priorExamples);
  return prior.map((weight, at) => weight * (heightOf(faulty, at) / heightOf(sound, at)) ** trust);
}

/** The level that this share of sound objects exceeds. A few dozen cannot show that directly, so it comes from an exponential tail through the highest. */
function levelFor(values: number[], share: number, unit: number): number {
  const falling = ascending(values).reverse();
  if (share >= tailShare) return falling[Math.floor(share * falling.length)] ?? 0;
  const count = Math.ceil(tailShare * falling.length);
  const start = falling[count] ?? 0;
  // The mean root of an exponential is √(π · slope) / 2. One or two odd examples move it less than they move the mean.
  const own = (2 * mean(falling.subarray(0, count).map((value) => Math.sqrt(value - start)))) ** 2 / Math.PI;
  const slope = (count * own + usualSlope.examples * usualSlope.value * unit) / (count + usualSlope.examples);
  return start + slope * (1 + 1 / count) * Math.log((count + 1) / (falling.length + 1) / share);
}

/** The `doubted` examples that were set aside may be sound after all, so they count as the worst of the rest, for up to half of the false rejects. */
export function calibrate(sound: Values[], faulty: Values[], falseRejects: number, doubted = 0): Calibration {
  const spreads = spreadsOf(sound);
  const [ofSound = [], ofFaulty = []] = [sound, faulty].map((objects) =>
    objects.map((values) => excessesOf(values, spreads)),
  );
  const prior = spreads.map(({ name }) => figures[name]?.weight ?? 1);
  const weights = faulty.length > 0 ? weigh(prior, ofSound, ofFaulty) : prior;
  const scalesAt = (level: number) =>
    Object.fromEntries(
      spreads.map(({ name, middle, spread }, at) => {
        const weight = rounded(weights[at] as number);
        const limit = Math.min(middle + (level * spread) / weight, 30);
        return [name, { usual: rounded(Math.exp(middle)), limit: rounded(Math.exp(limit)), weight }];
      }),
    );
  const unitScales = scalesAt(1);
  const norms = sound.map((values) => joinFigures(values, unitScales, power));
  const typical = median(norms);
  const counted = Math.min(doubted, Math.ceil((falseRejects * sound.length) / 2));
  const withDoubted = [...norms, ...Array<number>(counted).fill(Math.max(...norms))];
  // Where the examples do not differ at all, the limit still lies above them.
  const level = Math.max(levelFor(withDoubted, falseRejects, normOf(weights, power)), typical + leastSpread ** 2);
  return { scales: scalesAt(level), power, typical: rounded(typical / level) };
}
