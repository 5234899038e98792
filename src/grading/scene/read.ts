// Everything between a prepared image and its objects. It needs no segmentation.
import type { Raster } from '../../segmentation/types.ts';
import { findObjects, type Objects, wholeFrame } from '../objects/find.ts';
import type { CameraReport } from '../types.ts';
import { type Cells, readCells, type Validity } from './cells.ts';
import type { SceneModel } from './model.ts';

export interface SceneOptions extends Validity {
  /** In pixels of the image: anything smaller on the belt is a crumb, and no object. */
  minObjectArea?: number;
}

export interface Scene {
  /** In the taught light. */
  cells: Cells;
  /** There are none in a picture that is not fit. */
  objects: Objects;
  /** Models of 0.2.0 give none. */
  camera?: CameraReport;
}

export function readScene(image: Raster, model: SceneModel, options: SceneOptions = {}): Scene {
  const cells = readCells(image, model.colour, options);
  return {
    cells,
    objects: model.belt
      ? findObjects(cells, model.colour, model.belt, options.minObjectArea && options.minObjectArea / 4)
      : wholeFrame(cells),
  };
}
