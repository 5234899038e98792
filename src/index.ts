export type * from './segmentation/types.ts';
export { ImageError, type ImageErrorCode } from './imaging/errors.ts';
export type { Image } from './imaging/image.ts';
export { readImage } from './imaging/read.ts';
export { buildHierarchy, SegmentationError, segment } from './segmentation/index.ts';
