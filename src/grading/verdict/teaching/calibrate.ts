// Sets the figures' scales and the limit, from sound objects that the measures were not fitted on.
import { figures } from '../../measures/index.ts';
import { ascending, mean, median, rounded } from '../../statistics/summaries.ts';
import { type Calibration, normOf } from '../calibration.ts';
import type { Values } from '../readings.ts';

const power = 3;
/** Spreads and the limit are measured on this highest share of the objects. */
const tailShare = 0.25;
/** On the scale of logarithms. A figure that hardly varies in the examples does not outweigh the others for that. */
const leastSpread = 0.2;
/** A few dozen examples show a spread badly, so it is drawn halfway to this. */
export const usualSpread = 0.4;
/** How many faulty examples it takes to count as much as the measures' own weights. */
const priorExamples = 2;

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

const joined = (excesses: number[], weights: number[]) =>
  normOf(
    excesses.map((excess, at) => excess * (weights[at] as number)),
    power,
  );

/** The weights that best rank each faulty object over each sound one, near the measures' own. None falls to nothing, so other faults still show. */
function weigh(prior: number[], sound: number[][], faulty: number[][]): number[] {
  function costOf(weights: number[]): number {
    const ofSound = sound.map((excesses) => joined(excesses, weights));
    const unit = mean(ofSound) / 4 || 1;
    const misranked = faulty.map((excesses) => {
      const own = joined(excesses, weights);
      return mean(ofSound.map((other) => 1 / (1 + Math.exp((own - other) / unit))));
    });
    const strain = mean(weights.map((weight, at) => Math.log(weight / (prior[at] as number)) ** 2));
    return mean(misranked) + (strain * priorExamples) / faulty.length / 4;
  }
  let [weights, cost] = [prior, costOf(prior)];
  for (const step of [2, 1.5, 1.25]) {
    for (const at of prior.keys()) {
      for (const factor of [step, 1 / step]) {
        const tried = weights.with(at, (weights[at] as number) * factor);
        const triedCost = costOf(tried);
        if (triedCost < cost) [weights, cost] = [tried, triedCost];
      }
    }
  }
  return weights;
}

/** The level that this share of sound objects exceeds. A few dozen cannot show that directly, so it comes from an exponential tail through the highest. */
export function levelFor(values: number[], share: number): number {
  const falling = ascending(values).reverse();
  if (share >= tailShare) return falling[Math.floor(share * falling.length)] ?? 0;
  const count = Math.ceil(tailShare * falling.length);
  const start = falling[count] ?? 0;
  const slope = mean(falling.subarray(0, count)) - start;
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
  const norms = ofSound.map((excesses) => joined(excesses, weights));
  const typical = median(norms);
  // Where the examples do not differ at all, the limit still lies above them.
  const level = Math.max(
    levelFor(
      [
        ...norms,
        ...Array<number>(Math.min(doubted, Math.ceil((falseRejects * sound.length) / 2))).fill(Math.max(...norms)),
      ],
      falseRejects,
    ),
    typical + leastSpread ** 2,
  );
  const scales = spreads.map(({ name, middle, spread }, at) => {
    const limit = middle + (level * spread) / (weights[at] as number);
    return [name, { usual: rounded(Math.exp(middle)), limit: rounded(Math.exp(Math.min(limit, 30))) }];
  });
  return { scales: Object.fromEntries(scales), power, typical: rounded(typical / level) };
}
