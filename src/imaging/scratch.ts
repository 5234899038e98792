// The kernels, and the memory through which bytes pass them.
import { kernelsBase64 } from './kernels.generated.ts';

/** kernels/index.ts, as the host sees it. */
interface Kernels {
  firstFree(): number;
  binRows(source: number, width: number, bands: number, size: number, bin: number, sums: number, means: number): void;
  demosaicRow(
    source: number,
    rowBytes: number,
    width: number,
    startsGreen: boolean,
    hasRed: boolean,
    size: number,
    highest: number,
    target: number,
  ): void;
  findChanges(labels: number, count: number, step: number, found: number): number;
  prepareJpegCodes(counts: number, table: number): number;
  decodeJpegScan(
    source: number,
    top: number,
    places: number,
    components: number,
    count: number,
    unitsAcross: number,
    units: number,
    interval: number,
  ): number;
  widenJpegRow(near: number, far: number, count: number, doublesRows: boolean, sums: number, target: number): void;
  jpegRowToRgb(brightness: number, blueness: number, redness: number, width: number, target: number): void;
  encodeJpegStrip(
    source: number,
    width: number,
    isFirst: boolean,
    isLast: boolean,
    tables: number,
    target: number,
  ): number;
  expandLzw(source: number, length: number, target: number, room: number): number;
  expandPackBits(source: number, length: number, target: number, room: number): number;
  undoPngFilters(source: number, target: number, rows: number, rowBytes: number, pixelBytes: number): number;
  undoDifferences(start: number, rows: number, rowBytes: number, samples: number, size: number): void;
  undoFloatDifferences(start: number, rows: number, rowBytes: number, samples: number, size: number): void;
  transpose(source: number, rowBytes: number, bands: number, size: number, target: number): void;
}

interface Scratch {
  kernels: Kernels;
  memory: Uint8Array;
  /** The address of the bytes that were asked for. */
  start: number;
}

const pageBytes = 2 ** 16;
/** WebAssembly memory never shrinks, so only this much is kept between calls. */
export const keptBytes = 2 ** 22;

let compiled: WebAssembly.Module | undefined;
let kept: Scratch | undefined;

function instantiate(bytes: number): Scratch {
  compiled ??= new WebAssembly.Module(Buffer.from(kernelsBase64, 'base64'));
  // The kernels' own tables take the first page.
  const memory = new WebAssembly.Memory({ initial: 1 + Math.ceil(bytes / pageBytes) });
  const kernels = new WebAssembly.Instance(compiled, { env: { memory } }).exports as unknown as Kernels;
  return { kernels, memory: new Uint8Array(memory.buffer), start: kernels.firstFree() };
}

/** Room for `bytes`, not cleared, and good until the next call. */
export function scratchOf(bytes: number): Scratch {
  if (bytes > keptBytes) return instantiate(bytes);
  kept ??= instantiate(keptBytes);
  return kept;
}
