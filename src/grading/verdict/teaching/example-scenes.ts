// The examples as scenes. Teaching reads each several times, so they are kept for as long as there is room.
import type { Raster } from '../../../segmentation/types.ts';
import { defectMark, type Example } from '../../examples.ts';
import type { Cells } from '../../scene/cells.ts';
import type { SceneModel } from '../../scene/model.ts';
import { readScene, type Scene, type SceneOptions } from '../../scene/read.ts';

const keptBytes = 256 * 2 ** 20;

export interface MarkedScene extends Scene {
  /** Where the example has a mark of defects: 0 on the cells that it touches, and 1 on the others. */
  unmarked?: Float32Array;
}

export interface ExampleScene extends Pick<Example, 'name' | 'kind'> {
  read(): Promise<MarkedScene>;
}

function unmarkedCells(mark: Uint8Array, image: Raster, { width, height }: Cells): Float32Array {
  const unmarked = new Float32Array(width * height).fill(1);
  for (let pixel = mark.indexOf(1); pixel >= 0; pixel = mark.indexOf(1, pixel + 1)) {
    unmarked[Math.floor(pixel / image.width / 2) * width + ((pixel % image.width) >> 1)] = 0;
  }
  return unmarked;
}

export function scenesOf(examples: Example[], model: SceneModel, options: SceneOptions): ExampleScene[] {
  let room = keptBytes;
  return examples.map((example) => {
    let kept: MarkedScene | undefined;
    const read = async () => {
      if (kept) return kept;
      const { image, marks } = await example.load();
      const scene: MarkedScene = readScene(image, model, options);
      const mark = marks[defectMark];
      if (mark?.includes(1)) scene.unmarked = unmarkedCells(mark, image, scene.cells);
      room -= 4 * scene.cells.valid.length * (scene.cells.channels.length + 2);
      if (room >= 0) kept = scene;
      return scene;
    };
    return { name: example.name, kind: example.kind, read };
  });
}
