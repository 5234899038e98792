// What the host calls; ../scratch.ts has the same list as types. The kernels allocate nothing.
export { demosaicRow } from './bayer';
export { binRows } from './bin';
export { findChanges } from './borders';
export { jpegRowToRgb, widenJpegRow } from './jpeg/colours';
export { decodeJpegScan, prepareJpegCodes } from './jpeg/read';
export { encodeJpegStrip } from './jpeg/write';
export { expandLzw } from './lzw';
export { expandPackBits } from './packbits';
export { undoPngFilters } from './png-filters';
export { undoDifferences, undoFloatDifferences } from './predictors';
export { transpose } from './transpose';

/** The memory from here on is the host's to lay out. */
export function firstFree(): usize {
  return (__heap_base + 63) & ~63;
}
