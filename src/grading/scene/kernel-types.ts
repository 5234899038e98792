// kernels/exports.ts, as the host sees it.
import type { Address } from '../../segmentation/kernel-memory.ts';

export interface SceneKernels {
  readCells(
    channels: Address,
    validCells: Address,
    cellCount: number,
    frame: Address,
    directions: Address,
    explained: Address,
    black: number,
    white: number,
    darkness: number,
  ): void;
  paintPixels(
    pixels: Address,
    defectBit: number,
    width: number,
    height: number,
    numbers: Address,
    objects: Address,
    defects: Address,
    regionCount: number,
  ): void;

  positiveCells(out: Address, window: Address, plane: Address): void;
  measureBoxes(objects: Address, width: number, height: number, count: number): Address;
  completeObjects(
    objects: Address,
    width: number,
    height: number,
    count: number,
    valid: Address,
    leastArea: number,
  ): void;
  findLobes(mask: Address, width: number, height: number): Address;
  numberCells(lobes: Address, width: number, height: number, numbers: Address): Address;
  traceSilhouettes(
    labels: Address,
    width: number,
    height: number,
    objectOf: Address,
    shapes: Address,
    count: number,
  ): void;
}
