// The types that samples come in, and the ways from a file's bytes to them.
import type { Samples } from '../segmentation/types.ts';
import type { SampleType } from './image.ts';

const arrayTypes = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  uint64: BigUint64Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export const isSampleType = (name: string): name is SampleType => Object.hasOwn(arrayTypes, name);
export const sizeOf = (type: SampleType) => arrayTypes[type].BYTES_PER_ELEMENT;
export const isFloat = (type: SampleType) => type.startsWith('float');

export function typeOf(samples: Samples): SampleType {
  const types = Object.keys(arrayTypes) as SampleType[];
  return types.find((type) => samples instanceof arrayTypes[type]) ?? 'uint8';
}

export const allocate = (type: SampleType, length: number): Samples => new arrayTypes[type](length);

export type Numbers = Exclude<Samples, BigInt64Array | BigUint64Array>;

export const asNumbers = (samples: Samples): Numbers =>
  samples instanceof BigInt64Array || samples instanceof BigUint64Array
    ? Float64Array.from<bigint>(samples, Number)
    : samples;

/** The same values in another type, which must be able to hold them. */
export function converted(samples: Samples, type: SampleType): Samples {
  if (typeOf(samples) === type) return samples;
  const target = allocate(type, samples.length);
  if (target instanceof BigInt64Array || target instanceof BigUint64Array) {
    for (let at = 0; at < target.length; at++) target[at] = BigInt(samples[at] as number);
  } else target.set(asNumbers(samples));
  return target;
}

export const bytesOf = (view: ArrayBufferView) => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** Little-endian bytes as samples, which share their memory unless it is misaligned. */
export function samplesIn(bytes: Uint8Array, type: SampleType): Samples {
  const aligned = bytes.byteOffset % sizeOf(type) === 0 ? bytes : new Uint8Array(bytes);
  return new arrayTypes[type](aligned.buffer as ArrayBuffer, aligned.byteOffset, bytes.length / sizeOf(type));
}

/** Turns big-endian samples of `size` bytes little-endian, in place. */
export function swapBytes(samples: ArrayBufferView, size: number): void {
  if (size > 1) bytesOf(samples)[size === 2 ? 'swap16' : size === 4 ? 'swap32' : 'swap64']();
}

/** Floats of 16 and 24 bits, which differ only in how many are the exponent's. */
export function unpackFloats(bytes: Uint8Array, samples: Float32Array, bits: number, littleEndian: boolean): void {
  const size = bits / 8;
  const exponentBits = bits === 16 ? 5 : 7;
  const fractionBits = bits - 1 - exponentBits;
  const top = 2 ** exponentBits - 1;
  const one = 1 << fractionBits;
  const steps = Float64Array.from({ length: top }, (_, exponent) => 2 ** ((exponent || 1) - (top >> 1)) / one);
  for (let index = 0; index < samples.length; index++) {
    let word = 0;
    for (let byte = 0; byte < size; byte++) {
      word = (word << 8) | (bytes[index * size + (littleEndian ? size - 1 - byte : byte)] as number);
    }
    const exponent = (word >> fractionBits) & top;
    const fraction = word & (one - 1);
    const special = fraction ? Number.NaN : Number.POSITIVE_INFINITY;
    const magnitude = exponent === top ? special : (exponent ? one + fraction : fraction) * (steps[exponent] as number);
    samples[index] = word >> (bits - 1) ? -magnitude : magnitude;
  }
}
