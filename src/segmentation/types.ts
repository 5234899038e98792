export type Samples =
  | Uint8Array
  | Uint8ClampedArray
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array
  | BigUint64Array
  | BigInt64Array;

export interface Shape {
  width: number;
  height: number;
  bands: number;
}

/** An image in memory. */
export interface Raster extends Shape {
  /** Unscaled samples, row by row, with each pixel's bands together. */
  data: Samples;
  /** One byte a pixel: 0 where the pixel is invalid. */
  valid?: Uint8Array;
  /** The sample value that means no reading. */
  nodata?: number;
  /** The sample value of full brightness, where the file declares one. */
  fullScale?: number;
}

export type Method = 'inspection' | 'perceptual' | 'ward';

/** What decides the merge tree. */
export interface TreeOptions {
  method?: Method;
  /** How much of the samples' unit spans the levels 0 to 255. Default: the image's own, else one that suits its samples. */
  fullScale?: number;
  /** The sample value that means no reading. Default: the image's own. */
  nodata?: number;
  /** One byte a pixel: only pixels that are not 0 here are segmented. */
  mask?: Uint8Array;
  /** `perceptual`: one pair at a time, or many pairs a round. */
  merge?: 'stepwise' | 'batch';
  /** `ward`: the samples themselves, or the surface normals of a range image. */
  features?: 'values' | 'normals';
  /** Normals of a height map: the distance between pixels, in the unit of the samples. */
  pixelPitch?: number;
  /** Normals of a camera's depth map: the focal length in pixels. */
  focalLength?: number;
}

/** What decides the level of the tree that is published. */
export interface CutOptions {
  /** Exactly this many regions, in place of the method's own cut. */
  regions?: number;
  /** The spread that S expects within a region, on the scale of 0 to 255. Default 10. */
  sigma?: number;
  /** A segmentation whose `peakS` is at most this is `discarded`. Default 0.2. */
  discardBelow?: number;
  /** `inspection`: above 1 keeps fainter borders and gives more regions, below 1 fewer. From 0.1 to 10, default 1. */
  detail?: number;
  /** `inspection`: the smallest region, in pixels. Default 12. */
  minArea?: number;
  /** `inspection`: above 1 marks fainter spots as salient, below 1 only plainer ones, and 0 none. Up to 10, default 1. */
  sensitivity?: number;
}

export type SegmentOptions = TreeOptions & CutOptions;

export interface Region {
  label: number;
  /** In pixels. */
  area: number;
  box: { x: number; y: number; width: number; height: number };
  /** The mean column and row of its pixels. */
  centroid: { x: number; y: number };
  /** In pixel sides, those on the frame's edge and on invalid pixels included. */
  perimeter: number;
  /** By band, in the unit of the samples. */
  mean: number[];
  /** Labels, rising. */
  neighbours: number[];
  /** How far its mean is from its neighbours', on the scale of 0 to 255: the RMS over bands, averaged along its border. */
  contrast: number;
  /** How far a small region stands out from its surround, whatever the sensitivity. Only `inspection` gives more than 0. */
  salience: number;
  /** Whether `salience` × `sensitivity` is at least 1. */
  salient: boolean;
}

export interface CurvePoint {
  regions: number;
  /** Estimated on a fixed sample of the pixels, except at a published peak. */
  S: number;
  /** `ward` only: the mean over pixels of the squared distance to the region's mean, on the scale of 0 to 255. */
  meanSquaredError?: number;
}

export interface Segmentation {
  width: number;
  height: number;
  /** One a pixel: 1 to `regionCount` in order of first appearance, and 0 for invalid pixels. */
  labels: Uint32Array;
  regionCount: number;
  regions: Region[];
  S: number;
  Si: number;
  Se: number;
  /** The best S of any level of the tree. */
  peakS: number;
  /** Judges the segmentation by `peakS`, never the thing in the picture. */
  status: 'accepted' | 'discarded';
  borsotti: number;
  salientCount: number;
  /** In pixels. */
  salientArea: number;
  /** A sample's level, on the scale of 0 to 255, is (sample − offset) · 255 / fullScale. */
  fullScale: number;
  /** 0, unless the samples lie far from 0 for their spread, as temperatures in kelvin do. */
  offset: number;
  /** How many samples of glints and hot pixels, far outside the scale, were replaced by those around them. */
  wildSamples: number;
  /** By rising region count. */
  curve: CurvePoint[];
  /** How many merges the whole tree has. */
  mergeCount: number;
  timingsMs: { initialise: number; merge: number; select: number; finish: number };
}

/** A start partition and the order in which its regions merge. Nodes are numbered as in SciPy. */
export interface MergeTree {
  width: number;
  height: number;
  /** One a pixel: start region k is node k - 1, and 0 is an invalid pixel. */
  startLabels: Uint32Array;
  startCount: number;
  /** Merge i joins nodes `children[2i]` and `children[2i + 1]` into node `startCount + i`. Separate valid parts never join. */
  children: Uint32Array;
  /** The cost of each merge. It can fall from one to the next, so cut by order. */
  costs: Float64Array;
}

/** What a method found, before any region is measured. The arrays are copies. */
export interface Parts {
  width: number;
  height: number;
  fullScale: number;
  offset: number;
  /** Copied when it is read, which must be before the hook returns. */
  readonly tree: MergeTree;
  /** The method's own regions. `inspection` moves their borders by a few pixels, so they need not follow the start regions. */
  labels: Uint32Array;
  regionCount: number;
}

/** A tree that is built once and cut many times. */
export interface Hierarchy extends MergeTree {
  /** The same result as `segment` with these options and the tree's own. */
  cut(options?: CutOptions): Promise<Segmentation>;
}
