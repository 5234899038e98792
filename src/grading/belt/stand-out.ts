// A stone may have the colour of a shadow. But a shadow fades out, and a stone has an outline all round.
import { alike, distanceOf, type Look } from '../camera/looks.ts';
import type { Basin, Basins } from '../objects/basins.ts';
import { quantile, rounded } from '../statistics/summaries.ts';

export const standOutKinds = ['darker', 'brighter', 'smoother'] as const;

/** A gradient that the eye cannot see. It keeps a ratio of two gradients finite. */
const flat = 0.02;
/** A basin up to this thickness can owe much of its look to the edge of the goods beside it. */
const thin = 5;

export interface StandOut extends Record<(typeof standOutKinds)[number], number> {
  basin: Basin;
  /** Rises by 1 each time that its area over its perimeter grows by √2. */
  thickness: number;
}

/** For each basin of the belt, how much higher the gradient is along its border with the rest of the belt than inside it. */
export function standOutsIn(graph: Basins, leastArea: number, beltLook: Look): StandOut[] {
  const goods = graph.goods();
  const basins = graph.list(leastArea).filter(({ label, rim, area }) => !goods[label] && rim * rim < area);
  if (basins.length === 0) return [];
  // By label: the gradient and the length of its borders with the belt, and the length of all.
  const sums = new Float32Array(3 * goods.length);
  const add = (label: number, other: number, gradient: number, length: number) => {
    (sums[3 * label + 2] as number) += length;
    if (goods[other]) return;
    (sums[3 * label] as number) += gradient;
    (sums[3 * label + 1] as number) += length;
  };
  graph.eachBorder((a, b, gradient, length) => {
    add(a, b, gradient, length);
    add(b, a, gradient, length);
  });
  return basins.map((basin) => {
    const { label, area, rim, look } = basin;
    const [gradient, length, perimeter] = [sums[3 * label] ?? 0, sums[3 * label + 1] ?? 0, sums[3 * label + 2] ?? 0];
    // The dark gap in a cluster lies mostly between goods, and shows too little outline to tell.
    const mean = gradient / Math.max(length + rim, 2 * Math.sqrt(area));
    const rimArea = Math.min(perimeter * Math.SQRT1_2, area / 2);
    const inside =
      Math.max(basin.gradient - (rimArea * gradient) / (length || 1), basin.gradient / 8) / (area - rimArea);
    const thickness = Math.max(Math.floor(2 * Math.log2((4 * area) / (perimeter + rim))), 0);
    // A stretch of the belt is outlined by what lies on it, but it keeps the belt's look.
    const share = thickness > thin ? 2 : Number(length === perimeter);
    const step = Math.min(mean - inside, share * distanceOf(look, beltLook));
    const isDarker = (look[0] as number) < (beltLook[0] as number);
    return {
      basin,
      thickness,
      darker: isDarker ? step : 0,
      brighter: isDarker ? 0 : step,
      // On a scale like that of the other two.
      smoother: rim > 0 || length < perimeter ? 0 : Math.log((mean + flat) / (inside + flat)) / 4,
    };
  });
}

/** By thickness, from the frames of each kind of example. A few frames may show a stone, or goods that were missed. */
export function standOutLimits(kinds: StandOut[][][]) {
  const least = 0.8 * alike;
  const limitsOf = (way: (typeof standOutKinds)[number]) => {
    const limits: number[] = [];
    while ((limits.at(-1) ?? Infinity) > least) {
      const mostIn = (frame: StandOut[]) =>
        frame.reduce((most, each) => (each.thickness >= limits.length - 1 ? Math.max(most, each[way]) : most), 0);
      limits.push(Math.max(least, ...kinds.map((frames) => rounded(1.3 * quantile(frames.map(mostIn), 0.95)))));
    }
    return limits;
  };
  return { darker: limitsOf('darker'), brighter: limitsOf('brighter'), smoother: limitsOf('smoother') };
}
