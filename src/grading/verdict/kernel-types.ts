// kernels/exports.ts, as the host sees it.
import type { Address } from '../../segmentation/kernel-memory.ts';

export interface VerdictKernels {
  growFromSeeds(zone: Address, map: Address, width: number, height: number, high: number, low: number): void;
  trimToHeight(zone: Address, contrast: Address, width: number, height: number, share: number): void;
  keepStrong(zone: Address, contrast: Address, width: number, height: number, share: number): void;
  markDefects(defects: Address, window: Address, zone: Address, objects: Address, object: number): void;
}
