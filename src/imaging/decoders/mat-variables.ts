// The variables of a MATLAB file of level 5, which `save` writes with -v6 and -v7. Each is a tagged element.
import { constants, inflateSync } from 'node:zlib';
import { corrupt, ImageError, tooShort, truncated } from '../errors.ts';
import type { FileView, SampleType } from '../image.ts';
import { bytesOf } from '../samples.ts';

export interface Variable {
  name: string;
  axes: number[];
  /** Where its element lies in the file: whole, or as a zlib stream. */
  element: { start: number; end: number; isCompressed: boolean };
  /**
   * For an array of real numbers: where they lie in the unpacked element. MATLAB stores them in the narrowest type that
   * holds them, and `type` is that of the array's class.
   */
  samples?: { start: number; end: number; storedType: SampleType; type: SampleType; isLogical: boolean };
}

const headerBytes = 128;
const tagBytes = 8;
/** Enough for what precedes a variable's samples, compressed or not. */
const startBytes = 1024;
const mostVariables = 1000;
const elements = { matrix: 14, compressed: 15 };
const sampleTypes: Record<number, SampleType> = {
  1: 'int8',
  2: 'uint8',
  3: 'int16',
  4: 'uint16',
  5: 'int32',
  6: 'uint32',
  7: 'float32',
  9: 'float64',
  12: 'int64',
  13: 'uint64',
};
const numericClasses: Record<number, SampleType> = {
  6: 'float64',
  7: 'float32',
  8: 'int8',
  9: 'uint8',
  10: 'int16',
  11: 'uint16',
  12: 'int32',
  13: 'uint32',
  14: 'int64',
  15: 'uint64',
};
const firstClassWithoutAxes = 17;
const flagBits = { complex: 0x800, logical: 0x200 };

/** Reads what precedes a variable's samples. Throws a `RangeError` where that ends early. */
function describe(bytes: Buffer, bigEndian: boolean): Omit<Variable, 'element'> {
  const wordAt = (at: number) => (bigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at));
  let at = tagBytes;
  const nextPart = () => {
    // A part of up to four bytes shares one word between its length and its type.
    const shortLength = wordAt(at) >>> 16;
    const start = at + (shortLength ? 4 : tagBytes);
    const part = { type: wordAt(at) & 0xffff, start, end: start + (shortLength || wordAt(at + 4)) };
    at = Math.ceil(part.end / tagBytes) * tagBytes;
    return part;
  };
  const flags = wordAt(nextPart().start);
  const kind = flags & 0xff;
  // An object, such as a table or a string, has a name but no axes.
  const sizes = kind >= firstClassWithoutAxes ? { start: 0, end: 0 } : nextPart();
  const axes = [];
  for (let size = sizes.start; size < sizes.end; size += 4) axes.push(wordAt(size));
  const label = nextPart();
  const name = bytes.toString('latin1', label.start, label.end);
  const type = numericClasses[kind];
  if (!type || flags & flagBits.complex) return { name, axes };
  const { start, end, type: code } = nextPart();
  const storedType = sampleTypes[code];
  return {
    name,
    axes,
    samples: storedType && { start, end, storedType, type, isLogical: Boolean(flags & flagBits.logical) },
  };
}

export async function readVariables(file: FileView): Promise<{ variables: Variable[]; bigEndian: boolean }> {
  const header = bytesOf(await file.read(0, headerBytes));
  if (header.toString('latin1').startsWith('MATLAB 7.3')) {
    const finding = `${file.name} is a MATLAB file of version 7.3, which is HDF5`;
    throw new ImageError('unsupported', `${finding}, but segline reads versions 6 and 7. Save it with the option -v7.`);
  }
  if (file.size <= headerBytes) throw truncated(`${file.name} ends before its first variable`);
  const bigEndian = header.toString('latin1', headerBytes - 2) === 'MI';
  const variables: Variable[] = [];
  for (let at = headerBytes; at < file.size; ) {
    const bytes = bytesOf(await file.read(at, startBytes));
    if (bytes.length < tagBytes) throw tooShort(file.name, file.size, at + tagBytes);
    const [type = 0, length = 0] = [0, 4].map((word) =>
      bigEndian ? bytes.readUInt32BE(word) : bytes.readUInt32LE(word),
    );
    if (type === 0) throw truncated(`${file.name} has zeros where a variable should be`);
    const isCompressed = type === elements.compressed;
    if (!isCompressed && type !== elements.matrix) throw corrupt(file.name, `no variable begins at byte ${at}`);
    const element = { start: isCompressed ? at + tagBytes : at, end: at + tagBytes + length, isCompressed };
    if (element.end > file.size) throw tooShort(file.name, file.size, element.end);
    if (variables.length === mostVariables) {
      throw new ImageError('too-large', `${file.name} has over ${mostVariables} variables. Save the image by itself.`);
    }
    try {
      const stored = bytes.subarray(element.start - at, element.end - at);
      const start = isCompressed ? inflateSync(stored, { finishFlush: constants.Z_SYNC_FLUSH }) : stored;
      variables.push({ ...describe(start, bigEndian), element });
    } catch {
      throw corrupt(file.name, `the variable at byte ${at} cannot be read`);
    }
    at = element.end;
  }
  // MATLAB keeps its own bookkeeping in a variable with no name.
  return { variables: variables.filter(({ name }) => name), bigEndian };
}
