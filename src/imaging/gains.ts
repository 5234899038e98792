// A band's true value is its stored one times the band's gain, plus its offset.
import type { Gains, Image, SampleType, StoredHeader } from './image.ts';
import { asNumbers, sizeOf, typeOf } from './samples.ts';
import { nodataAsNaN } from './valid-pixels.ts';

/** Nothing where they would change no sample. */
export function gainsOf(bands: number, factors?: number[], offsets?: number[]): Gains | undefined {
  // Some writers fill the list with zeros.
  const given = factors?.some(Boolean) ? factors : undefined;
  if (!given?.some((factor) => factor !== 1) && !offsets?.some(Boolean)) return undefined;
  return { factors: given ?? Array(bands).fill(1), offsets: offsets ?? Array(bands).fill(0) };
}

const floatFor = (type: SampleType) => (sizeOf(type) <= 2 || type === 'float32' ? 'float32' : 'float64');

/** A declared nodata value and full scale speak of stored values. */
const ofStoredValues = { gains: undefined, nodata: undefined, fullScale: undefined };

export function headerWithGains(header: StoredHeader): StoredHeader {
  if (!header.gains) return header;
  return { ...header, ...ofStoredValues, type: floatFor(header.type), format: `${header.format}, with gains` };
}

export function withGains(image: Image & { gains?: Gains }): Image {
  const { gains, bands } = image;
  if (!gains) return image;
  const stored = asNumbers(image.data);
  const data =
    floatFor(typeOf(stored)) === 'float32' ? new Float32Array(stored.length) : new Float64Array(stored.length);
  const [factors, offsets] = [Float64Array.from(gains.factors), Float64Array.from(gains.offsets)];
  for (let at = 0; at < data.length; ) {
    for (let band = 0; band < bands; band++, at++)
      data[at] = (stored[at] as number) * (factors[band] as number) + (offsets[band] as number);
  }
  nodataAsNaN(image, data);
  return { ...image, ...ofStoredValues, data };
}
