// A stone may have the colour of a shadow. But a shadow fades out, and a stone has an outline all round.
import { alike, distanceOf, type Look } from '../camera/looks.ts';
import type { Basin } from '../objects/basins.ts';
import { quantile, rounded } from '../statistics/summaries.ts';

/** For each way of standing out, a number for each thickness. That rises by 1 each time that area over perimeter grows by √2. */
export type StandOuts = Record<'darker' | 'brighter' | 'smoother', number[]>;

/** A gradient that the eye cannot see. It keeps a ratio of two gradients finite. */
const flat = 0.02;
/** A basin up to this thickness can owe much of its look to the edge of the goods beside it. */
const thin = 5;

/**
 * Whether the gradient along a basin's border with the rest of the belt is higher than that inside it, by more than the limits.
 * If not, it goes into `most`.
 */
export function standsOut(basin: Basin, beltLook: Look, limits: StandOuts | undefined, most: StandOuts): boolean {
  const { area, rim, look, perimeter, beltLength, beltGradient } = basin;
  if (rim * rim >= area) return false;
  const thickness = Math.max(Math.floor(2 * Math.log2((4 * area) / (perimeter + rim))), 0);
  const isAlone = beltLength === perimeter;
  // The dark gap in a cluster lies mostly between goods, and shows too little outline to tell.
  const outline = beltGradient / Math.max(beltLength + rim, 2 * Math.sqrt(area));
  const rimArea = Math.min(perimeter * Math.SQRT1_2, area / 2);
  const inside =
    Math.max(basin.gradient - (rimArea * beltGradient) / (beltLength || 1), basin.gradient / 8) / (area - rimArea);
  // Beside goods it may be their shadow, which keeps the belt's texture, so that counts twice against it.
  const edge = outline - (isAlone ? 1 : 2) * inside;
  // A stretch of the belt is outlined by what lies on it, but it keeps the belt's look.
  const step = Math.min(edge, (Number(thickness > thin) + Number(isAlone)) * distanceOf(look, beltLook));
  // On a scale like that of the step.
  const smoothness = isAlone && rim === 0 ? Math.log((outline + flat) / (inside + flat)) / 4 : 0;
  const way = (look[0] as number) < (beltLook[0] as number) ? 'darker' : 'brighter';
  const limitIn = (values: number[]) => values[Math.min(thickness, values.length - 1)] as number;
  if (limits && (step > limitIn(limits[way]) || smoothness > limitIn(limits.smoother))) return true;
  most[way][thickness] = Math.max(most[way][thickness] ?? 0, step);
  most.smoother[thickness] = Math.max(most.smoother[thickness] ?? 0, smoothness);
  return false;
}

/** From the most in each frame of each kind of example. A few frames may show a stone, or goods that were missed. */
export function standOutLimits(kinds: StandOuts[][]): StandOuts {
  const least = 0.8 * alike;
  const limitsOf = (way: keyof StandOuts) => {
    const limits: number[] = [];
    while ((limits.at(-1) ?? Infinity) > rounded(least)) {
      const mostIn = (frame: StandOuts) =>
        Math.max(0, ...frame[way].slice(Math.max(limits.length - 1, 0)).filter(Boolean));
      // A thin basin stands out by chance more easily, in ways that a few examples do not show.
      const floor = least * 2 ** Math.max((2 * thin - limits.length) / 4, 0);
      limits.push(
        Math.max(rounded(floor), ...kinds.map((frames) => rounded(1.3 * quantile(frames.map(mostIn), 0.95)))),
      );
    }
    return limits;
  };
  return { darker: limitsOf('darker'), brighter: limitsOf('brighter'), smoother: limitsOf('smoother') };
}
