// What the host calls; ../workspace.ts has the same list as types.
export * from '../../segmentation/kernels/common';
export { describePatches, looksOf } from '../classes/kernels/features';
export { nearestRows } from '../classes/kernels/nearest';
export { findPatches } from '../classes/kernels/patches';
export * from '../planes/kernels/exports';
export * from '../scene/kernels/exports';
export * from '../verdict/kernels/exports';
