// A pixel's features are one vector, whatever the band count: its tone, then three of colour.
import { mark, release } from '../arena';
import { Axes } from '../axes';
import { Frame, SampleType } from '../frame';
import { addProduct, laneSum, laneSums, Spectrum, square, transform } from '../simd';
import { Span, span, zeros } from '../span';

/** Tone and colour keep their scale at this brightness. */
const MID_GREY: f32 = 128;
/** Tone is the root of brightness plus this, so that a step counts for more in the shade. */
const TONE_OFFSET: f32 = 10;
/** Shading scales all bands together, so colour is divided by brightness. Adding this keeps the noise of black small. */
const COLOUR_OFFSET: f32 = 40;
const COLOUR_WEIGHT: f32 = 3;
/** Far past full scale, yet no later sum of squares overflows. */
const FEATURE_LIMIT: f32 = 1e5;
/** A variance that is added to the unexplained part of a spectrum, to drown its rounding errors. */
const RESIDUAL_FLOOR: f32 = 0.25;
/** A faint difference lengthens that part but little, since the noise of all bands is in it. */
const RESIDUAL_WEIGHT: f32 = 2.5;

const SAMPLE_SIZE = 512;
const AXIS_ITERATIONS = 3;

/** Half a count of 12 bits, on the scale of 0 to 255. */
const MOST_SNAP: f32 = 0.0312;
/** Two units in the last place of a float. */
const FLOAT_SNAP: f32 = 2.4e-7;

/** Moves each sample that is as near to a whole level as its type allows onto that level. Gives whether all were. */
function snapToLevels(frame: Frame, spectra: Spectrum, count: i32): bool {
  const isFloat = frame.type >= SampleType.F32;
  const absolute = f32x4.splat(isFloat ? 0 : min(f32(frame.scale / 2), MOST_SNAP));
  let allNear = i32x4.splat(-1);
  for (let v = 0, end = count * frame.vectors; v < end; v++) {
    const level = f32x4.nearest(spectra[v]);
    const reach = addProduct(absolute, f32x4.abs(level), f32x4.splat(FLOAT_SNAP));
    const isNear = f32x4.le(f32x4.abs(f32x4.sub(spectra[v], level)), reach);
    spectra[v] = v128.bitselect(level, spectra[v], isNear);
    allNear = v128.and(allNear, isNear);
  }
  return i32x4.all_true(allNear);
}

/** Ties abound in 8-bit pictures, and the rounding of a conversion to 12 bits or floats would break each another way. */
function wasEightBits(frame: Frame): bool {
  const count = min(SAMPLE_SIZE, frame.validCount);
  return frame.type !== SampleType.U8 && snapToLevels(frame, frame.readSample(count), count);
}

function readLevels(frame: Frame, first: i32, count: i32, spectra: Spectrum, snaps: bool): void {
  frame.read(first, count, spectra);
  if (snaps) snapToLevels(frame, spectra, count);
}

/** From brightness and three parts of colour. */
// @inline
function withoutShading(pixel: v128): v128 {
  const brightness = f32x4.extract_lane(pixel, 0);
  const light = f32x4.extract_lane(f32x4.pmax(pixel, f32x4.splat(0)), 0);
  const root = sqrt<f32>(light + TONE_OFFSET) - sqrt<f32>(TONE_OFFSET);
  const tone: f32 = 2 * sqrt<f32>(MID_GREY + TONE_OFFSET) * root + (brightness - light);
  const gain = (COLOUR_WEIGHT * (MID_GREY + COLOUR_OFFSET)) / (light + COLOUR_OFFSET);
  const features = f32x4.replace_lane(f32x4.mul(pixel, f32x4.splat(gain)), 0, tone);
  // In this order the limits replace NaN too.
  return f32x4.pmin(f32x4.splat(FEATURE_LIMIT), f32x4.pmax(f32x4.splat(-FEATURE_LIMIT), features));
}

/** Up to four bands, colour is kept whole, in Helmert's contrasts: each band against the mean of those before it. */
function convertFewBands(frame: Frame, features: Span<v128>, snaps: bool): void {
  const bands = frame.bands;
  const columns = zeros<f32>(16);
  for (let band = 0; band < bands; band++) {
    columns[4 * band] = 1 / f32(bands);
    for (let lane = max(band, 1); lane < bands; lane++) {
      const weight = band < lane ? 1 : -lane;
      columns[4 * band + lane] = f32(weight) / sqrt<f32>(f32(lane * (lane + 1) * bands));
    }
  }
  for (let row = 0; row < frame.pixelCount; row += frame.width) {
    readLevels(frame, row, frame.width, features.from(row), snaps);
    for (let pixel = row, end = row + frame.width; pixel < end; pixel++) {
      features[pixel] = withoutShading(transform(columns.as<v128>(), features[pixel]));
    }
  }
}

