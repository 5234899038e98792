// A cell is the mean of 2 × 2 pixels. It has four channels, whatever the band count: tone, then three of colour.
import { mark, release } from '../../../segmentation/kernels/arena';
import { Frame } from '../../../segmentation/kernels/frame';
import { addProduct, dot, laneSum, laneSums, Spectrum, square } from '../../../segmentation/kernels/simd';
import { Span, span } from '../../../segmentation/kernels/span';

/** Far past any reading, yet no later sum of squares overflows. */
const CHANNEL_LIMIT: f32 = 1e4;

/** The natural logarithm, to six digits. */
// @inline
function logarithm(x: v128): v128 {
  // Splits x into a power of two and a factor between √½ and √2.
  const exponent = i32x4.shr_s(i32x4.sub(x, f32x4.splat(Mathf.SQRT1_2)), 23);
  const factor = i32x4.sub(x, i32x4.shl(exponent, 23));
  const s = f32x4.div(f32x4.sub(factor, f32x4.splat(1)), f32x4.add(factor, f32x4.splat(1)));
  const series = addProduct(f32x4.splat(2), square(s), addProduct(f32x4.splat(2.0 / 3), square(s), f32x4.splat(0.4)));
  return addProduct(f32x4.mul(s, series), f32x4.convert_i32x4_s(exponent), f32x4.splat(Mathf.LN2));
}

/** A spectrum along four directions, which lie vector by vector. */
// @inline
function project(spectrum: Spectrum, directions: Span<v128>, vectors: i32): v128 {
  let a = f32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (let v = 0; v < vectors; v++) {
    a = addProduct(a, spectrum[v], directions[v]);
    b = addProduct(b, spectrum[v], directions[vectors + v]);
    c = addProduct(c, spectrum[v], directions[2 * vectors + v]);
    d = addProduct(d, spectrum[v], directions[3 * vectors + v]);
  }
  return laneSums(a, b, c, d);
}

/** Writes the mean of a cell's valid pixels, and tells whether it has any. */
// @inline
function averageCell(
  mean: Spectrum,
  rows: Spectrum,
  valid: Span<u8>,
  x: i32,
  width: i32,
  below: i32,
  vectors: i32,
): bool {
  const right = x + 1 < width ? 1 : 0;
  if (valid[x] && valid[x + right] && valid[x + below] && valid[x + below + right]) {
    const top = rows.from(x * vectors);
    const bottom = rows.from((x + below) * vectors);
    for (let v = 0, next = right * vectors; v < vectors; v++) {
      const sum = f32x4.add(f32x4.add(top[v], bottom[next + v]), f32x4.add(top[next + v], bottom[v]));
      mean[v] = f32x4.mul(sum, f32x4.splat(0.25));
    }
    return true;
  }
  let count: f32 = 0;
  mean.clear(vectors);
  for (let corner = 0; corner < 4; corner++) {
    const pixel = x + (corner & 1) * right + (corner >> 1) * below;
    if (!valid[pixel]) continue;
    count++;
    for (let v = 0; v < vectors; v++) mean[v] = f32x4.add(mean[v], rows[pixel * vectors + v]);
  }
  for (let v = 0; v < vectors; v++) mean[v] = f32x4.div(mean[v], f32x4.splat(max<f32>(count, 1)));
  return count > 0;
}

// @inline
function sumOfCell(pixels: Spectrum, below: i32): v128 {
  return f32x4.add(f32x4.add(pixels[0], pixels[below + 1]), f32x4.add(pixels[1], pixels[below]));
}

/** Four cells of up to four bands, whose pixels are all valid. Turned band by band, they need no sums across lanes. */
// @inline
function projectFour(out: Span<f32>, pitch: i32, pixels: Spectrum, below: i32, factors: Span<v128>): void {
  const a = sumOfCell(pixels, below);
  const b = sumOfCell(pixels.from(2), below);
  const c = sumOfCell(pixels.from(4), below);
  const d = sumOfCell(pixels.from(6), below);
  const lowAb = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  const lowCd = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const highAb = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  const highCd = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  for (let channel = 0; channel < 4; channel++) {
    const row = factors.from(4 * channel);
    let sum = f32x4.mul(v128.shuffle<f64>(lowAb, lowCd, 0, 2), row[0]);
    sum = addProduct(sum, v128.shuffle<f64>(lowAb, lowCd, 1, 3), row[1]);
    sum = addProduct(sum, v128.shuffle<f64>(highAb, highCd, 0, 2), row[2]);
    v128.store(out.addressOf(channel * pitch), addProduct(sum, v128.shuffle<f64>(highAb, highCd, 1, 3), row[3]));
  }
}

/** In this order the limits replace NaN too, which would hide the cell. */
// @inline
function limited(values: v128): v128 {
  return f32x4.pmin(f32x4.splat(CHANNEL_LIMIT), f32x4.pmax(f32x4.splat(-CHANNEL_LIMIT), values));
}

