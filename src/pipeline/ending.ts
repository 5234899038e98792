// What an image's header and last bytes say of whether its writer has finished. No pixel is decoded.
import { createHash } from 'node:crypto';
import type { FileSet, InputView } from './files.ts';

export interface Ending {
  /** `short`: it would not decode. `open`: it would, but its format lets it grow. */
  length: 'short' | 'complete' | 'open';
  endsInZeros: boolean;
  /** A hash of its last bytes. */
  tail?: string;
  /**
   * A hash of its last stretch of noise, which no two pictures share. A PNG or JPEG that was written over longer ones
   * still holds their ends, and their hashes follow.
   */
  noise: string[];
  /** Of a TIFF. */
  pages?: number;
}

const tailLength = 128;
const searchedLength = 65_536;
// A stretch of a flat or drawn picture repeats a few words of four bytes. One from a sensor hardly repeats any.
const stretch = { bytes: 256, leastWords: 24 };
const mostMarks = 64;

const png = { name: /\.png$/i, mark: Buffer.from('IEND\xae\x42\x60\x82', 'latin1') };
const jpeg = { name: /\.(jpe?g|jpe|jfif)$/i, mark: Buffer.from([0xff, 0xd9]) };

const hashOf = (bytes: Buffer) => createHash('sha256').update(bytes).digest('base64url').slice(0, 12);

async function bytesBefore(data: InputView, end: number, length = searchedLength): Promise<Buffer> {
  const start = Math.max(0, end - length);
  return Buffer.from(await data.read(start, end - start));
}

function lastNoiseIn(bytes: Buffer): string[] {
  for (let start = bytes.length - stretch.bytes; start >= 0; start -= stretch.bytes) {
    const words = new Set<number>();
    for (let at = 0; at < stretch.bytes; at += 4) words.add(bytes.readInt32LE(start + at));
    if (words.size >= stretch.leastWords) return [hashOf(bytes.subarray(start, start + stretch.bytes))];
  }
  return [];
}

/** The noise before each closing mark. Only the whole file shows which mark is the picture's own. */
async function noiseAtMarks(data: InputView, format: typeof png, last: Buffer, isOverwritten: boolean) {
  const bytes = isOverwritten ? await bytesBefore(data, data.size, data.size) : last;
  let at = 0;
  // An earlier mark closes a thumbnail.
  if (isOverwritten && format === jpeg) {
    at = (await import('../imaging/decoders/jpeg.ts')).survey({ name: data.name, bytes }).scanOffset;
  }
  const noise: string[] = [];
  for (let marks = 0; marks < mostMarks && (at = bytes.indexOf(format.mark, at + 1)) >= 0; marks++) {
    noise.push(...lastNoiseIn(bytes.subarray(Math.max(0, at - searchedLength), at)));
  }
  return noise;
}

async function readEnding(image: FileSet, isOverwritten: boolean): Promise<Ending> {
  const views = await image.open();
  const data = views.reduce((a, b) => (b.size > a.size ? b : a));
  const { name, size } = data;
  const last = await bytesBefore(data, size);
  const tail = last.subarray(-tailLength);
  const facts = { tail: hashOf(tail), endsInZeros: size > 0 && tail.every((byte) => byte === 0) };
  const format = [png, jpeg].find((each) => each.name.test(name));
  if (format) {
    const length = tail.subarray(-format.mark.length).equals(format.mark) ? 'complete' : 'short';
    return { ...facts, length, noise: await noiseAtMarks(data, format, last, isOverwritten) };
  }
  const { largestHeader } = await import('../imaging/decode.ts');
  const header = await largestHeader(views).catch(() => undefined);
  if (!header || size < (header.fileBytes ?? 0)) return { ...facts, length: 'short', noise: [] };
  // Tags and profiles, which are the same in every frame, may follow the pixels.
  const pixelsEnd = header.fileBytes ?? header.pixelsEnd ?? size;
  const noise = lastNoiseIn(pixelsEnd === size ? last : await bytesBefore(data, pixelsEnd));
  return { ...facts, length: header.fileBytes ? 'complete' : 'open', noise, pages: header.pages };
}

/** Of one image: a file, or an ENVI header and its data. One that cannot be read, or changes meanwhile, counts as short. */
export async function endingOf(image: FileSet, isOverwritten = false): Promise<Ending> {
  try {
    const ending = await readEnding(image, isOverwritten);
    await image.open();
    return ending;
  } catch {
    return { length: 'short', endsInZeros: false, noise: [] };
  }
}
