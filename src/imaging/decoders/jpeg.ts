// sharp decodes the pixels. The segments tell the size, and whether the file is whole, without a second call to it.
import { corrupt, ImageError, truncated } from '../errors.ts';
import type { FileView, Image, ImageFile } from '../image.ts';
import { checkShape } from '../limits.ts';
import { bytesOf } from '../samples.ts';
import { orientationIn } from './exif.ts';
import { parseStart } from './parse-start.ts';
import { decodePixels, rotatedHeader, type Stored } from './sharp.ts';

const startOfScan = 0xda;
const exifSegment = 0xe1;
const endOfImage = Buffer.from([0xff, 0xd9]);
const isFrameHeader = (marker: number) => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);

function describe(name: string, header: Buffer): Stored {
  const [bits, channels] = [header.readUInt8(0), header.readUInt8(5)];
  const shape = { width: header.readUInt16BE(3), height: header.readUInt16BE(1), bands: channels === 1 ? 1 : 3 };
  checkShape(name, shape, 'uint8');
  if (bits !== 8 || ![1, 3, 4].includes(channels)) {
    const finding = `${name} is a JPEG of ${bits} bits and ${channels} channels`;
    throw new ImageError('unsupported', `${finding}, but segline reads 8-bit grey, colour and CMYK. Save it as TIFF.`);
  }
  const cmyk = channels === 4;
  return { ...shape, format: cmyk ? 'JPEG, CMYK read as RGB' : 'JPEG', type: 'uint8', plainGrey: channels === 1, cmyk };
}

export function survey({ name, bytes }: ImageFile): Stored & { scanOffset: number } {
  const file = bytesOf(bytes);
  let stored: Stored | undefined;
  let orientation: number | undefined;
  for (let at = 2; at >= 0 && at + 4 <= file.length; at = file.indexOf(0xff, at)) {
    const marker = file.readUInt8(++at);
    if (marker === 0xff) continue;
    const end = at + 1 + file.readUInt16BE(at + 1);
    if (end > file.length) break;
    if (isFrameHeader(marker) && end >= at + 9) stored ??= describe(name, file.subarray(at + 3, end));
    const isExif = marker === exifSegment && file.toString('latin1', at + 3, at + 7) === 'Exif';
    if (isExif) orientation ??= orientationIn(file.subarray(at + 3, end));
    if (marker === startOfScan) {
      if (!stored) throw corrupt(name, 'its pixels come before any size');
      return { ...stored, orientation, scanOffset: end };
    }
    at = end;
  }
  throw truncated(`${name} ends before its first pixel`);
}

export const readHeader = (file: FileView) => parseStart(file, (start) => rotatedHeader(survey(start)));

export async function decode(file: ImageFile): Promise<Image> {
  const stored = survey(file);
  // An earlier mark closes a thumbnail.
  if (bytesOf(file.bytes).lastIndexOf(endOfImage) < stored.scanOffset) {
    throw truncated(`${file.name} ends before the mark that closes a JPEG`);
  }
  return decodePixels(file, stored);
}
