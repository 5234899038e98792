// Seeded images for tests and benchmarks.

/** Uniform from 0 to 1. */
export function randomFrom(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x9e3779b9) >>> 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** Bell-shaped with variance 1, by plain arithmetic so that it is the same on every machine. */
export const bell = (random) => (random() + random() + random() - 1.5) * 2;

export function paint(width, height, bands, valueAt, Type = Uint8ClampedArray) {
  const data = new Type(width * height * bands);
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++) for (let band = 0; band < bands; band++) data[i++] = valueAt(x, y, band);
  }
  return { width, height, bands, data };
}

/** One band, drawn as rows of numbers. */
export const grid = (rows, Type = Uint8Array) => paint(rows[0].length, rows.length, 1, (x, y) => rows[y][x], Type);

/** Cells of random colours around random points, with noise, on the scale of 0 to 255. */
export function cells(width, height, bands, { seed = 1, count = 12, noise = 3, Type = Uint8ClampedArray } = {}) {
  const random = randomFrom(seed);
  const points = Array.from({ length: count }, () => ({
    x: random() * width,
    y: random() * height,
    colour: Array.from({ length: bands }, () => 30 + 190 * random()),
  }));
  const distance = (point, x, y) => (point.x - x) * (point.x - x) + (point.y - y) * (point.y - y);
  let nearest = points[0];
  const valueAt = (x, y, band) => {
    if (band === 0) nearest = points.reduce((a, b) => (distance(b, x, y) < distance(a, x, y) ? b : a));
    return nearest.colour[band] + noise * bell(random);
  };
  return paint(width, height, bands, valueAt, Type);
}

/** A cube whose spectra are blends of a few smooth ones, as real spectra are, with noise in each band. */
export function smoothCube(source, bands, { noise = 0.5, seed = 1, Type = Float32Array } = {}) {
  const random = randomFrom(seed);
  const valueAt = (x, y, band) => {
    const at = ((source.bands - 1) * band) / (bands - 1);
    const below = (y * source.width + x) * source.bands + Math.min(Math.floor(at), source.bands - 2);
    const share = at - (below % source.bands);
    return source.data[below] * (1 - share) + source.data[below + 1] * share + noise * bell(random);
  };
  return paint(source.width, source.height, bands, valueAt, Type);
}

/** A background with `across` × `across` square specks that fill about half of its width. */
export function specks(side, bands, across, { noise = 0, varied = false, Type = Uint8ClampedArray } = {}) {
  const random = randomFrom(across);
  const pitch = Math.floor(side / across);
  const colours = Array.from({ length: across * across * bands }, () => (varied ? 255 * random() : 220));
  const inSpeck = (at) => at < pitch * across && at % pitch >= pitch / 2 - 1 && at % pitch < pitch - 1;
  const valueAt = (x, y, band) => {
    const speck = Math.floor(y / pitch) * across + Math.floor(x / pitch);
    return (inSpeck(x) && inSpeck(y) ? colours[speck * bands + band] : 60) + noise * bell(random);
  };
  return paint(side, side, bands, valueAt, Type);
}

/** The inputs on which region merging tends to go quadratic. */
export function hardImages(side, bands) {
  const random = randomFrom(side);
  const across = Math.min(100, side >> 2);
  return {
    flat: paint(side, side, bands, () => 128),
    checkerboard: paint(side, side, bands, (x, y) => ((x + y) & 1) * 255),
    'checkerboard of 4 × 4': paint(side, side, bands, (x, y) => (((x >> 2) + (y >> 2)) & 1) * 255),
    noise: paint(side, side, bands, () => 255 * random()),
    ramp: paint(side, side, bands, (x) => (255 * x) / side),
    specks: specks(side, bands, across),
    'varied specks in noise': specks(side, bands, across, { noise: 2, varied: true }),
  };
}

/** A height map as in Kurita's figure 4: a floor, a pyramid, a tilted slab and a dome. `parts` numbers the planes from 1. */
export function rangeScene(side, noise, seed = 1) {
  const random = randomFrom(seed);
  const surfaceAt = (column, row) => {
    const [x, y] = [(128 * column) / side, (128 * row) / side];
    const [across, down] = [x - 36.3, y - 36.6];
    const fromApex = Math.max(Math.abs(across), Math.abs(down));
    const face = Math.abs(across) > Math.abs(down) ? 2 + Number(across > 0) : 4 + Number(down > 0);
    if (fromApex < 28) return [0.8 * (28 - fromApex), face];
    if (x > 76 && x < 118 && y > 14 && y < 60) return [12 + 0.5 * (x - 76) + 0.2 * (y - 14), 6];
    const dome = 24 * 24 - (x - 64) * (x - 64) - (y - 97) * (y - 97);
    return dome > 0 ? [Math.sqrt(dome), 0] : [0, 1];
  };
  const heightAt = (x, y) => 100 + (surfaceAt(x, y)[0] * side) / 128 + noise * bell(random);
  return {
    ...paint(side, side, 1, heightAt, Float32Array),
    parts: paint(side, side, 1, (x, y) => surfaceAt(x, y)[1]).data,
  };
}
