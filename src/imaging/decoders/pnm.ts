// PBM, PGM and PPM, as text or binary.
import { corrupt, tooLong, tooShort, truncated } from '../errors.ts';
import { type FileView, type Header, type Image, type ImageFile, metadataIn } from '../image.ts';
import { checkShape } from '../limits.ts';
import { allocate } from '../samples.ts';
import { parseStart } from './parse-start.ts';
import { byteLengthOf, unpack } from './raw.ts';

const [lineFeed, carriageReturn, commentMark, zero] = [10, 13, 35, 48];
const isSpace = (byte = 0) => byte === 32 || (byte >= 9 && byte <= 13);
const isDigit = (byte = 0) => byte >= zero && byte < zero + 10;

/** Reads the numbers that follow a file's signature. */
class Scanner {
  at = 2;
  readonly #file: ImageFile;

  constructor(file: ImageFile) {
    this.#file = file;
  }

  skipComment(): void {
    const { bytes } = this.#file;
    if (bytes[this.at] !== commentMark) return;
    while (this.at < bytes.length && bytes[this.at] !== lineFeed && bytes[this.at] !== carriageReturn) this.at++;
  }

  /** Whether anything but spaces and comments is left. */
  hasMore(): boolean {
    for (this.skipComment(); isSpace(this.#file.bytes[this.at]); this.skipComment()) this.at++;
    return this.at < this.#file.bytes.length;
  }

  next(mostDigits = Infinity): number {
    const { name, bytes } = this.#file;
    if (!this.hasMore()) throw truncated(`${name} ends before its last pixel`);
    if (!isDigit(bytes[this.at])) throw corrupt(name, `byte ${this.at} is not part of a whole number from 0`);
    let value = 0;
    for (const end = this.at + mostDigits; this.at < end && isDigit(bytes[this.at]); this.at++) {
      value = value * 10 + (bytes[this.at] as number) - zero;
    }
    return value;
  }
}

function parse(file: ImageFile) {
  const { name, bytes } = file;
  const variant = (bytes[1] as number) - zero;
  const [isText, isBitmap] = [variant <= 3, variant % 3 === 1];
  const scanner = new Scanner(file);
  const shape = { width: scanner.next(), height: scanner.next(), bands: variant % 3 === 0 ? 3 : 1 };
  const largest = isBitmap ? 1 : scanner.next();
  scanner.skipComment();
  if (scanner.at === bytes.length) throw truncated(`${name} ends within its header`);
  if (!isSpace(bytes[scanner.at++])) throw corrupt(name, 'no space or line end follows its header');
  if (largest < 1 || largest > 0xffff) throw corrupt(name, `its maximum value is ${largest}, not from 1 to 65535`);
  const type = largest > 0xff ? 'uint16' : 'uint8';
  checkShape(name, shape, type);
  const format = `${['PPM', 'PBM', 'PGM'][variant % 3]}${isText ? ', text' : ''}`;
  const header: Header = {
    format,
    ...shape,
    type,
    fullScale: largest === 0xff || largest === 0xffff ? undefined : largest,
  };
  return { header, scanner, largest, isText, isBitmap };
}

type Parsed = ReturnType<typeof parse>;

const overLargest = (name: string, largest: number) =>
  corrupt(name, `a sample is over its maximum value of ${largest}`);

function readText({ name, bytes }: ImageFile, { header, scanner, largest, isBitmap }: Parsed) {
  const count = header.width * header.height * header.bands;
  if (bytes.length < count) throw truncated(`${name} ends before its last pixel`);
  const samples = allocate(header.type, count);
  for (let at = 0; at < count; at++) {
    const value = isBitmap ? scanner.next(1) : scanner.next();
    if (value > largest) throw overLargest(name, largest);
    samples[at] = isBitmap ? 1 - value : value;
  }
  if (scanner.hasMore()) throw corrupt(name, `it holds more than the ${count} samples that its header describes`);
  return samples;
}

/** Where a binary file's samples lie. */
function extentOf(bytes: Uint8Array, { header, scanner, isBitmap }: Parsed) {
  const rowBytes = isBitmap ? Math.ceil(header.width / 8) : byteLengthOf({ ...header, height: 1 });
  // The format ends its header with one byte, but Windows ends a line with two.
  const start = scanner.at + Number(bytes[scanner.at - 1] === carriageReturn && bytes[scanner.at] === lineFeed);
  return { start, end: start + rowBytes * header.height, rowBytes };
}

function readBinary({ name, bytes }: ImageFile, parsed: Parsed) {
  const { header, largest, isBitmap } = parsed;
  const { width, height } = header;
  const { start, end, rowBytes } = extentOf(bytes, parsed);
  if (bytes.length < end) throw tooShort(name, bytes.length, end);
  if (!bytes.subarray(end).every(isSpace)) throw tooLong(name, bytes.length, end);
  if (!isBitmap) {
    const samples = unpack(bytes.subarray(start, end), header, { interleave: 'bip', bigEndian: true }) as Uint16Array;
    if (header.fullScale && samples.some((sample) => sample > largest)) throw overLargest(name, largest);
    return samples;
  }
  const samples = new Uint8Array(width * height);
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++)
      samples[pixel++] = (~(bytes[start + y * rowBytes + (x >> 3)] as number) >> (7 - (x & 7))) & 1;
  }
  return samples;
}

export const readHeader = (file: FileView) =>
  parseStart(file, (start) => {
    const parsed = parse(start);
    return { ...parsed.header, fileBytes: parsed.isText ? undefined : extentOf(start.bytes, parsed).end };
  });

/** A bitmap stores black as 1. It comes out as 0, like black in every other image. */
export async function decode(file: ImageFile): Promise<Image> {
  const parsed = parse(file);
  return { ...metadataIn(parsed.header), data: (parsed.isText ? readText : readBinary)(file, parsed) };
}
