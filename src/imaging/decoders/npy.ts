// NumPy's .npy, of two axes or three. npyjs reads neither big-endian nor Fortran order.
import type { Samples } from '../../segmentation/types.ts';
import { customaryBandAxisOf } from '../axes.ts';
import { corrupt, ImageError, tooLong, tooShort, truncated } from '../errors.ts';
import { type FileView, type Image, type ImageFile, metadataIn, type SampleType } from '../image.ts';
import { checkShape } from '../limits.ts';
import { bytesOf, isSampleType, unpackFloats } from '../samples.ts';
import { parseStart } from './parse-start.ts';
import { byteLengthOf, fromColumns, type RawLayout, unpack } from './raw.ts';

const kinds: Record<string, string> = { u: 'uint', i: 'int', f: 'float', b: 'uint' };

function storedTypeOf(name: string, descriptor: string): SampleType {
  const [, kind = '', size] = /^[<>|=]?([uifb])(\d)$/.exec(descriptor) ?? [];
  const type = descriptor.endsWith('f2') ? 'uint16' : `${kinds[kind]}${8 * Number(size)}`;
  if (isSampleType(type)) return type;
  const finding = `${name} holds samples of the type ${JSON.stringify(descriptor)}`;
  throw new ImageError('unsupported', `${finding}, but segline reads booleans, integers and floats of up to 64 bits.`);
}

function shapeOf(name: string, axes: number[]) {
  const finding = `${name} has the shape (${axes.join(', ')})`;
  if (axes.length < 2 || axes.length > 3) {
    throw new ImageError('unsupported', `${finding}, but an image has rows, columns and perhaps bands.`);
  }
  const [first = 0, middle = 0, last = 1] = axes;
  const bandAxis = customaryBandAxisOf(first, middle, last);
  if (bandAxis === 'first') return { width: last, height: middle, bands: first, bandAxis };
  if (bandAxis === 'last') return { width: middle, height: first, bands: last, bandAxis };
  throw new ImageError(
    'unsupported',
    `${finding}, which does not show which axis holds the bands. Save it as ENVI, or by tifffile.imwrite with ` +
      "photometric='minisblack' and planarconfig='contig' if the bands come last, or 'separate' if they come first.",
  );
}

function parse({ name, bytes }: ImageFile) {
  const file = bytesOf(bytes);
  const start = file[6] === 1 ? 10 : 12;
  const offset = file.length < start ? start : start + file.readUIntLE(8, start - 8);
  if (offset > 2 ** 16) throw corrupt(name, 'its header is longer than that of any array of numbers');
  if (offset > file.length) throw truncated(`${name} ends within its header`);
  const text = file.toString('latin1', start, offset);
  const descriptor = /'descr': *(?:'([^']*)'|\[)/.exec(text);
  const order = /'fortran_order': *(True|False)/.exec(text)?.[1];
  const axes = /'shape': *\(([\d, L]*)\)/.exec(text)?.[1];
  if (!descriptor || !order || axes === undefined)
    throw corrupt(name, 'its header lacks descr, fortran_order or shape');

  const [, dtype = 'record'] = descriptor;
  const { bandAxis, ...shape } = shapeOf(name, axes.match(/\d+/g)?.map(Number) ?? []);
  const stored = { ...shape, type: storedTypeOf(name, dtype) };
  const type: SampleType = dtype.endsWith('f2') ? 'float32' : stored.type;
  checkShape(name, shape, type);
  const format = bandAxis === 'first' ? 'NumPy, bands first' : 'NumPy';
  const fileBytes = offset + byteLengthOf(stored);
  const header = { format, ...shape, type, fullScale: dtype.endsWith('b1') ? 1 : undefined, fileBytes };
  // Fortran's order stores the axes in reverse.
  const byColumn = order === 'True';
  const interleave = (bandAxis === 'first') === byColumn ? 'bip' : 'bsq';
  const layout: RawLayout = { interleave, bigEndian: dtype.startsWith('>') };
  return { header, stored, offset, layout, byColumn };
}

function fromHalves(halves: Samples): Float32Array {
  const floats = new Float32Array(halves.length);
  unpackFloats(bytesOf(halves), floats, 16, true);
  return floats;
}

export const readHeader = async (file: FileView) => (await parseStart(file, parse)).header;

export async function decode(file: ImageFile): Promise<Image> {
  const { name, bytes } = file;
  const { header, stored, offset, layout, byColumn } = parse(file);
  const size = header.fileBytes;
  if (bytes.length !== size) throw (bytes.length < size ? tooShort : tooLong)(name, bytes.length, size);
  const unpacked = unpack(bytes.subarray(offset), stored, layout);
  const image = { ...metadataIn(header), data: header.type === stored.type ? unpacked : fromHalves(unpacked) };
  return byColumn ? fromColumns(image) : image;
}
