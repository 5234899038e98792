// The examples as cells. Teaching reads each several times, so they are kept for as long as there is room.
import type { Raster, SegmentOptions } from '../../../segmentation/types.ts';
import { defectMark, type Example } from '../../examples.ts';
import { type Cells } from '../../scene/cells.ts';
import type { SceneModel } from '../../scene/model.ts';
import { readScene } from '../../scene/read.ts';
import type { Objects } from '../../objects/find.ts';
import { mapSurfaces, type Surface } from '../surface.ts';
import { inWorkspace } from '../../planes/workspace.ts';

const keptBytes = 256 * 2 ** 20;

export interface FrameCells extends Cells {
  objects: Objects;
  /** Where the example has a mark of defects: 0 on the cells that it touches, and 1 on the others. */
  unmarked?: Float32Array;
}

export interface Frame extends Pick<Example, 'name' | 'kind'> {
  read(): Promise<FrameCells>;
}

function unmarkedCells(mark: Uint8Array, image: Raster, { width, height }: Cells): Float32Array {
  const unmarked = new Float32Array(width * height).fill(1);
  for (let pixel = mark.indexOf(1); pixel >= 0; pixel = mark.indexOf(1, pixel + 1)) {
    unmarked[Math.floor(pixel / image.width / 2) * width + ((pixel % image.width) >> 1)] = 0;
  }
  return unmarked;
}

export function framesOf(examples: Example[], scene: SceneModel, options: SegmentOptions): Frame[] {
  let room = keptBytes;
  return examples.map((example) => {
    let kept: FrameCells | undefined;
    const read = async () => {
      if (kept) return kept;
      const { image, marks } = await example.load();
      const found = readScene(image, scene, options);
      const cells: FrameCells = { ...found.cells, objects: found.objects };
      const mark = marks[defectMark];
      if (mark?.includes(1)) cells.unmarked = unmarkedCells(mark, image, cells);
      room -= 4 * cells.valid.length * (cells.channels.length + 2);
      if (room >= 0) kept = cells;
      return cells;
    };
    return { name: example.name, kind: example.kind, read };
  });
}

/** One frame after another, so that only one is loaded at a time. */
export async function mapFrames<Result>(frames: Frame[], work: (cells: FrameCells) => Result): Promise<Result[]> {
  const results: Result[] = [];
  for (const frame of frames) results.push(work(await frame.read()));
  return results;
}

/** By frame, the result for each of its `count` objects. */
export const mapObjects = <Result>(
  frames: Frame[],
  visit: (surface: Surface, count: number, cells: FrameCells) => Result,
): Promise<Result[][]> =>
  mapFrames(frames, (cells) => {
    const { objects } = cells;
    return inWorkspace(cells.valid.length, (workspace) =>
      mapSurfaces(workspace, cells, objects, (surface) => visit(surface, objects.list.length, cells)),
    );
  });
