// JPEG, WebP and fax go to libtiff, within sharp. Each plane is wrapped as a plain grey or RGB file of its own,
// so that sharp finds no alpha, ink, profile or rotation to act on.
import type { Samples } from '../../segmentation/types.ts';
import { pickBands } from '../bands.ts';
import { corrupt } from '../errors.ts';
import { loadSharp } from '../load-sharp.ts';
import { assemble } from './assemble.ts';
import { storedBytes } from './block.ts';
import { uncompressed } from './compressions.ts';
import { type Page, rowsIn } from './page.ts';
import { photometrics } from './tags.ts';
import { encodePage, type Fields } from './write.ts';

const copiedTags = [
  ['Compression', Uint16Array],
  ['FillOrder', Uint16Array],
  ['T4Options', Uint32Array],
  ['YCbCrSubSampling', Uint16Array],
  ['JPEGTables', Uint8Array],
] as const;

/** Some writers make the last JPEG strip as tall as the others, which libtiff would take for damage. */
async function storedRows(file: Uint8Array, page: Page, block: number): Promise<number> {
  const rows = page.tiled ? page.blockHeight : rowsIn(page, block);
  if (rows === page.blockHeight || page.compression.name !== 'JPEG') return rows;
  const strip = (await loadSharp())(storedBytes(file, page, block));
  const { height } = await strip.metadata().catch(() => ({ height: rows }));
  return height === page.blockHeight ? height : rows;
}

/** Tiles go as strips, one above the other: sharp has its own way with JPEG tiles, which fails on 2 and 4 samples. */
function wrap(file: Uint8Array, page: Page, blocks: number[], rows: number): Uint8Array {
  const samples = page.bands / page.planes;
  const [colours, plain] = samples < 3 ? [1, photometrics.blackIsZero] : [3, photometrics.rgb];
  const fields: Fields = {
    ImageWidth: Uint32Array.of(page.blockWidth),
    ImageLength: Uint32Array.of(rows),
    RowsPerStrip: Uint32Array.of(page.blockHeight),
    BitsPerSample: new Uint16Array(samples).fill(page.bits),
    SamplesPerPixel: Uint16Array.of(samples),
    PhotometricInterpretation: Uint16Array.of(page.photometric === photometrics.yCbCr ? page.photometric : plain),
    ...(samples > colours && { ExtraSamples: new Uint16Array(samples - colours) }),
  };
  for (const [tag, Type] of copiedTags) {
    const values = page.directory.numbers(tag);
    if (values.length > 0) fields[tag] = new Type(values);
  }
  const strips = blocks.map((block) => storedBytes(file, page, block));
  return encodePage(strips, fields);
}

/** These blocks of one plane, one after another, with a byte for each sample. */
async function expandBlocks(file: Uint8Array, page: Page, blocks: number[], rows: number): Promise<Uint8Array> {
  const sharp = await loadSharp();
  const samples = page.bands / page.planes;
  const { data, info } = await sharp(wrap(file, page, blocks, rows), { limitInputPixels: false, unlimited: true })
    .toColourspace(samples === 1 ? 'b-w' : 'srgb')
    .raw()
    .toBuffer({ resolveWithObject: true })
    .catch(({ message }: Error) => {
      throw corrupt(page.name, `its pixels (${page.compression.name}) cannot be read: ${message.split('\n')[0]}`);
    });
  if (page.bits === 1) return data.map((sample) => sample & 1);
  if (info.channels === samples) return data;
  // sharp gives grey with a second sample as RGBA.
  return pickBands({ ...info, bands: info.channels, data }, [0, 3]) as Uint8Array;
}

export async function decodeByLibtiff(file: Uint8Array, page: Page): Promise<Samples> {
  const places = page.offsets.length / page.planes;
  const rowBytes = (page.blockWidth * page.bands) / page.planes;
  const offsets = page.offsets.map(() => 0);
  const byteCounts = [...offsets];
  const planes: Uint8Array[] = [];
  for (let plane = 0, end = 0; plane < page.planes; plane++) {
    const start = end;
    const blocks = Array.from({ length: places }, (_, place) => plane * places + place);
    const present = blocks.filter((block) => page.byteCounts[block]);
    for (const block of present) {
      offsets[block] = end;
      end += byteCounts[block] = rowBytes * (await storedRows(file, page, block));
    }
    if (end > start) planes.push(await expandBlocks(file, page, present, (end - start) / rowBytes));
  }
  // What came back is the same page, uncompressed.
  const expanded = { ...page, compression: uncompressed, lowBitFirst: false, bits: 8, rowBytes, offsets, byteCounts };
  return assemble(planes.length === 1 ? (planes[0] as Uint8Array) : Buffer.concat(planes), [expanded]);
}
