// From bands that are stored apart to each pixel's bands together. Bytes within a sample keep their order.
import type { Samples, Shape } from '../segmentation/types.ts';
import type { SampleType } from './image.ts';
import { allocate, bytesOf, sizeOf } from './samples.ts';
import { scratchOf } from './scratch.ts';

/** As much as stays in the processor's cache on its way through the kernel. */
export const batchBytes = 2 ** 18;

/** Interleaves `rows`, which together hold `rowBytes` of each band, one band after another. */
function transposed(rows: Uint8Array[], rowBytes: number, bands: number, size: number): Uint8Array {
  const bytes = rowBytes * bands;
  const { kernels, memory, start } = scratchOf(2 * bytes + 3 * rowBytes + 16 * bands + 64);
  let target = start;
  for (const row of rows) {
    memory.set(row, target);
    target += row.length;
  }
  kernels.transpose(start, rowBytes, bands, size, target);
  return memory.subarray(target, target + bytes);
}

/** Fills `target` from `planes`, one a band, whose samples take `size` bytes. */
export function interleaveInto(target: Uint8Array, planes: Uint8Array[], size: number): void {
  const bands = planes.length;
  const planeBytes = target.length / bands;
  if (bands === 1) return target.set((planes[0] as Uint8Array).subarray(0, planeBytes));
  const step = 64 * Math.ceil(batchBytes / bands / 64);
  for (let from = 0; from < planeBytes; from += step) {
    const to = Math.min(from + step, planeBytes);
    const rows = planes.map((plane) => plane.subarray(from, to));
    target.set(transposed(rows, to - from, bands, size), from * bands);
  }
}

/** From an array for each band, all of one length. */
export function interleavePlanes(planes: ArrayBufferView[], type: SampleType): Samples {
  const samples = allocate(type, (planes.length * (planes[0]?.byteLength ?? 0)) / sizeOf(type));
  interleaveInto(bytesOf(samples), planes.map(bytesOf), sizeOf(type));
  return samples;
}

const split = (bytes: Uint8Array, count: number, length: number) =>
  Array.from({ length: count }, (_, index) => bytes.subarray(index * length, (index + 1) * length));

/** From band-sequential or band-interleaved-by-line bytes, which need not be aligned. */
export function interleave(bytes: Uint8Array, shape: Shape, type: SampleType, layout: 'bsq' | 'bil'): Samples {
  const { width, height, bands } = shape;
  const size = sizeOf(type);
  const rowBytes = width * size;
  if (layout === 'bsq' || bands === 1) return interleavePlanes(split(bytes, bands, height * rowBytes), type);
  const samples = allocate(type, width * height * bands);
  const target = bytesOf(samples);
  const lineBytes = rowBytes * bands;
  for (let at = 0; at < target.length; at += lineBytes) {
    const line = bytes.subarray(at, at + lineBytes);
    if (lineBytes <= batchBytes) target.set(transposed([line], rowBytes, bands, size), at);
    else interleaveInto(target.subarray(at, at + lineBytes), split(line, bands, rowBytes), size);
  }
  return samples;
}
