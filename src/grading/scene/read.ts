// Everything between a prepared image and its objects. It needs no segmentation.
import type { Raster } from '../../segmentation/types.ts';
import { measureCamera } from '../camera/figures.ts';
import { gainsBetween, isOfGoods, relit } from '../camera/light.ts';
import { samplePlaces } from '../camera/looks.ts';
import type { Camera } from '../camera/model.ts';
import { doubtAbout, faultIn, reportOf, strangeBelt } from '../camera/report.ts';
import { GradingError } from '../errors.ts';
import { findObjects, noObjects, type Objects, wholeFrame } from '../objects/find.ts';
import { scattered } from '../statistics/summaries.ts';
import type { CameraReport } from '../types.ts';
import { type Cells, readCells, type Validity } from './cells.ts';
import type { SceneModel } from './model.ts';

export interface SceneOptions extends Validity {
  /** In pixels of the image: anything smaller on the belt is a crumb, and no object. */
  minObjectArea?: number;
}

export interface Scene {
  /** In the taught light, if there is any object. */
  cells: Cells;
  /** There are none in a picture that is not fit. */
  objects: Objects;
  /** Models of 0.2.0 give none. */
  camera?: CameraReport;
  /** How a picture that is still fit differs from the examples, in whole sentences. It may explain a reject. */
  doubt?: string;
}

/** Without a belt, a larger change of the light is left in, since it may be a fault of the goods. */
const mostGain = 1.2;
/** The light is measured on no fewer cells of the belt. */
const leastPlaces = 50;

/** Cells of the belt that are clear of all objects, or cells of the whole frame. */
export function measuredPlaces(cells: Cells, { numbers, onBelt }: Objects): number[] {
  const { width } = cells;
  const isClear = (at: number) =>
    !(numbers[at] || numbers[at + 5] || numbers[at + 5 * width] || numbers[at - 2] || numbers[at - 2 * width]);
  return samplePlaces(cells, onBelt ? isClear : undefined);
}

/** The share of the pixels that the image's `valid`, or the mask, leaves out. */
export function maskedShareOf({ valid }: Raster, { mask }: Validity): number {
  const { length = 0 } = valid ?? mask ?? {};
  const pixels = Array.from({ length: length && 1000 }, (_, index) => Math.floor(scattered(index) * length));
  return pixels.filter((pixel) => valid?.[pixel] === 0 || mask?.[pixel] === 0).length / 1000;
}

function requireMask(image: Raster, options: Validity, { maskedShare }: Camera): void {
  if (maskedShare === 0 || maskedShareOf(image, options) > maskedShare / 4) return;
  const finding = `A mask left out ${Math.round(100 * maskedShare)}% of each of the model's examples, but this frame has no such mask`;
  throw new GradingError('mismatch', `${finding}. Give it the same --mask, or teach a model without one.`);
}

export const objectsIn = (cells: Cells, { colour, belt }: SceneModel, { minObjectArea }: SceneOptions) =>
  belt ? findObjects(cells, colour, belt, minObjectArea && minObjectArea / 4) : wholeFrame(cells);

export function readScene(image: Raster, model: SceneModel, options: SceneOptions = {}): Scene {
  const { colour, belt, camera } = model;
  if (camera) requireMask(image, options, camera);
  const cells = readCells(image, colour, options);
  const objects = objectsIn(cells, model, options);
  if (!camera) return { cells, objects };

  const places = measuredPlaces(cells, objects);
  const isScarce = belt !== undefined && places.length < leastPlaces;
  const { look, figures } = measureCamera(image, cells, isScarce ? samplePlaces(cells) : places, camera.look, colour);
  // Where goods hide the belt, there is nothing to measure the camera on.
  const isHidden =
    objects.list.some(({ isForeign }) => !isForeign) && (isScarce || isOfGoods(look, camera.look, belt?.goodsLook));
  const fault = isHidden
    ? undefined
    : (faultIn(figures, camera, objects.onBelt) ?? (isScarce ? strangeBelt : undefined));
  const report = reportOf(isHidden ? { size: figures.size } : figures, camera, fault);
  if (fault) return { cells, objects: noObjects(cells, objects.onBelt), camera: report };
  if (isHidden || objects.list.length === 0) return { cells, objects, camera: report };
  const doubt = doubtAbout(figures, camera, objects.onBelt);
  const gains = gainsBetween(look, camera.look, colour, belt ? Infinity : mostGain);
  return { cells: relit(cells, gains, colour), objects, camera: report, doubt };
}
