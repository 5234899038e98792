// What every module that reads frames exports; ../kernel-memory.ts has the same list as types.
import { allocate } from './arena';
import { Frame, SampleType } from './frame';
import { Span } from './span';

export { mark, release } from './arena';
export { survey } from './survey';

export function reserve(bytes: f64): usize {
  return allocate(u64(bytes));
}

/** The frame is whole after `survey` and `setScale`. */
export function newFrame(
  width: i32,
  height: i32,
  bands: i32,
  type: SampleType,
  samples: usize,
  valid: Span<u8>,
): Frame {
  return new Frame(width, height, bands, type, samples, valid);
}

export function validCount(frame: Frame): i32 {
  return frame.validCount;
}

export function samplePixels(frame: Frame, count: i32): Span<i32> {
  return frame.sample(count);
}

export function setScale(frame: Frame, scale: f64): void {
  frame.scale = scale;
}
