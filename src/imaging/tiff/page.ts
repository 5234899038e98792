// How one directory's samples are stored, checked against the limits and the file before any is read.
import type { Shape } from '../../segmentation/types.ts';
import { corrupt, ImageError } from '../errors.ts';
import type { FileView, SampleType } from '../image.ts';
import { checkShape, limits } from '../limits.ts';
import { sizeOf } from '../samples.ts';
import { type Compression, compressionOf, uncompressed } from './compressions.ts';
import { type Directory, endsEarly } from './directories.ts';
import { photometrics, sampleFormats } from './tags.ts';

/** `bands` counts the stored samples, alpha too. A block is a strip or a tile. */
export interface Page extends Shape {
  /** The file's. */
  name: string;
  directory: Directory;
  littleEndian: boolean;
  /** Whether it is one of several pages, one for each band. */
  isBand: boolean;
  bits: number;
  /** The smallest that holds the samples. */
  type: SampleType;
  photometric: number;
  compression: Compression;
  predictor: number;
  lowBitFirst: boolean;
  /** 1 if each pixel's samples lie together, else one a band. */
  planes: number;
  tiled: boolean;
  blockWidth: number;
  blockHeight: number;
  /** Of a block's row, as stored. */
  rowBytes: number;
  /** Plane after plane, each row by row. */
  offsets: number[];
  byteCounts: number[];
}

export const unsupported = (name: string, finding: string) =>
  new ImageError('unsupported', `${name} ${finding}, which segline does not read. Save it as a plain TIFF.`);

function sampleTypeOf(name: string, directory: Directory): { bits: number; type: SampleType } {
  const [bits = 1, ...otherBits] = new Set(directory.numbers('BitsPerSample'));
  const [format = sampleFormats.uint, ...otherFormats] = new Set(directory.numbers('SampleFormat'));
  if (otherBits.length + otherFormats.length > 0) throw unsupported(name, 'has bands of different sample types');
  if (format === 5 || format === 6) throw unsupported(name, 'holds complex samples');
  // Format 4 is undefined, which the standard says to read as unsigned.
  const kind = format === 4 ? 'uint' : Object.entries(sampleFormats).find(([, code]) => code === format)?.[0];
  if (!kind) throw corrupt(name, `its sample format is ${format}`);
  const widths = kind === 'float' ? [32, 64] : [8, 16, 32, 64];
  const width = widths.find((width) => width >= bits);
  if (!width || !Number.isInteger(bits) || bits < 1 || (kind === 'float' && ![16, 24, width].includes(bits))) {
    throw unsupported(name, `holds ${kind} samples of ${bits} bits`);
  }
  return { bits, type: `${kind}${width}` as SampleType };
}

function predictorOf(name: string, directory: Directory, compression: Compression, bits: number): number {
  const predictor = compression.predicts ? (directory.number('Predictor') ?? 1) : 1;
  const depths = { 2: [8, 16, 32, 64], 3: [16, 24, 32, 64] }[predictor];
  if (predictor > 1 && !depths?.includes(bits)) throw unsupported(name, `uses predictor ${predictor} on ${bits} bits`);
  return predictor;
}

function blocksOf(directory: Directory): Pick<Page, 'offsets' | 'byteCounts'> {
  const kind = directory.number('TileOffsets') === undefined ? 'Strip' : 'Tile';
  return { offsets: directory.numbers(`${kind}Offsets`), byteCounts: directory.numbers(`${kind}ByteCounts`) };
}

export function checkWhole(file: FileView, directory: Directory): void {
  const { offsets, byteCounts } = blocksOf(directory);
  if (offsets.some((offset, block) => offset + (byteCounts[block] ?? 0) > file.size)) {
    throw endsEarly(file, 'its pixels');
  }
}

export const blocksAcross = (page: Page) => Math.ceil(page.width / page.blockWidth);
export const blocksDown = (page: Page) => Math.ceil(page.height / page.blockHeight);

/** The rows of a block that lie within the image. */
export function rowsIn(page: Page, block: number): number {
  const top = (Math.floor(block / blocksAcross(page)) % blocksDown(page)) * page.blockHeight;
  return Math.min(page.blockHeight, page.height - top);
}