/** The flat axis, then the two along which the frame's spectra differ most from flat. */
function colourAxes(frame: Frame, snaps: bool): Axes {
  const count = min(SAMPLE_SIZE, frame.validCount);
  const sample = frame.readSample(count);
  if (snaps) snapToLevels(frame, sample, count);
  const axes = new Axes(frame, sample, count, 4);
  axes.addFlat();
  while (axes.count < 3) axes.addStrongest(AXIS_ITERATIONS);
  return axes;
}

/** From the sums over a spectrum's bands: of their values, of their products with the two axes, and of their squares. */
// @inline
function featuresFromSums(sums: v128, bands: f32): v128 {
  const perBand: f32 = 1 / bands;
  const parts = f32x4.mul(sums, f32x4(perBand, sqrt(perBand), sqrt(perBand), 0));
  const unexplained = abs<f32>(f32x4.extract_lane(sums, 3) * perBand - laneSum(square(parts)));
  return withoutShading(f32x4.replace_lane(parts, 3, RESIDUAL_WEIGHT * sqrt<f32>(unexplained + RESIDUAL_FLOOR)));
}

/**
 * With more bands, colour is two principal directions and the length of all that they leave unexplained.
 * So a patch that differs in a few bands shows, however small a part of the frame it is.
 */
function convertManyBands(frame: Frame, features: Span<v128>, snaps: bool): void {
  const vectors = frame.vectors;
  const axes = colourAxes(frame, snaps);
  const firstAxis = axes.at(1);
  const secondAxis = axes.at(2);
  const batch = frame.batchSize;
  const spectra = frame.spectra(batch);
  for (let first = 0; first < frame.pixelCount; first += batch) {
    const count = min(batch, frame.pixelCount - first);
    readLevels(frame, first, count, spectra, snaps);
    for (let i = 0; i < count; i++) {
      const spectrum = spectra.from(i * vectors);
      let total = f32x4.splat(0);
      let alongFirst = total;
      let alongSecond = total;
      let squares = total;
      let v = 0;
      do {
        const values = spectrum[v];
        total = f32x4.add(total, values);
        alongFirst = addProduct(alongFirst, values, firstAxis[v]);
        alongSecond = addProduct(alongSecond, values, secondAxis[v]);
        squares = addProduct(squares, values, values);
      } while (++v < vectors);
      features[first + i] = laneSums(total, alongFirst, alongSecond, squares);
    }
  }
  const bands = f32(frame.bands);
  for (let pixel = 0, end = frame.pixelCount; pixel < end; pixel++)
    features[pixel] = featuresFromSums(features[pixel], bands);
}

// @inline
function takeIfNearer(features: Span<v128>, distances: Span<i32>, pixel: i32, from: i32): void {
  if (distances[from] + 1 >= distances[pixel]) return;
  distances[pixel] = distances[from] + 1;
  features[pixel] = features[from];
}

/** Gives each invalid pixel the nearest valid one's features, so that filters meet a mask's edge as they do the frame's. */
function coverInvalid(frame: Frame, features: Span<v128>): void {
  const width = frame.width;
  const count = frame.pixelCount;
  const distances = span<i32>(count);
  for (let pixel = 0; pixel < count; pixel++) {
    distances[pixel] = frame.valid[pixel] ? 0 : count;
    if (frame.valid[pixel]) continue;
    features[pixel] = f32x4.splat(0);
    if (pixel % width > 0) takeIfNearer(features, distances, pixel, pixel - 1);
    if (pixel >= width) takeIfNearer(features, distances, pixel, pixel - width);
  }
  for (let pixel = count - 1; pixel >= 0; pixel--) {
    if (frame.valid[pixel]) continue;
    if (pixel % width < width - 1) takeIfNearer(features, distances, pixel, pixel + 1);
    if (pixel + width < count) takeIfNearer(features, distances, pixel, pixel + width);
  }
}

export function featuresOf(frame: Frame): Span<v128> {
  const features = span<v128>(frame.pixelCount);
  const scratch = mark();
  const snaps = wasEightBits(frame);
  if (frame.vectors === 1) convertFewBands(frame, features, snaps);
  else convertManyBands(frame, features, snaps);
  if (frame.validCount < frame.pixelCount) coverInvalid(frame, features);
  release(scratch);
  return features;
}

/** What a pixel of this tone has had its colour divided by. */
export function lightAt(tone: f32): f32 {
  const root = max<f32>(tone, 0) / (sqrt<f32>(MID_GREY + TONE_OFFSET) * 2) + sqrt<f32>(TONE_OFFSET);
  return root * root - TONE_OFFSET + COLOUR_OFFSET;
}

// @inline
export function toneOf(features: v128): f32 {
  return f32x4.extract_lane(features, 0);
}

// @inline
export function colourOf(features: v128): v128 {
  return f32x4.replace_lane(features, 0, 0);
}

// @inline
export function norm(features: v128): f32 {
  return sqrt<f32>(laneSum(square(features)));
}

// @inline
export function times(features: v128, factor: f32): v128 {
  return f32x4.mul(features, f32x4.splat(factor));
}
