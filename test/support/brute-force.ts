// The papers' formulas as plain loops, to check the kernels against.

/** Calls `visit(pixel, next)` for each pair of adjacent pixels. */
export function eachPair({ width, height }, visit) {
  for (let pixel = 0; pixel < width * height; pixel++) {
    if ((pixel + 1) % width) visit(pixel, pixel + 1);
    if (pixel + width < width * height) visit(pixel, pixel + width);
  }
}

/** By label: area, mean in the unit of the samples, and neighbours. */
export function regionsOf(image, labels) {
  const { bands, data } = image;
  const regions = new Map();
  labels.forEach((label, pixel) => {
    if (label === 0) return;
    if (!regions.has(label)) regions.set(label, { area: 0, mean: new Float64Array(bands), neighbours: new Set() });
    const region = regions.get(label);
    region.area++;
    for (let band = 0; band < bands; band++) region.mean[band] += Number(data[pixel * bands + band]);
  });
  for (const region of regions.values()) region.mean = region.mean.map((sum) => sum / region.area);
  eachPair(image, (pixel, next) => {
    if (labels[pixel] === labels[next] || !labels[pixel] || !labels[next]) return;
    regions.get(labels[pixel]).neighbours.add(labels[next]);
    regions.get(labels[next]).neighbours.add(labels[pixel]);
  });
  return regions;
}

export function criterionOf(image, labels, { sigma = 10, fullScale = 255 } = {}) {
  const { bands, data } = image;
  const regions = regionsOf(image, labels);
  const squaredDistance = (pixel, { mean }) => {
    let sum = 0;
    for (let band = 0; band < bands; band++) sum += (Number(data[pixel * bands + band]) - mean[band]) ** 2;
    return sum * (255 / fullScale) ** 2;
  };
  const kernel = (pixel, region) => Math.exp(-squaredDistance(pixel, region) / bands / (2 * sigma ** 2));
  let inner = 0;
  let external = 0;
  let count = 0;
  labels.forEach((label, pixel) => {
    if (label === 0) return;
    const region = regions.get(label);
    let product = 1;
    for (const neighbour of region.neighbours) product *= 1 - kernel(pixel, regions.get(neighbour));
    inner += kernel(pixel, region);
    external += product;
    region.error = (region.error ?? 0) + Math.sqrt(squaredDistance(pixel, region));
    count++;
  });
  const ofArea = new Map();
  for (const { area } of regions.values()) ofArea.set(area, (ofArea.get(area) ?? 0) + 1);
  let sum = 0;
  for (const { area, error } of regions.values())
    sum += error ** 2 / (1 + Math.log(area)) + (ofArea.get(area) / area) ** 2;
  const [Si, Se] = [inner / count, external / count];
  return { Si, Se, S: Si * Se, borsotti: (Math.sqrt(regions.size) / (10000 * count)) * sum };
}

/** What is wrong with a partition: it must be connected, complete and numbered in order of first appearance. */
export function faultsOf({ width, height, labels, regionCount }, isValid = (_pixel) => true) {
  const faults = [];
  const parents = Int32Array.from(labels, (_, pixel) => pixel);
  const root = (pixel) => {
    while (parents[pixel] !== pixel) pixel = parents[pixel] = parents[parents[pixel]];
    return pixel;
  };
  eachPair({ width, height }, (pixel, next) => {
    if (labels[pixel] === labels[next]) parents[root(next)] = root(pixel);
  });
  const roots = [];
  labels.forEach((label, pixel) => {
    if ((label !== 0) !== isValid(pixel)) faults.push(`pixel ${pixel} has label ${label}`);
    if (label === roots.length + 1) roots.push(root(pixel));
    if (label > roots.length) faults.push(`label ${label} appears too early`);
    else if (label && roots[label - 1] !== root(pixel)) faults.push(`region ${label} is in pieces`);
  });
  if (labels.length !== width * height) faults.push(`${labels.length} labels`);
  if (roots.length !== regionCount) faults.push(`${roots.length} regions, not ${regionCount}`);
  return faults.slice(0, 5);
}
