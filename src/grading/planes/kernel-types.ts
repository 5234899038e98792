// kernels/exports.ts, as the host sees it.
import type { Address } from '../../segmentation/kernel-memory.ts';

export type Filter = 'smooth' | 'dilate' | 'erode' | 'fill' | 'change';
export type Operation = 'subtract' | 'multiply' | 'distance' | 'least' | 'relativeTo' | 'where';

export interface PlaneKernels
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
  crop(out: Address, window: Address, source: Address): void;
  cropMask(out: Address, window: Address, valid: Address, objects: Address, object: number): void;
}
