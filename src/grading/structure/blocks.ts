// An object as grids of blocks, each grid half as fine as the one before, and its outline.
import type { Address } from '../../segmentation/kernel-memory.ts';
import type { Point } from '../objects/calipers.ts';
import type { Surface } from '../verdict/surface.ts';
import { type Outline, traceOutline } from './outline.ts';
import { type GridAxis, inSpareWorkspace, type StructureWorkspace } from './workspace.ts';

/** The finest grid has about this many blocks across the usual object. */
const blocksAcross = 24;
/** In cells. A smaller block holds too little to show a direction. */
const leastPitch = 4;
export const gridCount = 3;

/** Where a block's numbers are, as kernels/blocks.ts writes them. `channels` are less the object's mean. */
export const inBlock = { slopes: 0, spots: 4, valid: 6, outlined: 7, channels: 8, size: 12 };

export interface Grid {
  columns: number;
  rows: number;
  across: GridAxis;
  down: GridAxis;
  /** How many of the frame's cells one of its own is wide. */
  shrink: number;
  blocks: Float32Array;
}

export interface Blocks {
  /** The finest first. */
  grids: Grid[];
  /** One a channel. */
  mean: number[];
  /** Absent where the goods fill the frame. */
  outline?: Outline;
  /** The frame's edge cuts an object on a belt, so that its blocks are not those of a whole one. */
  isCut: boolean;
}

/** The object's box, with `shrink` × `shrink` of the frame's cells in each of its own. */
export interface PackedCells {
  workspace: StructureWorkspace;
  cells: Address;
  width: number;
  height: number;
  shrink: number;
}

function pack(workspace: StructureWorkspace, { planes, channels, box }: Surface, wanted: number) {
  const [boxWidth, boxHeight] = [box.right - box.left, box.bottom - box.top];
  const shrink = Math.min(wanted, boxWidth, boxHeight);
  const [width, height] = [Math.floor(boxWidth / shrink), Math.floor(boxHeight / shrink)];
  const { kernels } = workspace;
  const [cells, mean] = [kernels.reserve(32 * width * height), kernels.reserve(16)];
  workspace.scoped(() => {
    const size = planes.width * planes.height;
    const copies = kernels.reserve(16 * size);
    const values = workspace.view(Float32Array, copies, 4 * size).fill(0, channels.length * size);
    for (const [index, channel] of channels.entries()) values.set(planes.values(channel), index * size);
    kernels.packCells(cells, mean, width, height, copies + 4 * planes.cellAt(0, 0), planes.width, size, shrink);
  });
  return { workspace, cells, width, height, shrink, mean: [...workspace.view(Float32Array, mean, channels.length)] };
}

/**
 * Blocks fit a frame's edges. On a belt they keep their pitch, lie around the object's `centroid` and reach past it,
 * so that a slightly different outline gives only slightly different blocks.
 */
function axisOf(length: number, pitch: number, centroid?: number): GridAxis {
  const cells = Math.ceil(length);
  if (centroid) return [cells, 2 * Math.ceil(Math.max(centroid, length - centroid) / pitch) + 1, pitch, centroid];
  const blocks = Math.max(Math.round(length / pitch), 1);
  return [cells, blocks, cells / blocks, cells / 2];
}

/** The block nearest to a cell that is `shrink` times as fine as the axis's own. */
export const blockAt = (cell: number, shrink: number, [, count, pitch, centre]: GridAxis) =>
  Math.min(Math.max(Math.round(((cell + 0.5) / shrink - centre) / pitch + (count - 1) / 2), 0), count - 1);

/** What lies beside another object is neither its outline nor its surface, so no patch may reach there. */
function dropNear(contacts: Point[], blocks: Float32Array, shrink: number, across: GridAxis, down: GridAxis): void {
  const near = (cell: number, axis: GridAxis) => {
    const nearest = blockAt(cell, shrink, axis);
    return [Math.max(nearest - 3, 0), Math.min(nearest + 3, axis[1] - 1)] as const;
  };
  for (const [x, y] of contacts) {
    const [[left, right], [top, bottom]] = [near(x, across), near(y, down)];
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++)
        blocks[(row * across[1] + column) * inBlock.size + inBlock.valid] = 0;
    }
  }
}

function readBlocks(surface: Surface): Blocks {
  const usualPitch = Math.max(leastPitch, Math.sqrt(surface.usualArea) / blocksAcross);
  // Goods on a belt vary in size, and their blocks grow and shrink with them, down to half.
  const size = surface.scene.objects.onBelt ? Math.max(Math.sqrt(surface.wholeArea / surface.usualArea), 0.5) : 1;
  const pitch = usualPitch * size;
  return inSpareWorkspace(48 * surface.planes.width * surface.planes.height, (workspace) => {
    const packed = pack(workspace, surface, Math.floor(usualPitch / leastPitch));
    const outline = traceOutline(packed, surface);
    const [x, y] = (surface.scene.objects.onBelt && outline?.centroid) || [];
    const grids = Array.from({ length: gridCount }, (_, scale) => {
      const along = (length: number, centroid?: number) =>
        axisOf(length / 2 ** scale, pitch / packed.shrink, centroid && centroid / 2 ** scale);
      const [across, down] = [along(packed.width, x), along(packed.height, y)];
      const address = workspace.kernels.poolBlocks(packed.cells, ...across, ...down);
      const blocks = workspace.view(Float32Array, address, across[1] * down[1] * inBlock.size).slice();
      dropNear(outline?.contacts ?? [], blocks, 2 ** scale, across, down);
      workspace.kernels.halveCells(packed.cells, across[0], down[0]);
      return { columns: across[1], rows: down[1], across, down, shrink: 2 ** scale * packed.shrink, blocks };
    });
    return { grids, mean: packed.mean, outline, isCut: surface.scene.objects.onBelt && !outline };
  });
}

const known = new WeakMap<Surface, Blocks>();

/** Several measures use them, and a model that has none of those never pays for them. */
export function blocksOf(surface: Surface): Blocks {
  const blocks = known.get(surface) ?? readBlocks(surface);
  known.set(surface, blocks);
  return blocks;
}
