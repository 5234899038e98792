// What the host calls; ../kernel-types.ts has the same list as types.
export { completeObjects, measureBoxes, positiveCells } from '../../objects/kernels/boxes';
export { findLobes, numberCells } from '../../objects/kernels/lobes';
export { traceSilhouettes } from '../../objects/kernels/silhouettes';
export { readCells } from './cells';
export { paintPixels } from './pixels';
