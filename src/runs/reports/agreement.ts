const pairsAmong = (count: number) => (count * (count - 1)) / 2;

function pairsWithin(sizes: Map<number, number>): number {
  let pairs = 0;
  for (const size of sizes.values()) pairs += pairsAmong(size);
  return pairs;
}

/**
 * The adjusted Rand index of two label maps, over the pixels that are valid in both: 1 for the same regions under any
 * numbering, and about 0 for regions that agree no more than by chance. Nothing where no pixel is valid in both.
 */
export function agreement(first: ArrayLike<number>, second: ArrayLike<number>): number | undefined {
  const [firstSizes, secondSizes, overlaps] = [
    new Map<number, number>(),
    new Map<number, number>(),
    new Map<number, number>(),
  ];
  const add = (sizes: Map<number, number>, key: number, count: number) => sizes.set(key, (sizes.get(key) ?? 0) + count);
  let pixels = 0;
  // Labels come in long stretches, so the maps are touched once a stretch.
  for (let start = 0, end = 0; start < first.length; start = end) {
    const a = first[start] as number;
    const b = second[start] as number;
    while (end < first.length && first[end] === a && second[end] === b) end++;
    if (a === 0 || b === 0) continue;
    pixels += end - start;
    add(firstSizes, a, end - start);
    add(secondSizes, b, end - start);
    add(overlaps, a * (first.length + 1) + b, end - start);
  }
  if (pixels === 0) return undefined;
  if (overlaps.size === firstSizes.size && overlaps.size === secondSizes.size) return 1;

  const [inFirst, inSecond] = [pairsWithin(firstSizes), pairsWithin(secondSizes)];
  const byChance = (inFirst * inSecond) / pairsAmong(pixels);
  return (pairsWithin(overlaps) - byChance) / ((inFirst + inSecond) / 2 - byChance);
}
