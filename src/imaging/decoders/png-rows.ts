// The pixels of a PNG as cameras write one. A call into sharp costs more than all of a small frame, and is slower on a large one.
import { inflateSync } from 'node:zlib';
import type { Samples, Shape } from '../../segmentation/types.ts';
import { corrupt } from '../errors.ts';
import type { SampleType } from '../image.ts';
import { batchBytes } from '../interleave.ts';
import { samplesIn, sizeOf, swapBytes } from '../samples.ts';
import { scratchOf } from '../scratch.ts';

/** How far the kernel may overrun a row. */
const slack = 16;

function inflateRows(name: string, chunks: Uint8Array[], length: number): Buffer {
  try {
    // One piece of output, with room to see the stream end, spares a copy of it all.
    const rows = inflateSync(Buffer.concat(chunks), { chunkSize: length + 64, maxOutputLength: length + 64 });
    if (rows.length >= length) return rows;
  } catch (error) {
    throw corrupt(name, `its pixels cannot be unpacked (${(error as Error).message})`);
  }
  throw corrupt(name, 'it holds fewer pixels than its header describes');
}

/** For rows of 8 or 16 bits that are not interlaced. `bands` counts any alpha. */
export function decodeRows(
  name: string,
  chunks: Uint8Array[],
  { width, height, bands }: Shape,
  type: SampleType,
): Samples {
  const pixelBytes = bands * sizeOf(type);
  const rowBytes = width * pixelBytes;
  const bytes = inflateRows(name, chunks, height * (1 + rowBytes));
  const batchRows = Math.ceil(batchBytes / rowBytes);
  const { kernels, memory, start: above } = scratchOf((2 * batchRows + 1) * (1 + rowBytes) + 2 * slack);
  const target = above + rowBytes;
  const source = target + batchRows * rowBytes + slack;
  memory.fill(0, above, target);
  for (let top = 0; top < height; top += batchRows) {
    const rows = Math.min(batchRows, height - top);
    memory.set(bytes.subarray(top * (1 + rowBytes), (top + rows) * (1 + rowBytes)), source);
    if (!kernels.undoPngFilters(source, target, rows, rowBytes, pixelBytes))
      throw corrupt(name, 'a row has an unknown filter');
    const end = target + rows * rowBytes;
    // Plain rows are shorter than stored ones, so they overwrite only what has been read.
    bytes.set(memory.subarray(target, end), top * rowBytes);
    memory.copyWithin(above, end - rowBytes, end);
  }
  const samples = bytes.subarray(0, height * rowBytes);
  swapBytes(samples, sizeOf(type));
  // zlib gives a short result as part of a pool of memory that other buffers share.
  return samplesIn(samples.length < Buffer.poolSize ? new Uint8Array(samples) : samples, type);
}