function checkCoding({ name, type, bits, compression, photometric, bands, planes }: Page): void {
  if (compression.libtiffBits && (type !== 'uint8' || bits !== compression.libtiffBits)) {
    throw unsupported(name, `holds ${compression.name} of ${bits} bits (${type})`);
  }
  if (photometric === photometrics.yCbCr && (compression.name !== 'JPEG' || planes > 1 || bands !== 3)) {
    throw unsupported(name, 'holds YCbCr that is not interleaved JPEG');
  }
}

function checkBlocks(page: Page): void {
  const { name, offsets, byteCounts, blockWidth, blockHeight, rowBytes } = page;
  const kind = page.tiled ? 'tile' : 'strip';
  if (![blockWidth, blockHeight].every((size) => Number.isInteger(size) && size > 0)) {
    throw corrupt(name, `its ${kind}s are ${blockWidth} × ${blockHeight}`);
  }
  const places = blocksAcross(page) * blocksDown(page);
  const placeBytes = blockWidth * blockHeight * page.bands * sizeOf(page.type);
  if (placeBytes > limits.bytes || places * placeBytes > 2 * limits.bytes) {
    throw new ImageError('too-large', `${name} has ${kind}s that hold far more than the limit of 2 GiB of samples.`);
  }
  const count = places * page.planes;
  if (offsets.length !== count || byteCounts.length !== count) {
    const listed = offsets.length === count ? byteCounts.length : offsets.length;
    throw corrupt(
      name,
      `its size calls for ${count.toLocaleString('en')} ${kind}s, but it lists ${listed.toLocaleString('en')}`,
    );
  }
  byteCounts.forEach((bytes, block) => {
    const offset = offsets[block] as number;
    // A block with neither is one that a sparse file leaves out.
    if (![offset, bytes].every((value) => Number.isInteger(value) && value >= 0) || !offset !== !bytes) {
      throw corrupt(name, `${kind} ${block} has ${bytes} bytes at offset ${offset}`);
    }
    if (page.compression !== uncompressed || bytes === 0) return;
    const needed = rowsIn(page, block) * rowBytes;
    // Some writers count their padding, but a surplus in each row means that the width or the depth is wrong.
    if (bytes < needed || (bytes > blockHeight * rowBytes && bytes % blockHeight === 0)) {
      throw corrupt(
        name,
        `${kind} ${block} holds ${bytes.toLocaleString('en')} bytes, but its tags describe ${needed.toLocaleString('en')}`,
      );
    }
  });
}

export function sizeIn(directory: Directory): Shape {
  return {
    width: directory.number('ImageWidth') ?? 0,
    height: directory.number('ImageLength') ?? 0,
    bands: directory.number('SamplesPerPixel') ?? 1,
  };
}

export function pageOf(name: string, directory: Directory, littleEndian: boolean, isBand = false): Page {
  const shape = sizeIn(directory);
  const { bits, type } = sampleTypeOf(name, directory);
  checkShape(name, shape, type);
  if ((directory.number('ImageDepth') ?? 1) > 1) throw unsupported(name, 'holds a volume');
  const compression = compressionOf(name, directory.number('Compression') ?? 1);
  const planes = directory.number('PlanarConfiguration') === 2 ? shape.bands : 1;
  const tileWidth = directory.number('TileWidth');
  const blockWidth = tileWidth ?? shape.width;
  const stripHeight = Math.min(directory.number('RowsPerStrip') || shape.height, shape.height);
  const page: Page = {
    ...shape,
    ...blocksOf(directory),
    name,
    directory,
    littleEndian,
    isBand,
    bits,
    type,
    photometric: directory.number('PhotometricInterpretation') ?? photometrics.blackIsZero,
    compression,
    predictor: predictorOf(name, directory, compression, bits),
    lowBitFirst: directory.number('FillOrder') === 2,
    planes,
    tiled: tileWidth !== undefined,
    blockWidth,
    blockHeight: tileWidth === undefined ? stripHeight : (directory.number('TileLength') ?? 0),
    rowBytes: Math.ceil((blockWidth * (shape.bands / planes) * bits) / 8),
  };
  checkCoding(page);
  checkBlocks(page);
  return page;
}
