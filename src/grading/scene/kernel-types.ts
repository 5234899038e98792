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

  relight(planes: Address, vectors: number, columns: Address, darkness: number, endsInResidual: boolean): void;
  shiftToMode(centre: Address, points: Address, count: number): void;

  halve(out: Address, outValid: Address, values: Address, valid: Address, width: number, height: number): void;
  interleave(looks: Address, lane: number, values: Address, count: number, weight: number): void;
  refineNumbers(cells: Address, blocks: Address, numbers: Address, weights: Address, halvings: number): Address;
  findBasins(
    looks: Address,
    evidence: Address,
    valid: Address,
    width: number,
    height: number,
    outline: number,
  ): Address;
  mergeBasins(graph: Address, limit: number, faint: number): void;
  sumOutlines(graph: Address): void;
  paintBasins(out: Address, graph: Address, blocks: number, values: Address): void;
  measureBoxes(objects: Address, width: number, height: number, count: number): Address;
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
