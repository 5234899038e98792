// What the host calls; ../workspace.ts has the same list as types.
export { mark, release, reserve } from '../../../segmentation/kernels/common';
export { halveCells, packCells, poolBlocks } from './blocks';
export { finishPoints, groupByCluster, leastDistances, nearestTwo } from './gaussians';
export { multiply } from './matrix';
export { againstBackdrop, traceOutline } from './outline';
