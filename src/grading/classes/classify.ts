import type { Parts, Raster } from '../../segmentation/types.ts';
import { GradingError } from '../errors.ts';
import { inGradingWorkspace } from '../workspace.ts';
import { describePatches } from './features.ts';
import type { ClassModel } from './model.ts';
import { findNearest } from './tables.ts';

/** One byte a pixel: 1 for the first of `model.classes` and so on, and 0 for what is unknown or invalid. */
export function classify(image: Raster, parts: Parts, model: ClassModel): Uint8Array {
  const { axes, materials } = model;
  const bands = (axes[0] as number[]).length - 1;
  if (image.bands !== bands) {
    throw new GradingError('mismatch', `The frame has ${image.bands} bands, but the classes were taught on ${bands}.`);
  }
  return inGradingWorkspace(image.data.byteLength, (workspace) => {
    const patches = describePatches(workspace, image, parts, model);
    const byPlace = findNearest(
      workspace,
      patches.places,
      materials.flatMap(({ places }) => places),
    );
    const byLook = findNearest(
      workspace,
      patches.looks,
      materials.flatMap(({ looks }) => looks),
    );
    const classOfPlace = materials.flatMap(({ places }, index) => places.map(() => index + 1));
    const toleranceOfLook = materials.flatMap(({ looks, tolerance }) => looks.map(() => tolerance));

    const classOf = new Uint8Array(patches.places.count);
    for (let patch = 1; patch < classOf.length; patch++) {
      const isKnown =
        (byLook.distances[patch] as number) <= (toleranceOfLook[byLook.nearest[patch] as number] as number);
      if (isKnown) classOf[patch] = classOfPlace[byPlace.nearest[patch] as number] as number;
    }
    const labels = patches.labels();
    const classes = new Uint8Array(labels.length);
    for (let pixel = 0; pixel < labels.length; pixel++) classes[pixel] = classOf[labels[pixel] as number] as number;
    return classes;
  });
}
