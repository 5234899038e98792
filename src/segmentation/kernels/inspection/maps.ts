import { mark, release } from '../arena';
import { Crossings } from '../crossings';
import { Frame } from '../frame';
import { addProduct, laneSums, square } from '../simd';
import { Span, span, zeros } from '../span';
import { featuresOf, times } from './features';

/** The surround's gradients vary slowly, so they are kept for cells of 8 × 8 pixels. */
const CELL_BITS = 3;
/** Spreads each cell over about 30 pixels. */
const SURROUND_BLURS = 4;
/** The squared gradient that even a flat surround is taken to have. */
const SURROUND_FLOOR: f32 = 0.09;

/** Lengths in pixels are for frames up to this side. They grow with a larger one, though only so far: it may just show more. */
const PLAIN_SIDE: f32 = 380;
const MOST_ZOOM: f32 = 2;

// @inline
function binomial(before: v128, here: v128, after: v128): v128 {
  return f32x4.add(f32x4.add(before, after), f32x4.add(here, here));
}

/** By 1 2 1 in both directions. */
function blur(source: Span<v128>, target: Span<v128>, width: i32, height: i32): void {
  for (let y = 0; y < height; y++) {
    const above = source.from(max(y - 1, 0) * width);
    const row = source.from(y * width);
    const below = source.from(min(y + 1, height - 1) * width);
    const blurred = target.from(y * width);
    let here = binomial(above[0], row[0], below[0]);
    let before = here;
    for (let x = 0; x < width; x++) {
      const next = min(x + 1, width - 1);
      const after = binomial(above[next], row[next], below[next]);
      blurred[x] = times(binomial(before, here, after), 1.0 / 16);
      before = here;
      here = after;
    }
  }
}

/** Σ ∇∇ᵀ over the features, for each pixel. */
@unmanaged
class StructureTensor {
  xx: Span<f32>;
  xy: Span<f32>;
  yy: Span<f32>;

  constructor(pixelCount: i32) {
    // A row's last vector runs over into the next row, which is written after it.
    this.xx = span<f32>(pixelCount + 3);
    this.xy = span<f32>(pixelCount + 3);
    this.yy = span<f32>(pixelCount + 3);
  }

  /** Also adds the valid pixels' xx, xy, yy and count to a row of cells. */
  measureRow(frame: Frame, smooth: Span<v128>, y: i32, cells: Span<v128>): void {
    const width = frame.width;
    const last = width - 1;
    const above = smooth.from(max(y - 1, 0) * width);
    const row = smooth.from(y * width);
    const below = smooth.from(min(y + 1, frame.height - 1) * width);
    for (let x = 0, pixel = y * width; x < width; x += 4, pixel += 4) {
      const x0 = f32x4.sub(row[min(x + 1, last)], row[max(x - 1, 0)]);
      const x1 = f32x4.sub(row[min(x + 2, last)], row[x]);
      const x2 = f32x4.sub(row[min(x + 3, last)], row[x + 1]);
      const x3 = f32x4.sub(row[min(x + 4, last)], row[x + 2]);
      const y0 = f32x4.sub(below[x], above[x]);
      const y1 = f32x4.sub(below[x + 1], above[x + 1]);
      const y2 = f32x4.sub(below[x + 2], above[x + 2]);
      const y3 = f32x4.sub(below[x + 3], above[x + 3]);
      const valid = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(frame.valid.addressOf(pixel))));
      const counted = v128.and(i32x4.neg(valid), i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(width - x)));
      const products = laneSums(f32x4.mul(x0, y0), f32x4.mul(x1, y1), f32x4.mul(x2, y2), f32x4.mul(x3, y3));
      const xx = times(v128.and(laneSums(square(x0), square(x1), square(x2), square(x3)), counted), 0.25);
      const xy = times(v128.and(products, counted), 0.25);
      const yy = times(v128.and(laneSums(square(y0), square(y1), square(y2), square(y3)), counted), 0.25);
      v128.store(this.xx.addressOf(pixel), xx);
      v128.store(this.xy.addressOf(pixel), xy);
      v128.store(this.yy.addressOf(pixel), yy);
      const cell = x >> CELL_BITS;
      cells[cell] = f32x4.add(cells[cell], laneSums(xx, xy, yy, v128.and(f32x4.splat(1), counted)));
    }
  }
}

