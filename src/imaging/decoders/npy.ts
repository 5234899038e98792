// NumPy's .npy, as rows × columns or rows × columns × bands. npyjs reads neither big-endian nor Fortran order.
import type { Samples } from '../../segmentation/types.ts';
import { corrupt, ImageError, tooLong, tooShort, truncated } from '../errors.ts';
import { type FileView, type Header, type Image, type ImageFile, metadataIn } from '../image.ts';
import { checkShape } from '../limits.ts';
import { bytesOf, isSampleType } from '../samples.ts';
import { orient } from '../tiff/orient.ts';
import { unpackFloats } from '../tiff/unpack.ts';
import { byteLengthOf, unpack } from './raw.ts';
import { parseStart } from './start.ts';
import type { SampleType } from '../image.ts';

/** The orientation that swaps rows and columns. */
const transposed = 5;
const kinds: Record<string, string> = { u: 'uint', i: 'int', f: 'float', b: 'uint' };

function storedTypeOf(name: string, descriptor: string): SampleType {
  const [, kind = '', size] = /^[<>|=]?([uifb])(\d)$/.exec(descriptor) ?? [];
  const type = descriptor.endsWith('f2') ? 'uint16' : `${kinds[kind]}${8 * Number(size)}`;
  if (isSampleType(type)) return type;
  const finding = `${name} holds samples of the type ${JSON.stringify(descriptor)}`;
  throw new ImageError('unsupported', `${finding}, but segline reads booleans, integers and floats of up to 64 bits.`);
}

function shapeOf(name: string, axes: number[]) {
  const [height = 0, width = 0, bands = 1] = axes;
  const refusal = (remedy: string) =>
    new ImageError(
      'unsupported',
      `${name} has the shape (${axes.join(', ')}), but segline reads (rows, columns) or (rows, columns, bands).${remedy}`,
    );
  if (axes.length < 2 || axes.length > 3) throw refusal('');
  // The file does not name its axes, and taking bands for rows would go unnoticed.
  const seemsBandFirst = Math.min(width, bands) > 16 && (height === 3 || (height < width && width === bands));
  if (seemsBandFirst)
    throw refusal(' Its bands seem to come first: save numpy.moveaxis(array, 0, -1), or save it as ENVI.');
  return { width, height, bands };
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
  const shape = shapeOf(name, axes.match(/\d+/g)?.map(Number) ?? []);
  const stored = { ...shape, type: storedTypeOf(name, dtype) };
  const type = dtype.endsWith('f2') ? 'float32' : stored.type;
  checkShape(name, shape, type);
  const header: Header = { format: 'NumPy', ...shape, type, fullScale: dtype.endsWith('b1') ? 1 : undefined };
  return { header, stored, offset, bigEndian: dtype.startsWith('>'), byColumn: order === 'True' };
}

function fromHalves(halves: Samples): Float32Array {
  const floats = new Float32Array(halves.length);
  unpackFloats(bytesOf(halves), floats, 16, true);
  return floats;
}

export const readHeader = async (file: FileView) => (await parseStart(file, parse)).header;

export async function decode(file: ImageFile): Promise<Image> {
  const { name, bytes } = file;
  const { header, stored, offset, bigEndian, byColumn } = parse(file);
  const size = offset + byteLengthOf(stored);
  if (bytes.length !== size) throw (bytes.length < size ? tooShort : tooLong)(name, bytes.length, size);
  const unpacked = unpack(bytes.subarray(offset), stored, { interleave: byColumn ? 'bsq' : 'bip', bigEndian });
  const image = { ...metadataIn(header), data: header.type === stored.type ? unpacked : fromHalves(unpacked) };
  return byColumn ? orient({ ...image, width: image.height, height: image.width }, transposed) : image;
}
