// The first look at a frame: which pixels are valid, and how large its samples get.
import { Frame, SampleType } from './frame';
import { Span } from './span';

function markInvalid<T>(frame: Frame, nodata: f64): void {
  const bands = frame.bands;
  const valid = frame.valid;
  const missing = isFloat<T>() ? f64(<T>nodata) : nodata;
  // Black, and any 8-bit value, is an ordinary reading in one band of a pixel.
  const tolerated = nodata === 0 || sizeof<T>() === 1 ? bands - 1 : 0;
  let samples = changetype<Span<T>>(frame.samples);
  for (let pixel = 0; pixel < frame.pixelCount; pixel++, samples = samples.from(bands)) {
    let missingBands = 0;
    let finite = true;
    for (let band = 0; band < bands; band++) {
      missingBands += i32(f64(samples[band]) === missing);
      if (isFloat<T>()) finite = finite && isFinite<f32>(f32(samples[band]));
    }
    valid[pixel] &= u8(finite && missingBands <= tolerated);
  }
}

/** The largest magnitude among samples. It is NaN where one of them is. */
function largestIn<T>(samples: Span<T>, count: i32): f64 {
  const lanes = i32(16 / sizeof<T>());
  const whole = count - (count % lanes);
  // The magnitudes of floats are ordered as their bits are, with NaN on top.
  let top = i32x4.splat(0);
  for (let i = 0; i < whole; i += lanes) {
    const v = v128.load(samples.addressOf(i));
    if (sizeof<T>() === 1) top = i8x16.max_u(top, v);
    else if (sizeof<T>() === 2) top = i16x8.max_u(top, isSigned<T>() ? i16x8.abs(v) : v);
    else if (sizeof<T>() === 4) top = i32x4.max_u(top, f32x4.abs(v));
    else top = f64x2.max(top, f64x2.abs(v));
  }
  const tops = changetype<Span<T>>(memory.data(16));
  v128.store(tops.addressOf(0), top);
  let largest = 0.0;
  for (let i = 0; i < lanes; i++) largest = max(largest, abs(f64(tops[i])));
  for (let i = whole; i < count; i++) largest = max(largest, abs(f64(samples[i])));
  return largest;
}

function largestValid<T>(frame: Frame): f64 {
  const valid = frame.valid;
  const pixelCount = frame.pixelCount;
  const samples = changetype<Span<T>>(frame.samples);
  let largest = 0.0;
  frame.validCount = 0;
  for (let start = 0, end = 0; start < pixelCount; start = ++end) {
    while (end + 16 <= pixelCount && i8x16.all_true(v128.load(valid.addressOf(end)))) end += 16;
    while (end < pixelCount && valid[end]) end++;
    if (end === start) continue;
    largest = max(largest, largestIn<T>(samples.from(start * frame.bands), (end - start) * frame.bands));
    frame.validCount += end - start;
  }
  return largest;
}

function surveyAs<T>(frame: Frame, nodata: f64): f64 {
  if (isNaN(nodata)) {
    const largest = largestValid<T>(frame);
    if (isFinite(f32(largest))) return largest;
  }
  markInvalid<T>(frame, nodata);
  return largestValid<T>(frame);
}

/** Marks pixels with nodata, NaN or infinity as invalid, counts the rest, and gives their largest magnitude. */
export function survey(frame: Frame, nodata: f64): f64 {
  if (frame.type === SampleType.U8) frame.largest = surveyAs<u8>(frame, nodata);
  else if (frame.type === SampleType.U16) frame.largest = surveyAs<u16>(frame, nodata);
  else if (frame.type === SampleType.I16) frame.largest = surveyAs<i16>(frame, nodata);
  else frame.largest = frame.type === SampleType.F32 ? surveyAs<f32>(frame, nodata) : surveyAs<f64>(frame, nodata);
  return frame.largest;
}
