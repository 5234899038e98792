// kernels/exports.ts, as the host sees it.
import type { Address } from '../../segmentation/kernel-memory.ts';

export type Filter = 'smooth' | 'dilate' | 'erode' | 'fill' | 'change';
export type Operation = 'subtract' | 'multiply' | 'distance' | 'least' | 'relativeTo' | 'where';

export interface VerdictKernels
  extends Record<
      Filter,
      (out: Address, source: Address, width: number, height: number, dx: number, dy: number) => void
    >,
    Record<Operation, (out: Address, vectors: number, a: Address, b: Address) => void> {
  root(out: Address, vectors: number, values: Address): void;
  clamp(out: Address, vectors: number, values: Address, low: number, high: number): void;
  peak(values: Address, vectors: number): number;
  total(values: Address, vectors: number): number;
  countAbove(values: Address, vectors: number, level: number): number;
  surprise(out: Address, vectors: number, planes: Address, features: number, numbers: Address, count: number): void;

  readCells(
    channels: Address,
    cellLabels: Address,
    cellCount: number,
    samples: Address,
    type: number,
    labels: Address,
    width: number,
    height: number,
    bands: number,
    directions: Address,
    explained: Address,
    black: number,
    white: number,
    darkness: number,
  ): void;
  crop(out: Address, window: Address, source: Address): void;
  cropMask(out: Address, window: Address, labels: Address, objects: Address, object: number): void;

  positiveCells(out: Address, window: Address, plane: Address): void;
  addWholeRegions(mask: Address, cells: number, labels: Address, regionCount: number): void;
  measureBoxes(objects: Address, width: number, height: number, count: number): Address;
  completeObjects(
    objects: Address,
    width: number,
    height: number,
    count: number,
    labels: Address,
    regionCount: number,
    leastArea: number,
  ): void;

  growFromSeeds(zone: Address, map: Address, width: number, height: number, high: number, low: number): void;
  trimToHeight(zone: Address, contrast: Address, width: number, height: number, least: number, share: number): void;
  keepSeeded(zone: Address, seeds: Address, width: number, height: number, leastCells: number): void;
  markDefects(defects: Address, window: Address, zone: Address, objects: Address, object: number): void;
  paintPixels(
    pixels: Address,
    defectBit: number,
    width: number,
    height: number,
    numbers: Address,
    objects: Address,
    defects: Address,
    labels: Address,
    regionCount: number,
  ): void;
}
