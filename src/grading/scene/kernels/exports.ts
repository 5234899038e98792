// What the host calls; ../kernel-types.ts has the same list as types.
export { shiftToMode } from '../../camera/kernels/mode';
export { findBasins, mergeBasins, paintBasins, sumOutlines } from '../../objects/kernels/basins';
export { halve, interleave, refineNumbers } from '../../objects/kernels/blocks';
export { measureBoxes } from '../../objects/kernels/boxes';
export { findLobes, numberCells } from '../../objects/kernels/lobes';
export { traceSilhouettes } from '../../objects/kernels/silhouettes';
export { readCells, relight } from './cells';
export { paintPixels } from './pixels';
