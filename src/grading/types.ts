import type { Region, Segmentation } from '../segmentation/types.ts';

/** The share of the pixels that each class has, from 0 to 1. What is like no taught class is `unknown`. */
export type ClassShares = Record<string, number>;

/** One fruit, or one piece of any other goods. Sizes are in pixels unless their name says otherwise. */
export interface InspectedObject extends Pick<Region, 'area' | 'box' | 'centroid' | 'mean'> {
  /** From 1, in order of first appearance. */
  number: number;
  /** The greatest caliper width. */
  length: number;
  /** The least caliper width. */
  width: number;
  /** The frame's edge cuts it, so its true size was not seen. */
  touchesEdge: boolean;
  /** How unlike sound goods it is. The model's own limit is 1. */
  score: number;
  /** `partial` is a small piece that the frame's edge cuts, with no fault in sight. It is in no total, and takes no grade. */
  verdict: 'pass' | 'reject' | 'partial';
  /** Why it has this verdict and grade, in plain words. */
  reason: string;
  /** What raised its score, where that is over the limit. */
  cause?: string;
  defectCount: number;
  defectArea: number;
  defectShare: number;
  classShares?: ClassShares;
  /** With grades: the first whose bounds it meets, else `reject`. */
  grade?: string;
  areaMm2?: number;
  lengthMm?: number;
  widthMm?: number;
  defectAreaMm2?: number;
}

/** How a picture compares with the taught ones. Each figure is a ratio to the taught value. */
export interface CameraReport {
  /** Otherwise the frame cannot be judged: it has no objects, and its verdict is `reject`. */
  fit: boolean;
  /** Why it is not fit, and what to check. */
  cause?: string;
  /** The same in one word. `camera` is its settings. */
  check?: 'lens' | 'lamps' | 'focus' | 'belt' | 'camera';
  size: number;
  brightness: number;
  colourBalance: number;
  sharpness: number;
  noise: number;
}

/** What a model says of a frame. One that was taught only classes gives only `classShares`. */
export interface Judgement {
  /** `reject` if any object is or the picture is not fit, `empty` where there is no object, and `partial` where all are. */
  verdict?: 'pass' | 'reject' | 'empty' | 'partial';
  /** The highest of its objects' scores, 0 for an empty frame, and 10 for a picture that is not fit. */
  score?: number;
  objects?: InspectedObject[];
  /** Models of 0.2.0 give none. */
  camera?: CameraReport;
  classShares?: ClassShares;
}

export interface InspectedRegion extends Region {
  /** The number of its object, or 0 for the belt. */
  object?: number;
  defect?: boolean;
  class?: string;
}

/** A segmentation whose regions are cut further wherever the object, a defect or the class changes. */
export interface Inspection extends Segmentation, Judgement {
  regions: InspectedRegion[];
  timingsMs: Segmentation['timingsMs'] & { judge?: number };
}
