import { expect } from 'vitest';
import { decodeHeader } from '../../../src/imaging/decode.ts';
import { viewOf } from '../../../src/imaging/image.ts';
import { typeOf } from '../../../src/imaging/samples.ts';
import { decode } from '../../../src/imaging/tiff/read.ts';
import { tiffOf } from './writer.ts';

/** Decodes a file, and checks that its header foretells the image and that its bytes stay as they were. */
export async function read(bytes: Uint8Array) {
  const file = { name: 'a.tif', bytes: Buffer.from(bytes) };
  const image = await decode(file);
  const { format, type, ...header } = await decodeHeader([viewOf(file)]);
  expect({ ...image, data: undefined, valid: undefined }).toEqual(header);
  expect(typeOf(image.data)).toBe(type);
  expect(image.data.length).toBe(image.width * image.height * image.bands);
  expect(file.bytes.equals(bytes)).toBe(true);
  return { ...image, format, type, samples: [...image.data], mask: image.valid && [...image.valid] };
}

export const readPages = (...pages) => read(tiffOf(pages));

/** A page of one row. */
export const row = (samples, page = {}) => ({ width: samples.length / (page.bands ?? 1), height: 1, samples, ...page });