/** From a cell's sums, the weights of a pixel's xx, xy and yy in ∇ᵀ J⁻¹ ∇. */
function inverseOf(sums: v128): v128 {
  const mean = times(sums, 1 / max<f32>(f32x4.extract_lane(sums, 3), 1e-6));
  // The floor grows with the gradients, or rounding could leave a strong straight edge without a determinant.
  const floor = SURROUND_FLOOR + 1e-5 * (f32x4.extract_lane(mean, 0) + f32x4.extract_lane(mean, 2));
  const xx = f32x4.extract_lane(mean, 0) + floor;
  const xy = f32x4.extract_lane(mean, 1);
  const yy = f32x4.extract_lane(mean, 2) + floor;
  return times(f32x4(yy, -2 * xy, xx, 0), 1 / (xx * yy - xy * xy));
}

/** What the method knows of each pixel. */
@unmanaged
export class Maps {
  features: Span<v128>;
  /** The features, lightly blurred. */
  smooth: Span<v128>;
  /** ‖∇‖ of `smooth`. */
  gradient: Span<f32>;
  /** √(∇ᵀ J⁻¹ ∇), with J the surround's mean ∇∇ᵀ: low in texture and on shading, high on a lone edge or across a grain. */
  prominence: Span<f32>;
  /** From 1 to `MOST_ZOOM`. */
  zoom: f32;

  constructor(public frame: Frame) {
    this.features = featuresOf(frame);
    this.smooth = span<v128>(frame.pixelCount);
    this.gradient = span<f32>(frame.pixelCount + 3);
    this.prominence = span<f32>(frame.pixelCount + 3);
    this.zoom = min(max<f32>(sqrt<f32>(f32(frame.pixelCount)) / PLAIN_SIDE, 1), MOST_ZOOM);
    blur(this.features, this.smooth, frame.width, frame.height);
    const scratch = mark();
    this.measureGradients();
    release(scratch);
  }

  /** How many pixels beyond each side of a crossing lie two that are about `distance` apart. */
  @inline reachOf(distance: f32): i32 {
    return i32(this.zoom * (distance / 2));
  }

  /** The difference between the pixels at that reach, as far as the frame goes. */
  @inline stepAcross(crossings: Crossings, pixel: i32, reach: i32): v128 {
    const before = max(pixel - reach * crossings.step, crossings.lineStart(pixel));
    const after = min(pixel + (reach + 1) * crossings.step, crossings.lineStart(pixel) + crossings.lineSpan);
    return f32x4.sub(this.smooth[before], this.smooth[after]);
  }

  @inline prominenceAcross(crossings: Crossings, pixel: i32): f32 {
    const bits = this.prominence.as<i32>();
    // Floats that are not negative are ordered as their bits, and this needs no branch.
    return reinterpret<f32>(max(bits[pixel], bits[pixel + crossings.step]));
  }

  private measureGradients(): void {
    const frame = this.frame;
    const columns = ((frame.width - 1) >> CELL_BITS) + 1;
    const rows = ((frame.height - 1) >> CELL_BITS) + 1;
    const cells = zeros<v128>(columns * rows);
    const spare = span<v128>(columns * rows);
    const tensor = new StructureTensor(frame.pixelCount);
    for (let y = 0; y < frame.height; y++)
      tensor.measureRow(frame, this.smooth, y, cells.from((y >> CELL_BITS) * columns));
    for (let blurs = 0; blurs < SURROUND_BLURS; blurs += 2) {
      blur(cells, spare, columns, rows);
      blur(spare, cells, columns, rows);
    }
    for (let cell = 0; cell < columns * rows; cell++) cells[cell] = inverseOf(cells[cell]);

    for (let y = 0; y < frame.height; y++) {
      const inverses = cells.from((y >> CELL_BITS) * columns);
      for (let x = 0, pixel = y * frame.width; x < frame.width; x += 4, pixel += 4) {
        const weights = inverses.addressOf(x >> CELL_BITS);
        const xx = v128.load(tensor.xx.addressOf(pixel));
        const yy = v128.load(tensor.yy.addressOf(pixel));
        let form = f32x4.mul(xx, v128.load32_splat(weights));
        form = addProduct(form, v128.load(tensor.xy.addressOf(pixel)), v128.load32_splat(weights, 4));
        form = addProduct(form, yy, v128.load32_splat(weights, 8));
        v128.store(this.prominence.addressOf(pixel), f32x4.sqrt(f32x4.abs(form)));
        v128.store(this.gradient.addressOf(pixel), f32x4.sqrt(f32x4.add(xx, yy)));
      }
    }
  }
}
