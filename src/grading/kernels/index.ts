// What the host calls; ../workspace.ts has the same list as types.
export * from '../../segmentation/kernels/common';
export { describePatches, looksOf } from '../classes/kernels/features';
export { nearestRows } from '../classes/kernels/nearest';
export { findPatches } from '../classes/kernels/patches';
export { findLobes, numberCells } from '../objects/kernels/lobes';
export { traceSilhouettes } from '../objects/kernels/silhouettes';
export * from '../verdict/kernels/exports';
