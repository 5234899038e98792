// A file's chain of directories, parsed by geotiff behind the checks that it lacks.
import { GeoTIFF, type ImageFileDirectory } from 'geotiff';
import { corrupt, ImageError, truncated } from '../errors.ts';
import type { FileView } from '../image.ts';
import { limits } from '../limits.ts';
import { type Tag, tags } from './tags.ts';

/** Room for each band's overviews. */
const mostDirectories = 8 * limits.bands;
const mostEntries = 512;
/** Small values lie together, so one read of this much serves many. geotiff itself reads ahead by less. */
const windowBytes = 2 ** 15;

export class Directory {
  readonly #fields: ImageFileDirectory;
  /** Where it lies in the file. */
  readonly offset: number;

  constructor(fields: ImageFileDirectory, offset: number) {
    this.offset = offset;
    this.#fields = fields;
  }

  #value(tag: Tag): unknown {
    // Its type admits only the tags that geotiff loads unasked, but here all are loaded.
    return this.#fields.getValue(tags[tag] as never);
  }

  numbers(tag: Tag): number[] {
    const value = this.#value(tag);
    if (typeof value === 'number') return [value];
    const numbers: number[] = [];
    // Several times as fast as `Array.from`, and there may be an entry for each row of each band.
    if (typeof value === 'object') (value as number[]).forEach((number) => numbers.push(number));
    return numbers;
  }

  number(tag: Tag): number | undefined {
    const value = this.#value(tag);
    if (typeof value === 'object') return (value as ArrayLike<number>)[0];
    return typeof value === 'number' ? value : undefined;
  }

  text(tag: Tag): string | undefined {
    const value = this.#value(tag);
    return typeof value === 'string' ? value.split('\0')[0] : undefined;
  }
}

interface Tiff {
  littleEndian: boolean;
  bigTiff: boolean;
  directories: Directory[];
}

export const endsEarly = (file: FileView, what: string) =>
  truncated(`${file.name} ends after ${file.size.toLocaleString('en')} bytes, before the end of ${what}`);

/** Reads in few pieces, and no more in all than a sound file can need. */
class Source {
  readonly #file: FileView;
  #window: { offset: number; bytes: Uint8Array } = { offset: 0, bytes: new Uint8Array() };
  allowance: number;
  /** A read has failed, which is no fault of the file's contents. */
  unreadable = false;

  constructor(file: FileView) {
    this.#file = file;
    this.allowance = 4 * file.size + 2 ** 24;
  }

  async read(offset: number, length: number): Promise<ArrayBuffer> {
    const file = this.#file;
    if (offset >= file.size || offset + length > file.size + windowBytes) throw endsEarly(file, 'its tags');
    const end = Math.min(offset + length, file.size);
    this.allowance -= end - offset;
    if (this.allowance < 0) throw corrupt(file.name, 'its tags hold far more than the file does');
    if (offset < this.#window.offset || end > this.#window.offset + this.#window.bytes.length) {
      const bytes = await file.read(offset, Math.max(end - offset, windowBytes)).catch((error: unknown) => {
        this.unreadable = true;
        throw error;
      });
      this.#window = { offset, bytes };
    }
    return new Uint8Array(this.#window.bytes.subarray(offset - this.#window.offset, end - this.#window.offset)).buffer;
  }

  fetch(slices: { offset: number; length: number }[]): Promise<ArrayBuffer[]> {
    return Promise.all(slices.map(({ offset, length }) => this.read(offset, length)));
  }
}

async function followChain(file: FileView, source: Source): Promise<Tiff> {
  const tiff = await GeoTIFF.fromSource(source as unknown as Parameters<typeof GeoTIFF.fromSource>[0]);
  const { littleEndian, bigTiff, parser } = tiff;
  // An array that geotiff loads later is read as little-endian, whatever the file's order.
  parser.eager = true;
  // Writers fill this in last.
  if (tiff.firstIFDOffset === 0) throw truncated(`${file.name} has no directory of tags yet`);

  const directories = new Map<number, Directory>();
  for (let offset = tiff.firstIFDOffset; offset !== 0; ) {
    if (directories.has(offset)) throw corrupt(file.name, 'its pages form a loop');
    if (directories.size === mostDirectories) {
      throw new ImageError('too-large', `${file.name} has more than ${mostDirectories.toLocaleString('en')} pages.`);
    }
    source.allowance += windowBytes;
    const count = new DataView(await source.read(offset, 8));
    const entries = bigTiff ? count.getBigUint64(0, littleEndian) : count.getUint16(0, littleEndian);
    // A network share shows a file at its full size, filled with zeros, while it is being copied.
    if (!entries) throw truncated(`${file.name} has zeros where its tags should be`);
    if (entries > mostEntries) throw corrupt(file.name, `a page claims ${entries.toLocaleString('en')} tags`);
    const fields = await parser.parseFileDirectoryAt(offset);
    directories.set(offset, new Directory(fields, offset));
    offset = fields.nextIFDByteOffset;
  }
  return { littleEndian, bigTiff, directories: [...directories.values()] };
}

export async function readDirectories(file: FileView): Promise<Tiff> {
  const source = new Source(file);
  try {
    return await followChain(file, source);
  } catch (error) {
    if (error instanceof ImageError || source.unreadable) throw error;
    const { message } = error as Error;
    if (message.includes('outside the bounds')) throw endsEarly(file, 'its tags');
    throw corrupt(file.name, `its tags cannot be read (${message})`);
  }
}
