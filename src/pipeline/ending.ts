// What an image's header and last bytes say of whether its writer has finished. No pixel is decoded.
import { createHash } from 'node:crypto';
import type { FileSet } from './files.ts';

export interface Ending {
  /** `short`: it would not decode. `open`: it would, but its format lets it grow. */
  length: 'short' | 'complete' | 'open';
  endsInZeros: boolean;
  /** A hash of its last bytes. */
  tail?: string;
  /** Of a TIFF. */
  pages?: number;
}

const tailLength = 128;
const closingMarks = [
  { name: /\.png$/i, mark: Buffer.from('IEND\xae\x42\x60\x82', 'latin1') },
  { name: /\.(jpe?g|jpe|jfif)$/i, mark: Buffer.from([0xff, 0xd9]) },
];

async function readEnding(image: FileSet): Promise<Ending> {
  const views = await image.open();
  const data = views.reduce((a, b) => (b.size > a.size ? b : a));
  const { name, size } = data;
  const bytes = Buffer.from(await data.read(Math.max(0, size - tailLength), tailLength));
  const tail = createHash('sha256').update(bytes).digest('base64url').slice(0, 12);
  const facts = { tail, endsInZeros: size > 0 && bytes.every((byte) => byte === 0) };
  const mark = closingMarks.find((format) => format.name.test(name))?.mark;
  if (mark) return { ...facts, length: bytes.subarray(-mark.length).equals(mark) ? 'complete' : 'short' };
  const { largestHeader } = await import('../imaging/decode.ts');
  const header = await largestHeader(views).catch(() => undefined);
  if (!header || size < (header.fileBytes ?? 0)) return { ...facts, length: 'short' };
  return { ...facts, length: header.fileBytes ? 'complete' : 'open', pages: header.pages };
}

/** Of one image: a file, or an ENVI header and its data. One that cannot be read counts as short. */
export const endingOf = (image: FileSet) =>
  readEnding(image).catch((): Ending => ({ length: 'short', endsInZeros: false }));
