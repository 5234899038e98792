// The WebAssembly module for structure and outlines. It is apart from the rest of grading, so that a model can stay in its memory.
import { type Address, type Arena, type KernelMemory, workspacesOf } from '../../segmentation/kernel-memory.ts';
import { kernelsBase64 } from './kernels.generated.ts';

/** Along one side: how many cells and blocks there are, and in cells, the blocks' pitch and their centre. */
export type GridAxis = [cells: number, blocks: number, pitch: number, centre: number];

/** What kernels/index.ts exports. */
interface StructureKernels extends Arena {
  packCells(
    cells: Address,
    mean: Address,
    width: number,
    height: number,
    planes: Address,
    planeWidth: number,
    planeSize: number,
    shrink: number,
  ): void;
  halveCells(cells: Address, width: number, height: number): void;
  poolBlocks(cells: Address, ...axes: [...across: GridAxis, ...down: GridAxis]): Address;
  againstBackdrop(mask: Address, cells: Address, width: number, height: number, backdropAndWeights: Address): void;
  traceOutline(sums: Address, rim: Address, mask: Address, cells: Address, width: number, height: number): number;
  multiply(
    out: Address,
    a: Address,
    rowStep: number,
    innerStep: number,
    b: Address,
    rows: number,
    inner: number,
    columns: number,
    isTriangular: boolean,
  ): void;
  finishPoints(
    points: Address,
    count: number,
    size: number,
    patches: Address,
    patchSize: number,
    places: Address,
    scales: Address,
  ): void;
  nearestTwo(nearest: Address, points: Address, count: number, size: number, centres: Address, clusters: number): void;
  groupByCluster(
    offsets: Address,
    pointOf: Address,
    ends: Address,
    nearest: Address,
    choices: number,
    points: Address,
    count: number,
    size: number,
    centres: Address,
    clusters: number,
  ): void;
  leastDistances(
    distances: Address,
    points: Address,
    count: number,
    size: number,
    centres: Address,
    whiteners: Address,
    clusters: number,
  ): void;
}

export type StructureWorkspace = KernelMemory<StructureKernels>;

export const { newWorkspace, inSpareWorkspace } = workspacesOf<StructureKernels>(kernelsBase64);
