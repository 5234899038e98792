import { mark, release } from '../arena';
import { Frame } from '../frame';
import { addProduct, laneMax, Spectrum, square } from '../simd';
import { Span, span } from '../span';

function gradientOfRow(frame: Frame, y: i32, above: Spectrum, row: Spectrum, below: Spectrum, out: Span<f32>): void {
  const width = frame.width;
  const vectors = frame.vectors;
  const valid = frame.valid.from(y * width);
  const validAbove = y > 0 ? valid.from(-width) : valid;
  const validBelow = y < frame.height - 1 ? valid.from(width) : valid;
  for (let x = 0; x < width; x++) {
    // Where a neighbour is missing, the pixel itself stands in and the difference spans one step.
    const here = row.from(x * vectors);
    const left = x > 0 && valid[x - 1] ? here.from(-vectors) : here;
    const right = x < width - 1 && valid[x + 1] ? here.from(vectors) : here;
    const up = validAbove[x] ? above.from(x * vectors) : here;
    const down = validBelow[x] ? below.from(x * vectors) : here;
    const acrossWeight = left === here || right === here ? f32x4.splat(1) : f32x4.splat(0.25);
    const downWeight = up === here || down === here ? f32x4.splat(1) : f32x4.splat(0.25);
    let largest = f32x4.splat(0);
    for (let v = 0; v < vectors; v++) {
      const across = f32x4.mul(square(f32x4.sub(right[v], left[v])), acrossWeight);
      largest = f32x4.pmax(largest, addProduct(across, square(f32x4.sub(down[v], up[v])), downWeight));
    }
    out[x] = sqrt(laneMax(largest));
  }
}

/** |∇g(x)|: the magnitude of a pixel's central differences, in the band where it is largest. */
export function gradientMagnitude(frame: Frame): Span<f32> {
  const width = frame.width;
  const gradient = span<f32>(frame.pixelCount);
  const scratch = mark();
  let above = frame.spectra(width);
  let row = frame.spectra(width);
  let below = frame.spectra(width);
  frame.read(0, width, row);
  for (let y = 0; y < frame.height; y++) {
    const isLast = y === frame.height - 1;
    if (!isLast) frame.read((y + 1) * width, width, below);
    gradientOfRow(frame, y, y > 0 ? above : row, row, isLast ? row : below, gradient.from(y * width));
    const spent = above;
    above = row;
    row = below;
    below = spent;
  }
  release(scratch);
  return gradient;
}
