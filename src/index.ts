export { type CalibratedImage, type Calibration, calibrate } from './imaging/calibration/calibrate.ts';
export { ImageError, type ImageErrorCode } from './imaging/errors.ts';
export type { Header, Image } from './imaging/image.ts';
export { type FrameOptions, readFrame, readHeader, readImage } from './library/read.ts';
export { buildHierarchy, SegmentationError, segment } from './segmentation/index.ts';
export type * from './segmentation/types.ts';
