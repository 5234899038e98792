export { GradingError, type GradingErrorCode } from './grading/errors.ts';
export type { Bounds, Grade } from './grading/grades/measures.ts';
export type * from './grading/types.ts';
export {
  type Examples,
  type InspectOptions,
  inspect,
  type JudgeOptions,
  judge,
  type MarkedImage,
  type TeachOptions,
  teach,
} from './library/grading.ts';
export { type TrackedFrame, type TrackOptions, track } from './library/track.ts';
export type { Item, ItemPosition } from './tracking/types.ts';
export type { Model } from './pipeline/model.ts';
export type { CalibratedImage, Calibration } from './imaging/calibration/calibrate.ts';
export { ImageError, type ImageErrorCode } from './imaging/errors.ts';
export type { Header, Image } from './imaging/image.ts';
export { drawPreview } from './library/preview.ts';
export { calibrate, type FrameOptions, readFrame, readHeader, readImage } from './library/read.ts';
export { buildHierarchy, SegmentationError, segment } from './segmentation/index.ts';
export type * from './segmentation/types.ts';
