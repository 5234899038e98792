import { corrupt, ImageError, truncated } from '../errors.ts';
import type { Header, ImageFile } from '../image.ts';
import { checkShape } from '../limits.ts';
import { bytesOf } from '../samples.ts';

export interface Bitmap extends Header {
  bits: number;
  topDown: boolean;
  runLength: boolean;
  /** Where the pixels begin. */
  offset: number;
  /** `bands` bytes a colour, for 8 bits or fewer. */
  palette: Uint8Array;
  /** The bits of red, green, blue and any alpha, for 16 or 32 bits. */
  masks: number[];
}

const infoStart = 14;
/** OS/2's header, with sizes of 16 bits and colours of 3 bytes. */
const coreSize = 12;
const infoSizes = [coreSize, 40, 52, 56, 64, 108, 124];
const masksStart = 54;

/** The depths that each compression allows: none, runs of 8 bits, runs of 4, masks, and masks with alpha. */
const depthsOf: Record<number, number[]> = { 0: [1, 2, 4, 8, 16, 24, 32], 1: [8], 2: [4], 3: [16, 32], 6: [16, 32] };

function paletteIn(table: Buffer, entrySize: number): { palette: Uint8Array; bands: number } {
  const colours = Array.from({ length: Math.floor(table.length / entrySize) }, (_, index) =>
    [...table.subarray(index * entrySize, index * entrySize + 3)].reverse(),
  );
  const bands = colours.every(([red, green, blue]) => red === green && green === blue) ? 1 : 3;
  return { palette: Uint8Array.from(colours.flatMap((colour) => colour.slice(0, bands))), bands };
}

function masksIn(name: string, stored: Buffer, count: number): number[] {
  if (stored.length < 4 * count) throw corrupt(name, 'its pixels begin within its header');
  const masks = Array.from({ length: count }, (_, index) => stored.readUInt32LE(4 * index));
  if (masks[3] === 0) masks.pop();
  if (masks.every((mask) => /^1{1,8}0*$/.test(mask.toString(2)))) return masks;
  throw new ImageError('unsupported', `${name} is a BMP whose channels are not each of 1 to 8 bits. Save it as PNG.`);
}

export function parseBitmap({ name, bytes }: ImageFile): Bitmap {
  const file = bytesOf(bytes);
  const endsEarly = () => truncated(`${name} ends within its header`);
  if (file.length < infoStart + 4) throw endsEarly();
  const [offset, infoSize] = [file.readUInt32LE(10), file.readUInt32LE(infoStart)];
  const infoEnd = infoStart + infoSize;
  if (!infoSizes.includes(infoSize)) throw corrupt(name, `no BMP has a header of ${infoSize} bytes`);
  if (offset < infoEnd) throw corrupt(name, 'its pixels begin within its header');
  if (file.length < infoEnd) throw endsEarly();

  const isCore = infoSize === coreSize;
  const width = isCore ? file.readUInt16LE(18) : file.readInt32LE(18);
  const rows = isCore ? file.readUInt16LE(20) : file.readInt32LE(22);
  const bits = file.readUInt16LE(isCore ? 24 : 28);
  const compression = isCore ? 0 : file.readUInt32LE(30);
  const height = Math.abs(rows);
  checkShape(name, { width, height, bands: bits > 8 ? 3 : 1 }, 'uint8');
  if (!depthsOf[compression]?.includes(bits)) {
    throw new ImageError(
      'unsupported',
      `${name} is a BMP of ${bits} bits with compression ${compression}. Save it as PNG.`,
    );
  }
  if (file.length < offset) throw endsEarly();

  const entrySize = isCore ? 3 : 4;
  const entries = Math.min((!isCore && file.readUInt32LE(46)) || Infinity, 2 ** bits);
  const table = file.subarray(infoEnd, Math.min(offset, infoEnd + entries * entrySize));
  const colours = bits <= 8 ? paletteIn(table, entrySize) : { palette: new Uint8Array(), bands: 3 };
  const plainMasks = bits === 16 ? [0x7c00, 0x3e0, 0x1f] : [0xff0000, 0xff00, 0xff];
  const maskCount = compression === 6 || infoSize >= 56 ? 4 : 3;
  const masks = compression >= 3 ? masksIn(name, file.subarray(masksStart, offset), maskCount) : plainMasks;
  const runLength = compression === 1 || compression === 2;
  const format = `BMP, ${bits}-bit${runLength ? ', run-length' : ''}`;
  return { format, width, height, type: 'uint8', ...colours, bits, topDown: rows < 0, runLength, offset, masks };
}
