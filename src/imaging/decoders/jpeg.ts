// The segments tell the size, and whether the file is whole. sharp decodes the rarer kinds, and names any damage.
import { corrupt, ImageError, truncated } from '../errors.ts';
import type { FileView, Image, ImageFile } from '../image.ts';
import { decodeBaseline } from '../jpeg/read.ts';
import { endOfImage, markers, segmentsOf } from '../jpeg/segments.ts';
import { checkShape } from '../limits.ts';
import { bytesOf } from '../samples.ts';
import { orientationIn } from './exif.ts';
import { parseStart } from './parse-start.ts';
import { decodePixels, rotatedHeader, type Stored } from './sharp.ts';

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
  let stored: Stored | undefined;
  let orientation: number | undefined;
  for (const { marker, body, end } of segmentsOf(bytes)) {
    if (isFrameHeader(marker) && body.length >= 6) stored ??= describe(name, body);
    if (marker === markers.exif && body.toString('latin1', 0, 4) === 'Exif') orientation ??= orientationIn(body);
    if (marker !== markers.scan) continue;
    if (!stored) throw corrupt(name, 'its pixels come before any size');
    return { ...stored, orientation, scanOffset: end };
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
  return ((stored.orientation ?? 1) === 1 && decodeBaseline(file.bytes)) || decodePixels(file, stored);
}
