// How well labels agree with a truth.

/** How many pixels have each pair of labels, and each label alone. */
function overlapsOf(labels, truth) {
  const size = labels.reduce((most, label) => Math.max(most, label), 0) + 1;
  const truthSize = truth.reduce((most, label) => Math.max(most, label), 0) + 1;
  const counts = new Uint32Array(size * truthSize);
  for (let pixel = 0; pixel < labels.length; pixel++) counts[labels[pixel] * truthSize + truth[pixel]]++;
  const [areas, truthAreas] = [size, truthSize].map((length) => new Float64Array(length));
  const overlaps = [];
  counts.forEach((count, index) => {
    if (count === 0) return;
    const overlap = { label: Math.floor(index / truthSize), inTruth: index % truthSize, count };
    areas[overlap.label] += count;
    truthAreas[overlap.inTruth] += count;
    overlaps.push(overlap);
  });
  return { overlaps, areas, truthAreas };
}

const sum = (values, term) => values.reduce((total, value, index) => total + term(value, index), 0);
const pairsIn = (count) => (count * (count - 1)) / 2;

/** The covering of the truth, the Rand index, and the variation of information in bits. */
export function agreement(labels, truth) {
  const { overlaps, areas, truthAreas } = overlapsOf(labels, truth);
  const total = labels.length;
  const bestMatches = new Float64Array(truthAreas.length);
  for (const { label, inTruth, count } of overlaps) {
    bestMatches[inTruth] = Math.max(bestMatches[inTruth], count / (areas[label] + truthAreas[inTruth] - count));
  }
  const together = sum(overlaps, ({ count }) => pairsIn(count));
  const [found, wanted] = [sum(areas, pairsIn), sum(truthAreas, pairsIn)];
  const bits = ({ label, inTruth, count }) => count * Math.log2((areas[label] * truthAreas[inTruth]) / count ** 2);
  return {
    covering: sum(truthAreas, (area, label) => area * bestMatches[label]) / total,
    rand: 1 - (found + wanted - 2 * together) / pairsIn(total),
    variation: sum(overlaps, bits) / total,
  };
}

/**
 * `mask` is 1 on a thing. It is isolated when the regions that lie more than half inside it have, taken together, an
 * intersection over union with it above 0.3, and marked when one of them is salient.
 */
export function against(mask, { labels, regions = [] }) {
  const { overlaps, areas, truthAreas } = overlapsOf(labels, mask);
  const parts = overlaps.filter(({ inTruth }) => inTruth === 1);
  const inside = parts.filter(({ label, count }) => count > areas[label] / 2);
  const intersection = sum(inside, ({ count }) => count);
  const union = truthAreas[1] + sum(inside, ({ label }) => areas[label]) - intersection;
  return {
    isolated: intersection / union > 0.3,
    marked: inside.some(({ label }) => regions[label - 1]?.salient),
    largestShare: Math.max(...parts.map(({ count }) => count)) / truthAreas[1],
  };
}
