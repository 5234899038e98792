export const ascending = (values: Iterable<number>) => new Float64Array(values).sort();

/** Interpolates between the two nearest values. */
export function quantile(values: Iterable<number>, share: number): number {
  const sorted = ascending(values);
  const at = share * (sorted.length - 1);
  const [below = Number.NaN, above = below] = sorted.subarray(Math.floor(at));
  return below + (above - below) * (at % 1);
}

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at] as number;
  return sum / values.length;
}

export const median = (values: Iterable<number>) => quantile(values, 0.5);

/** At most `count` of the items, evenly spaced. */
export function spaced<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, index) => items[Math.floor(((index + 0.5) * items.length) / count)] as Item);
}

/** From 0 up to 1. Successive indices fill that range evenly, and never fall into step with an image's rows. */
export const scattered = (index: number) => (0.5 + index * 0.618033988749895) % 1;

/** As many digits as the kernels use, which keeps a model small. */
export const rounded = (value: number) => Number(value.toPrecision(7));
