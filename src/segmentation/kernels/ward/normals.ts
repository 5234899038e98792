// Kurita's section 3.2.2: unit surface normals of a range image, from a plane fitted around each pixel.
import { mark, release } from '../arena';
import { Frame, SampleType } from '../frame';
import { Span, span } from '../span';

/** A window is this far from its centre to its edge. */
const RADIUS = 3;

/** A plane through a window's heights: its slopes, its height at the centre, and its mean squared residual. */
@unmanaged
class Fit {
  slopeX: f32;
  slopeY: f32;
  height: f32;
  residual: f32;
}

/** Least squares over the valid pixels of the window around (x, y). */
function fitPlane(frame: Frame, heights: Span<f64>, x: i32, y: i32, fit: Fit): void {
  const width = frame.width;
  const centre = heights[y * width + x];
  let n = 0.0,
    su = 0.0,
    sv = 0.0,
    sz = 0.0,
    suu = 0.0,
    suv = 0.0,
    svv = 0.0,
    suz = 0.0,
    svz = 0.0,
    szz = 0.0;
  for (let row = max(y - RADIUS, 0); row <= min(y + RADIUS, frame.height - 1); row++) {
    for (let column = max(x - RADIUS, 0); column <= min(x + RADIUS, width - 1); column++) {
      if (!frame.valid[row * width + column]) continue;
      const u = f64(column - x);
      const v = f64(row - y);
      const z = heights[row * width + column] - centre;
      n++;
      su += u;
      sv += v;
      sz += z;
      suu += u * u;
      suv += u * v;
      svv += v * v;
      suz += u * z;
      svz += v * z;
      szz += z * z;
    }
  }
  // A little weight on a level plane settles a window whose pixels lie on one line.
  const uu = suu - (su * su) / n + 1e-6;
  const vv = svv - (sv * sv) / n + 1e-6;
  const uv = suv - (su * sv) / n;
  const uz = suz - (su * sz) / n;
  const vz = svz - (sv * sz) / n;
  const slopeX = (uz * vv - vz * uv) / (uu * vv - uv * uv);
  const slopeY = (vz * uu - uz * uv) / (uu * vv - uv * uv);
  fit.slopeX = f32(slopeX);
  fit.slopeY = f32(slopeY);
  fit.height = f32((sz - slopeX * su - slopeY * sv) / n);
  fit.residual = n > 2 * RADIUS + 1 ? f32((szz - (sz * sz) / n - slopeX * uz - slopeY * vz) / (n - 3)) : f32.MAX_VALUE;
}

/** Of the windows that hold a pixel, the one that fits best. It lies on the pixel's side of a fold, which so stays sharp. */
function bestWindow(frame: Frame, heights: Span<f64>, fits: Span<Fit>, x: i32, y: i32): i32 {
  const pixel = y * frame.width + x;
  let best = pixel;
  let leastMisfit = Infinity;
  for (let row = y - RADIUS; row <= y + RADIUS; row += RADIUS) {
    for (let column = x - RADIUS; column <= x + RADIUS; column += RADIUS) {
      const centre = row * frame.width + column;
      if (u32(row) >= u32(frame.height) || u32(column) >= u32(frame.width) || !frame.valid[centre]) continue;
      const fit = fits[centre];
      const error =
        heights[centre] + fit.height + fit.slopeX * f32(x - column) + fit.slopeY * f32(y - row) - heights[pixel];
      const misfit = fit.residual + (error * error) / (2 * RADIUS + 1);
      if (misfit >= leastMisfit) continue;
      leastMisfit = misfit;
      best = centre;
    }
  }
  return best;
}

/**
 * A frame of the normals' three components, with -1 to 1 as 0 to 255. With a `focalLength` the samples are a pinhole camera's
 * depths, in which a plane's inverse depth is linear. Without, they are heights on a grid of `pixelPitch`.
 */
export function surfaceNormals(frame: Frame, pixelPitch: f64, focalLength: f64): Frame {
  const width = frame.width;
  const normals = span<f32>(3 * i64(frame.pixelCount));
  const result = new Frame(width, frame.height, 3, SampleType.F32, normals.addressOf(0), frame.valid);
  result.validCount = frame.validCount;
  result.largest = 255;
  const scratch = mark();
  const heights = span<f64>(frame.pixelCount);
  const spectra = frame.spectra(width);
  for (let row = 0; row < frame.pixelCount; row += width) {
    frame.read(row, width, spectra);
    for (let x = 0; x < width; x++) {
      const sample = f64(f32x4.extract_lane(spectra[x], 0));
      heights[row + x] = focalLength ? (sample ? 1 / sample : 0) : sample / frame.scale / pixelPitch;
    }
  }
  const fits = span<Fit>(frame.pixelCount);
  for (let pixel = 0; pixel < frame.pixelCount; pixel++) {
    if (frame.valid[pixel]) fitPlane(frame, heights, pixel % width, pixel / width, fits[pixel]);
  }
  for (let pixel = 0; pixel < frame.pixelCount; pixel++) {
    if (!frame.valid[pixel]) continue;
    const centre = bestWindow(frame, heights, fits, pixel % width, pixel / width);
    const fit = fits[centre];
    let nx = -f64(fit.slopeX);
    let ny = -f64(fit.slopeY);
    let nz = 1.0;
    if (focalLength) {
      const fromAxisX = f64(centre % width) - (width - 1) * 0.5;
      const fromAxisY = f64(centre / width) - (frame.height - 1) * 0.5;
      nz = (heights[centre] + fit.height + nx * fromAxisX + ny * fromAxisY) / focalLength;
    }
    const length = sqrt(nx * nx + ny * ny + nz * nz);
    const scale = length > 0 ? 127.5 / length : 0;
    normals[3 * pixel] = f32(127.5 + nx * scale);
    normals[3 * pixel + 1] = f32(127.5 + ny * scale);
    normals[3 * pixel + 2] = f32(127.5 + nz * scale);
  }
  release(scratch);
  return result;
}
