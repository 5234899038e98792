// JPEG, WebP, fax and YCbCr go to libtiff, within sharp. Each plane is wrapped as a plain grey or RGB file of its own,
// so that sharp finds no alpha, ink, profile or rotation to act on.
import type { Samples } from '../../segmentation/types.ts';
import { pickBands } from '../bands.ts';
import { corrupt } from '../errors.ts';
import { interleavePlanes } from '../interleave.ts';
import { bytesOf } from '../samples.ts';
import { blockPlacer } from './assemble.ts';
import { storedBytes } from './block.ts';
import { type Page, unsupported } from './page.ts';
import { photometrics } from './tags.ts';
import { encodePage, type Fields } from './write.ts';

export const needsLibtiff = (page: Page) => page.compression.byLibtiff || page.photometric === photometrics.yCbCr;

export function checkForLibtiff({ name, type, bits, compression, photometric, bands, planes }: Page): void {
  if (type !== 'uint8' || bits !== (compression.name.startsWith('CCITT') ? 1 : 8)) {
    throw unsupported(name, `holds ${photometric === photometrics.yCbCr ? 'YCbCr' : compression.name} of ${bits} bits`);
  }
  if (photometric === photometrics.yCbCr && (planes > 1 || bands !== 3))
    throw unsupported(name, 'holds YCbCr in planes');
}

function wrap(file: Uint8Array, page: Page, plane: number): Uint8Array {
  const samples = page.bands / page.planes;
  const [colours, plain] = samples < 3 ? [1, photometrics.blackIsZero] : [3, photometrics.rgb];
  const count = page.offsets.length / page.planes;
  // Tiles go as strips, one above the other: sharp has its own way with JPEG tiles, which fails on 2 and 4 samples.
  const fields: Fields = {
    ImageWidth: Uint32Array.of(page.blockWidth),
    ImageLength: Uint32Array.of(page.tiled ? count * page.blockHeight : page.height),
    BitsPerSample: new Uint16Array(samples).fill(page.bits),
    SamplesPerPixel: Uint16Array.of(samples),
    PhotometricInterpretation: Uint16Array.of(page.photometric === photometrics.yCbCr ? page.photometric : plain),
    ...(samples > colours && { ExtraSamples: new Uint16Array(samples - colours) }),
    RowsPerStrip: Uint32Array.of(page.blockHeight),
  };
  const copied = [
    ['Compression', Uint16Array],
    ['FillOrder', Uint16Array],
    ['Predictor', Uint16Array],
    ['T4Options', Uint32Array],
    ['YCbCrSubSampling', Uint16Array],
    ['JPEGTables', Uint8Array],
  ] as const;
  for (const [tag, Type] of copied) {
    const values = page.directory.numbers(tag);
    if (values.length > 0) fields[tag] = new Type(values);
  }
  for (const tag of ['YCbCrCoefficients', 'ReferenceBlackWhite'] as const) {
    const values = page.directory.fractions(tag);
    if (values.length > 0) fields[tag] = new Float64Array(values);
  }
  const blocks = Array.from({ length: count }, (_, block) => storedBytes(file, page, plane * count + block));
  return encodePage(blocks, fields);
}

async function decodePlane(file: Uint8Array, page: Page, plane: number): Promise<Uint8Array> {
  const { default: sharp } = await import('sharp');
  const samples = page.bands / page.planes;
  const { data, info } = await sharp(wrap(file, page, plane), { limitInputPixels: false, unlimited: true })
    .toColourspace(samples === 1 ? 'b-w' : 'srgb')
    .raw()
    .toBuffer({ resolveWithObject: true })
    .catch(({ message }: Error) => {
      throw corrupt(page.name, `its pixels (${page.compression.name}) cannot be read: ${message.split('\n')[0]}`);
    });
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.length);
  if (page.bits === 1) return bytes.map((sample) => sample & 1);
  if (info.channels === samples) return bytes;
  // sharp gives grey with a second sample as RGBA.
  return pickBands({ ...info, bands: info.channels, data: bytes }, [0, 3]) as Uint8Array;
}

export async function decodeByLibtiff(file: Uint8Array, page: Page): Promise<Samples> {
  const planes: Uint8Array[] = [];
  for (let plane = 0; plane < page.planes; plane++) planes.push(await decodePlane(file, page, plane));
  const samples = planes.length === 1 ? (planes[0] as Uint8Array) : interleavePlanes(planes, page.type);
  if (!page.tiled) return samples;
  const image = new Uint8Array(page.width * page.height * page.bands);
  const put = blockPlacer(image, page);
  const tileBytes = page.blockWidth * page.blockHeight * page.bands;
  for (let tile = 0; tile * tileBytes < samples.length; tile++)
    put(tile, [bytesOf(samples).subarray(tile * tileBytes)]);
  return image;
}
