export type * from './segmentation/types.ts';
