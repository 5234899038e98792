// What the host calls; ../workspace.ts has the same list as types.
export * from '../../segmentation/kernels/common';
export { findLobes } from '../objects/kernels/lobes';
export * from '../verdict/kernels/exports';
