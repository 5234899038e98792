// Puts strips and tiles together into pixel-interleaved samples.
import type { Samples } from '../../segmentation/types.ts';
import { batchBytes, interleaveInto } from '../interleave.ts';
import { allocate, bytesOf, samplesIn, sizeOf, swapBytes } from '../samples.ts';
import { finishBlock, startBlock, staysBigEndian } from './block.ts';
import { uncompressed } from './compressions.ts';
import { blocksAcross, blocksDown, type Page, rowsIn } from './page.ts';

/** Enough to keep zlib's four threads busy. */
const blocksAhead = 6;

/** Uncompressed strips that follow each other in the file are one strip, which is less work. */
function joinStrips(page: Page): Page {
  const { offsets, byteCounts, height, rowBytes } = page;
  if (page.tiled || page.compression !== uncompressed || byteCounts.includes(0)) return page;
  const strips = blocksDown(page);
  const follows = (offset: number, strip: number) =>
    strip % strips === 0 || offset === (offsets[strip - 1] as number) + page.blockHeight * rowBytes;
  if (!offsets.every(follows)) return page;
  const starts = offsets.filter((_, strip) => strip % strips === 0);
  return { ...page, blockHeight: height, offsets: starts, byteCounts: starts.map(() => height * rowBytes) };
}

/**
 * Hands over the blocks in turn: for each place in the image, that of each plane of each page.
 * `use` is called at once, since another decode may take the scratch memory during any wait.
 */
function blockReader(file: Uint8Array, pages: Page[], places: number) {
  const planes = pages.flatMap((page) => Array.from({ length: page.planes }, (_, plane) => ({ page, plane })));
  const started: { page: Page; block: number; bytes: Promise<Uint8Array> }[] = [];
  let turn = 0;
  return async <Result>(use: (block: Uint8Array) => Result) => {
    for (; started.length < blocksAhead && turn < places * planes.length; turn++) {
      const { page, plane } = planes[turn % planes.length] as (typeof planes)[0];
      const block = plane * places + Math.floor(turn / planes.length);
      const bytes = startBlock(file, page, block);
      // A failure is reported when the block's turn comes, and never if an earlier one fails.
      bytes.catch(() => {});
      started.push({ page, block, bytes });
    }
    const { page, block, bytes } = started.shift() as (typeof started)[0];
    return use(finishBlock(page, block, await bytes));
  };
}

/** Whether `assemble` can take these pages together. */
export const storedAlike = (pages: Page[]) =>
  new Set(pages.map((page) => [page.blockWidth, page.blockHeight, page.compression.name, page.predictor].join()))
    .size === 1;

/** Gives a function that copies one place's blocks, one a plane, to where they belong in `target`. */
function blockPlacer(target: Uint8Array, page: Page): (place: number, blocks: Uint8Array[]) => void {
  const { width, height, blockWidth, blockHeight } = page;
  const size = sizeOf(page.type);
  const pixelBytes = target.length / (width * height);
  const rowBytes = blockWidth * pixelBytes;
  const batchRows = Math.max(1, Math.floor(batchBytes / rowBytes));
  let batch: Uint8Array | undefined;
  return (place, blocks) => {
    const left = (place % blocksAcross(page)) * blockWidth;
    const start = (Math.floor(place / blocksAcross(page)) * blockHeight * width + left) * pixelBytes;
    const rows = rowsIn(page, place);
    if (blockWidth === width) return interleaveInto(target.subarray(start, start + rows * rowBytes), blocks, size);
    const usedBytes = Math.min(blockWidth, width - left) * pixelBytes;
    for (let top = 0; top < rows; top += batchRows) {
      const count = Math.min(batchRows, rows - top);
      const planes = blocks.map((block) => block.subarray((top * rowBytes) / blocks.length));
      let pixels = planes[0] as Uint8Array;
      if (planes.length > 1) {
        pixels = batch ??= new Uint8Array(batchRows * rowBytes);
        interleaveInto(pixels.subarray(0, count * rowBytes), planes, size);
      }
      for (let row = 0; row < count; row++) {
        target.set(
          pixels.subarray(row * rowBytes, row * rowBytes + usedBytes),
          start + (top + row) * width * pixelBytes,
        );
      }
    }
  };
}

/** The samples of one page, or of several of one band each. They may share the file's memory. */
export async function assemble(file: Uint8Array, stored: Page[]): Promise<Samples> {
  const joined = stored.map(joinStrips);
  const pages = storedAlike(joined) ? joined : stored;
  const page = pages[0] as Page;
  const { width, height, type } = page;
  const planes = page.planes * pages.length;
  const places = blocksAcross(page) * blocksDown(page);
  const nextBlock = blockReader(file, pages, places);
  const inScratch = page.compression.expand !== undefined || page.predictor > 1;
  if (places === 1 && planes === 1 && page.blockWidth === width && !inScratch && !staysBigEndian(page)) {
    return samplesIn(await nextBlock((block) => block), type);
  }

  const samples = allocate(type, width * height * page.bands * pages.length);
  const put = blockPlacer(bytesOf(samples), page);
  // The next block would overwrite one that stayed in the scratch memory.
  const copies: Uint8Array[] = [];
  for (let place = 0; place < places; place++) {
    const blocks: Uint8Array[] = [];
    for (let plane = 0; plane < planes; plane++) {
      await nextBlock((block) => {
        const copy = inScratch && planes > 1 ? (copies[plane] ??= new Uint8Array(block.length)) : undefined;
        copy?.set(block);
        if (blocks.push(copy ?? block) === planes) put(place, blocks);
      });
    }
  }
  if (staysBigEndian(page)) swapBytes(samples, sizeOf(type));
  return samples;
}
