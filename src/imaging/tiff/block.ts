// From one strip's or tile's bytes in the file to its samples.
import { corrupt } from '../errors.ts';
import { allocate, bytesOf, sizeOf, swapBytes } from '../samples.ts';
import { scratchOf } from '../scratch.ts';
import { nodataOf } from './metadata.ts';
import { type Page, rowsIn } from './page.ts';
import { needsUnpacking, unpack } from './unpack.ts';

/** Some writers pad a block to a whole word before they compress it. */
const paddingBytes = 8;

const reversedBits = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number.parseInt(byte.toString(2).padStart(8, '0').split('').reverse().join(''), 2),
);

export function storedBytes(file: Uint8Array, page: Page, block: number): Uint8Array {
  const offset = page.offsets[block] as number;
  return file.subarray(offset, offset + (page.byteCounts[block] as number));
}

const roomIn = (page: Page) => page.blockHeight * page.rowBytes + paddingBytes;

const damaged = (page: Page, block: number, cause: string) =>
  corrupt(page.name, `${page.tiled ? 'tile' : 'strip'} ${block} (${page.compression.name}) cannot be read: ${cause}`);

/** The part of the work that may go on for several blocks at once. */
export async function startBlock(file: Uint8Array, page: Page, block: number): Promise<Uint8Array> {
  const stored = storedBytes(file, page, block);
  const packed = page.lowBitFirst ? stored.map((byte) => reversedBits[byte] as number) : stored;
  if (!page.compression.expandAhead || packed.length === 0) return packed;
  try {
    return await page.compression.expandAhead(packed, roomIn(page));
  } catch (error) {
    throw damaged(page, block, (error as Error).message);
  }
}

function expand(page: Page, block: number, started: Uint8Array): Uint8Array {
  try {
    return page.compression.expand?.(started, roomIn(page)) ?? started;
  } catch (error) {
    throw damaged(page, block, (error as Error).message);
  }
}

function undoPredictor(page: Page, bytes: Uint8Array, rows: number): Uint8Array {
  const { kernels, memory, start } = scratchOf(bytes.length + page.rowBytes);
  memory.set(bytes, start);
  const copy = memory.subarray(start, start + bytes.length);
  const size = page.bits / 8;
  if (page.predictor === 2 && !page.littleEndian) swapBytes(copy, size);
  const undo = page.predictor === 2 ? 'undoDifferences' : 'undoFloatDifferences';
  kernels[undo](start, rows, page.rowBytes, page.bands / page.planes, size);
  return copy;
}

/** What stands for a block that a sparse file leaves out. */
function emptyBlock(page: Page, rows: number): Uint8Array {
  const nodata = nodataOf(page) ?? 0;
  const value = page.type.endsWith('int64') ? BigInt(Number.isInteger(nodata) ? nodata : 0) : nodata;
  return bytesOf(allocate(page.type, (rows * page.blockWidth * page.bands) / page.planes).fill(value as never));
}

/** Whether `finishBlock` leaves the samples big-endian, for its caller to swap once they are in place. */
export const staysBigEndian = (page: Page) =>
  !page.littleEndian && sizeOf(page.type) > 1 && page.predictor <= 1 && !needsUnpacking(page);

/** The block's rows within the image, at its full width. They may lie in the file or in the scratch memory. */
export function finishBlock(page: Page, block: number, started: Uint8Array): Uint8Array {
  const rows = rowsIn(page, block);
  if (page.byteCounts[block] === 0) {
    const empty = emptyBlock(page, rows);
    if (staysBigEndian(page)) swapBytes(empty, sizeOf(page.type));
    return empty;
  }
  const expanded = expand(page, block, started);
  const needed = rows * page.rowBytes;
  if (expanded.length < needed) {
    throw damaged(
      page,
      block,
      `it holds ${expanded.length.toLocaleString('en')} bytes, but its tags describe ${needed.toLocaleString('en')}`,
    );
  }
  const predicted = expanded.subarray(0, needed);
  const bytes = page.predictor > 1 ? undoPredictor(page, predicted, rows) : predicted;
  return needsUnpacking(page) ? bytesOf(unpack(page, bytes, rows)) : bytes;
}