/** Turns a plane of brightness into tone, and divides the planes of colour after it by the light. A residual is not colour. */
function takeOutLight(planes: Span<v128>, vectors: i32, black: f32, darkness: f32, endsInResidual: bool): void {
  for (let v = 0; v < vectors; v++) {
    const brightness = f32x4.sub(planes[v], f32x4.splat(black));
    const light = f32x4.add(f32x4.pmax(f32x4.splat(0), brightness), f32x4.splat(darkness));
    const last = planes[3 * vectors + v];
    planes[v] = limited(logarithm(light));
    planes[vectors + v] = limited(f32x4.div(planes[vectors + v], light));
    planes[2 * vectors + v] = limited(f32x4.div(planes[2 * vectors + v], light));
    planes[3 * vectors + v] = limited(endsInResidual ? last : f32x4.div(last, light));
  }
}

/**
 * Writes four planes of `cellCount` cells, a multiple of 4, and which cells are valid. `directions` are eight orthonormal spectra, the
 * first of them flat. Past four bands, the last channel is the length that is left of a spectrum once the share
 * `explained` of its square along each direction is taken out.
 */
export function readCells(
  channels: Span<f32>,
  validCells: Span<u8>,
  cellCount: i32,
  frame: Frame,
  directions: Span<v128>,
  explained: Span<v128>,
  black: f64,
  white: f64,
  darkness: f32,
): void {
  const scratch = mark();
  const width = frame.width;
  const height = frame.height;
  const bands = frame.bands;
  frame.scale = 1 / (white - black);
  const vectors = frame.vectors;
  const rows = frame.spectra(2 * width);
  const mean = frame.spectra(1);
  const perBand = f32x4.splat(1 / sqrt<f32>(f32(bands)));
  const isPlain = vectors === 1 && frame.validCount === frame.pixelCount;
  const factors = span<v128>(16);
  for (let index = 0; index < 16; index++)
    factors[index] = f32x4.mul(f32x4.splat(directions.as<f32>()[index] / 4), perBand);
  let cell = 0;
  for (let y = 0; y < height; y += 2) {
    const below = y + 1 < height ? width : 0;
    frame.read(y * width, width + below, rows);
    let x = 0;
    for (; isPlain && x + 8 <= width; x += 8, cell += 4) {
      projectFour(channels.from(cell), cellCount, rows.from(x), below, factors);
      store<u32>(validCells.addressOf(cell), 0x01010101);
    }
    for (; x < width; x += 2, cell++) {
      validCells[cell] = u8(averageCell(mean, rows, frame.valid.from(y * width), x, width, below, vectors));
      const first = project(mean, directions, vectors);
      let values = f32x4.mul(first, perBand);
      if (vectors > 1) {
        const second = project(mean, directions.from(4 * vectors), vectors);
        const taken = addProduct(f32x4.mul(square(first), explained[0]), square(second), explained[1]);
        values = f32x4.replace_lane(
          values,
          3,
          sqrt<f32>(abs<f32>(dot(mean, mean, vectors) - laneSum(taken)) / f32(bands)),
        );
      }
      channels[cell] = f32x4.extract_lane(values, 0);
      channels[cellCount + cell] = f32x4.extract_lane(values, 1);
      channels[2 * cellCount + cell] = f32x4.extract_lane(values, 2);
      channels[3 * cellCount + cell] = f32x4.extract_lane(values, 3);
    }
  }
  takeOutLight(channels.as<v128>(), cellCount / 4, f32(black * frame.scale), darkness, vectors > 1);
  release(scratch);
}

/** e to the power of x, to five digits. */
// @inline
function exponential(x: v128): v128 {
  const powers = f32x4.nearest(f32x4.mul(x, f32x4.splat(Mathf.LOG2E)));
  const rest = addProduct(x, powers, f32x4.splat(-Mathf.LN2));
  let series = addProduct(f32x4.splat(1.0 / 6), rest, f32x4.splat(1.0 / 24));
  series = addProduct(f32x4.splat(1), rest, addProduct(f32x4.splat(0.5), rest, series));
  series = addProduct(f32x4.splat(1), rest, series);
  // Adding 1.5 × 2²³ leaves a whole number in the low bits.
  return i32x4.add(series, i32x4.shl(f32x4.add(powers, f32x4.splat(12582912)), 23));
}

/** Four planes of cells as they would be in another light: the 4 × 4 `matrix` acts on brightness and the undivided colours. */
export function relight(
  planes: Span<v128>,
  vectors: i32,
  matrix: Span<f32>,
  darkness: f32,
  endsInResidual: bool,
): void {
  const weights = span<v128>(16);
  for (let index = 0; index < 16; index++) weights[index] = f32x4.splat(matrix[index]);
  for (let v = 0; v < vectors; v++) {
    const light = exponential(planes[v]);
    const brightness = f32x4.sub(light, f32x4.splat(darkness));
    const first = f32x4.mul(planes[vectors + v], light);
    const second = f32x4.mul(planes[2 * vectors + v], light);
    const third = endsInResidual ? planes[3 * vectors + v] : f32x4.mul(planes[3 * vectors + v], light);
    for (let row = 0; row < 4; row++) {
      const factors = weights.from(4 * row);
      const sum = addProduct(addProduct(f32x4.mul(brightness, factors[0]), first, factors[1]), second, factors[2]);
      planes[row * vectors + v] = addProduct(sum, third, factors[3]);
    }
  }
  takeOutLight(planes, vectors, 0, darkness, endsInResidual);
}
