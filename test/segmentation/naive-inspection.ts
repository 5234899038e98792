// The merge cost of `inspection` from its definition, for frames of up to four bands and 380 × 380 pixels.
const sum = (values) => values.reduce((total, value) => total + value, 0);
const minus = (a, b) => a.map((value, i) => value - b[i]);
const dot = (a, b) => sum(a.map((value, i) => value * b[i]));

/** A grid of vectors, whose edge repeats beyond it. */
function field(width, height, vectorAt) {
  const vectors = Array.from({ length: width * height }, (_, at) => vectorAt(at % width, Math.floor(at / width)));
  const within = (at, size) => Math.min(Math.max(at, 0), size - 1);
  return { width, height, at: (x, y) => vectors[within(y, height) * width + within(x, width)] };
}

function blurred({ width, height, at }) {
  const taps = [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => [dx, dy, ((2 - dx * dx) * (2 - dy * dy)) / 16]));
  return field(width, height, (x, y) =>
    at(x, y).map((_, i) => sum(taps.map(([dx, dy, weight]) => weight * at(x + dx, y + dy)[i]))),
  );
}

/** Tone, then each band against the mean of those before it, with the shading divided out. */
function featuresOf(levels) {
  const brightness = sum(levels) / levels.length;
  const colour = levels
    .map((level, k) => (sum(levels.slice(0, k)) - k * level) / Math.sqrt(k * (k + 1) * levels.length))
    .slice(1);
  const tone = 2 * Math.sqrt(138) * (Math.sqrt(brightness + 10) - Math.sqrt(10));
  return [tone, ...colour.map((part) => (part * 3 * 168) / (brightness + 40))];
}

/** √(∇ᵀ J⁻¹ ∇), with J the mean ∇∇ᵀ in blurred cells of 8 × 8 pixels. */
function prominenceOf({ width, height, at }) {
  const tensor = field(width, height, (x, y) => {
    const [across, down] = [minus(at(x + 1, y), at(x - 1, y)), minus(at(x, y + 1), at(x, y - 1))];
    return [dot(across, across) / 4, dot(across, down) / 4, dot(down, down) / 4, 1];
  });
  const cells = field(Math.ceil(width / 8), Math.ceil(height / 8), (column, row) => {
    const pixels = Array.from({ length: 64 }, (_, i) => [8 * column + (i % 8), 8 * row + (i >> 3)]);
    const inFrame = pixels.filter(([x, y]) => x < width && y < height);
    return [0, 1, 2, 3].map((i) => sum(inFrame.map(([x, y]) => tensor.at(x, y)[i])));
  });
  const surround = blurred(blurred(blurred(blurred(cells))));
  return (x, y) => {
    const [a, b, c] = surround.at(x >> 3, y >> 3).map((total, _, all) => total / all[3]);
    const floor = 0.09 + 1e-5 * (a + c);
    const [xx, xy, yy] = tensor.at(x, y);
    return Math.sqrt((xx * (c + floor) - 2 * xy * b + yy * (a + floor)) / ((a + floor) * (c + floor) - b * b));
  };
}

function appearanceOf({ area, extras, borders }) {
  const [texture, moments] = [extras.slice(0, 4), extras.slice(4)].map((sums) => sums.map((total) => total / area));
  const mean = moments.slice(0, moments.length / 2);
  const [toneVariance, ...colourVariances] = mean.map((value, i) => moments[mean.length + i] - value * value);
  const precision = mean.map((_, i) => (i === 0 ? 1 / (toneVariance + 150) : 1 / (sum(colourVariances) + 70)));
  return { texture, mean, precision, perimeter: sum([...borders.values()].map(({ length }) => length)) };
}

export function inspectionCost(first, second, { length, extras: [contrasts, prominences] }) {
  const [a, b] = [appearanceOf(first), appearanceOf(second)];
  const [step, textureStep] = [minus(a.mean, b.mean), minus(a.texture, b.texture)];
  const size = Math.sqrt((first.area * second.area) / (first.area + second.area));
  const means = sum(step.map((value, i) => value * value * (a.precision[i] + b.precision[i])));
  const distance = means + 28 * dot(textureStep, textureStep) + 0.05;
  const contrast = 8 + Math.min(contrasts / length, 8 * Math.hypot(...step));
  const exposure = Math.min(a.perimeter, b.perimeter) / length;
  return size * distance * contrast ** 2 * (0.1 + prominences / length) * exposure;
}

inspectionCost.measures = ({ width, height, bands, data }) => {
  const placeOf = (pixel) => [pixel % width, Math.floor(pixel / width)];
  const features = field(width, height, (x, y) =>
    featuresOf([...data.subarray((y * width + x) * bands).subarray(0, bands)]),
  );
  const smooth = blurred(features);
  const prominence = prominenceOf(smooth);
  return {
    ofPixel(pixel) {
      const [x, y] = placeOf(pixel);
      const here = features.at(x, y);
      const around = [
        features.at(x + 1, y),
        features.at(x, y + 1),
        features.at(x + 1, y + 1),
        features.at(x - 1, y + 1),
      ];
      const roughness = around.map(([tone]) => Math.abs(tone - here[0])).map((step) => step / (step + 8));
      return [...roughness, ...here, ...here.map((value) => value * value)];
    },
    ofPair(pixel, next) {
      const [[x, y], [nextX, nextY]] = [placeOf(pixel), placeOf(next)];
      const [dx, dy] = [4 * (nextX - x), 4 * (nextY - y)];
      const contrast = Math.hypot(...minus(smooth.at(x - dx, y - dy), smooth.at(nextX + dx, nextY + dy)));
      return [contrast, Math.max(prominence(x, y), prominence(nextX, nextY))];
    },
  };
};
