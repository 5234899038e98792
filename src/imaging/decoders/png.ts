// PNG's chunks. sharp decodes the pixels of the rarer kinds: palettes, few bits, a transparent colour, interlacing and rotation.
import crc32 from 'crc-32';
import { corrupt, truncated } from '../errors.ts';
import type { FileView, Image, ImageFile } from '../image.ts';
import { checkShape } from '../limits.ts';
import { bytesOf } from '../samples.ts';
import { splitAlpha } from '../valid-pixels.ts';
import { orientationIn } from './exif.ts';
import { parseStart } from './parse-start.ts';
import { decodeRows } from './png-rows.ts';
import { animation, decodePixels, rotatedHeader, type Stored } from './sharp.ts';

const colourTypes = { grey: 0, rgb: 2, palette: 3, greyAlpha: 4, rgbAlpha: 6 };

interface Png extends Stored {
  significantBits?: number;
  /** The samples of a stored pixel, where the rows hold just the image's samples and any alpha. */
  plainChannels?: number;
  pixelChunks: Buffer[];
}

/** `chunk` starts at the header's type, which with its 13 bytes is followed by their checksum. */
const matchesChecksum = (chunk: Buffer) =>
  chunk.length < 21 || crc32.buf(chunk.subarray(0, 17)) === chunk.readInt32BE(17);

/** The chunks before the first one of the type `last`. */
function* chunksBefore({ name, bytes }: ImageFile, last: 'IDAT' | 'IEND'): Generator<[type: string, body: Buffer]> {
  const file = bytesOf(bytes);
  // A network share shows a file at its full size, filled with zeros, while it is being copied.
  const endsInZeros = file.at(-1) === 0;
  for (let at = 8; at + 12 <= file.length; ) {
    const type = file.toString('latin1', at + 4, at + 8);
    if (type === last) return;
    if (type.endsWith('\0') && endsInZeros) break;
    if (!/^[a-z]{4}$/i.test(type)) throw corrupt(name, `no PNG chunk begins at byte ${at}`);
    const end = at + 8 + file.readUInt32BE(at);
    if (end > file.length) break;
    // The pixels have a checksum of their own.
    if (type === 'IHDR' && !endsInZeros && !matchesChecksum(file.subarray(at + 4)))
      throw corrupt(name, 'its header does not match its checksum');
    yield [type, file.subarray(at + 8, end)];
    at = end + 4;
  }
  throw truncated(`${name} ends before the mark that closes a PNG`);
}

function describe(name: string, header: Buffer): Png {
  const [width, height] = [header.readUInt32BE(0), header.readUInt32BE(4)];
  const [bits, colourType] = [header.readUInt8(8), header.readUInt8(9)];
  const plainGrey = colourType === colourTypes.grey;
  const bands = plainGrey || colourType === colourTypes.greyAlpha ? 1 : 3;
  const type = bits === 16 ? 'uint16' : 'uint8';
  checkShape(name, { width, height, bands }, type);
  const format = `PNG, ${bits}-bit${colourType === colourTypes.palette ? ' palette' : ''}`;
  const fullScale = plainGrey && bits < 8 ? 2 ** bits - 1 : undefined;
  const channels = {
    [colourTypes.grey]: 1,
    [colourTypes.greyAlpha]: 2,
    [colourTypes.rgb]: 3,
    [colourTypes.rgbAlpha]: 4,
  };
  // The last three bytes are 0 for the usual compression, the usual filters and no interlacing.
  const plainChannels =
    (bits === 8 || bits === 16) && header.readUIntBE(10, 3) === 0 ? channels[colourType] : undefined;
  return { format, width, height, bands, type, fullScale, plainGrey, plainChannels, pixelChunks: [] };
}

function survey(file: ImageFile, last: 'IDAT' | 'IEND'): Png {
  let stored: Png | undefined;
  for (const [type, body] of chunksBefore(file, last)) {
    if (!stored) {
      if (type !== 'IHDR' || body.length !== 13) break;
      stored = describe(file.name, body);
    } else if (type === 'IDAT') stored.pixelChunks.push(body);
    else if (type === 'tRNS') Object.assign(stored, { plainGrey: false, plainChannels: undefined });
    else if (type === 'eXIf' && stored.pixelChunks.length === 0) stored.orientation = orientationIn(body);
    else if (type === 'sBIT' && stored.type === 'uint16') stored.significantBits = body[0];
    else if (type === 'PLTE' && stored.format.endsWith('palette')) {
      if (body.every((value, at) => value === body[at - (at % 3)])) stored.bands = 1;
    } else if (type === 'acTL') throw animation(file.name);
  }
  if (!stored) throw corrupt(file.name, 'its first chunk is no PNG header');
  return stored;
}

/** PNG wants samples of fewer bits scaled up to all 16, but some cameras leave them as they are. */
function fullScaleOf(samples: Uint16Array, significantBits: number): number {
  const largest = 2 ** significantBits - 1;
  // Scaling leaves a small sample's spare bits at 0, or at 1 by rounding.
  const spareBits = (0xffff >> significantBits) & ~1;
  const used = samples.reduce((bits, sample) => bits | sample, 0);
  return used <= largest && used & spareBits ? largest : 0xffff;
}

export const readHeader = (file: FileView) => parseStart(file, (start) => rotatedHeader(survey(start, 'IDAT')));

function decodePlain(name: string, { width, height, bands, type, pixelChunks }: Png, channels: number): Image {
  const shape = { width, height, bands: channels };
  const image = { ...shape, data: decodeRows(name, pixelChunks, shape, type) };
  return channels > bands ? splitAlpha(image) : image;
}

export async function decode(file: ImageFile): Promise<Image> {
  const { significantBits = 16, ...stored } = survey(file, 'IEND');
  const { plainChannels, orientation = 1 } = stored;
  const image =
    plainChannels && orientation === 1
      ? decodePlain(file.name, stored, plainChannels)
      : await decodePixels(file, stored);
  if (significantBits < 16) return { ...image, fullScale: fullScaleOf(image.data as Uint16Array, significantBits) };
  const { fullScale } = stored;
  if (!fullScale) return image;
  // sharp stretches grey of 1, 2 and 4 bits to 8.
  return { ...image, fullScale, data: (image.data as Uint8Array).map((sample) => sample & fullScale) };
}
