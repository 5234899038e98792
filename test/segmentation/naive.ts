// The plainest merger there is: it prices every adjacent pair before each merge, from the pixels' own sums.
import { eachPair } from '../support/brute-force.ts';

const added = (values, others) => Array.from(values, (value, i) => value + (others?.[i] ?? 0));

function gradientOf({ width, height, bands, data }) {
  const slope = (band, from, to, steps) => (steps ? (data[to * bands + band] - data[from * bands + band]) / steps : 0);
  return Array.from({ length: width * height }, (_, pixel) => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    const [left, right, up, down] = [x > 0, x < width - 1, y > 0, y < height - 1].map(Number);
    const across = (band) => slope(band, pixel - left, pixel + right, left + right);
    const along = (band) => slope(band, pixel - up * width, pixel + down * width, up + down);
    return Math.max(...Array.from({ length: bands }, (_, band) => Math.hypot(across(band), along(band))));
  });
}

/** zᵀ M⁻¹ z, by elimination. */
function inverseForm(matrix, z) {
  if (z.length === 0) return 0;
  const [pivot, ...row] = matrix[0];
  const rest = matrix.slice(1).map(([first, ...others]) => others.map((value, i) => value - (first * row[i]) / pivot));
  return (
    z[0] ** 2 / pivot +
    inverseForm(
      rest,
      z.slice(1).map((value, i) => value - (row[i] * z[0]) / pivot),
    )
  );
}

const differenceOf = (a, b) => a.sums.map((sum, band) => sum / a.area - b.sums[band] / b.area);

export const ward = (a, b) =>
  ((a.area * b.area) / (a.area + b.area)) * differenceOf(a, b).reduce((sum, step) => sum + step * step, 0);

/** For up to four bands, where Σ is kept whole. */
export function distanceD(a, b, border) {
  const covariance = ({ area, sums, extras }) =>
    sums.map((first, i) =>
      sums.map(
        (second, j) => (extras[i * sums.length + j] - (first * second) / area + (i === j ? 30 * 400 : 0)) / (area + 30),
      ),
    );
  const z = differenceOf(a, b);
  return (inverseForm(covariance(a), z) + inverseForm(covariance(b), z)) * (1 + border.extras[0] / border.length);
}

distanceD.measures = (image) => {
  const gradient = gradientOf(image);
  return {
    ofPixel(pixel) {
      const values = [...image.data.subarray(pixel * image.bands, (pixel + 1) * image.bands)];
      return values.flatMap((first) => values.map((second) => first * second));
    },
    ofPair: (pixel, next) => [(gradient[pixel] ** 2 + gradient[next] ** 2) / 2],
  };
};

export class NaiveGraph {
  /** By node. */
  regions = new Map();
  nextNode;

  /** `cost.measures(image)` may give more to add up: `ofPixel(pixel)` over regions, and `ofPair(pixel, next)` along borders. */
  constructor(image, { startLabels, startCount }, cost) {
    this.cost = cost;
    this.nextNode = startCount;
    const { ofPixel = () => [], ofPair = () => [] } = cost.measures?.(image) ?? {};
    for (let node = 0; node < startCount; node++) this.regions.set(node, { area: 0, borders: new Map() });
    startLabels.forEach((label, pixel) => {
      if (label === 0) return;
      const region = this.regions.get(label - 1);
      region.area++;
      region.sums = added(image.data.subarray(pixel * image.bands, (pixel + 1) * image.bands), region.sums);
      region.extras = added(ofPixel(pixel), region.extras);
    });
    eachPair(image, (pixel, next) => {
      const [a, b] = [startLabels[pixel] - 1, startLabels[next] - 1];
      if (a !== b && a >= 0 && b >= 0) this.link(a, b, { length: 1, extras: ofPair(pixel, next) });
    });
  }

  link(a, b, { length, extras }) {
    const known = this.regions.get(a).borders.get(b);
    const border = { length: (known?.length ?? 0) + length, extras: added(extras, known?.extras) };
    this.regions.get(a).borders.set(b, border);
    this.regions.get(b).borders.set(a, border);
  }

  /** Every adjacent pair, by rising cost and then by the engine's rule for ties. */
  pairs() {
    const pairs = [];
    for (const [newer, region] of this.regions) {
      for (const [older, border] of region.borders) {
        if (older > newer) continue;
        border.cost ??= this.cost(region, this.regions.get(older), border);
        pairs.push({ older, newer, cost: border.cost });
      }
    }
    return pairs.sort((p, q) => p.cost - q.cost || p.newer - q.newer || p.older - q.older);
  }

  merge(older, newer) {
    const [a, b] = [this.regions.get(older), this.regions.get(newer)];
    const node = this.nextNode++;
    this.regions.set(node, {
      area: a.area + b.area,
      sums: added(a.sums, b.sums),
      extras: added(a.extras, b.extras),
      borders: new Map(),
    });
    for (const gone of [older, newer]) {
      for (const [neighbour, border] of this.regions.get(gone).borders) {
        this.regions.get(neighbour).borders.delete(gone);
        if (neighbour !== older && neighbour !== newer) this.link(node, neighbour, border);
      }
      this.regions.delete(gone);
    }
  }
}

/** Replays a tree, and lists each merge that was not the cheapest of its time or that states another cost. */
export function wrongMerges(image, tree, cost, tolerance) {
  const graph = new NaiveGraph(image, tree, cost);
  const wrong = [];
  tree.costs.forEach((stated, merge) => {
    const [older, newer] = tree.children.subarray(2 * merge);
    const pairs = graph.pairs();
    const taken = pairs.find((pair) => pair.older === older && pair.newer === newer);
    const isNear = (a, b) => Math.abs(a - b) <= tolerance * (1 + b);
    if (!isNear(taken.cost, pairs[0].cost) || !isNear(stated, taken.cost))
      wrong.push({ merge, stated, taken, cheapest: pairs[0] });
    graph.merge(older, newer);
  });
  return [...wrong, ...graph.pairs()].slice(0, 3);
}
