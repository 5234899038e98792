// The library's way to teach and to judge, on images in memory.
import * as z from 'zod/mini';
import { GradingError } from '../grading/errors.ts';
import { defectMark, type Example, type ExampleKind, exampleKinds } from '../grading/examples.ts';
import type { Grade } from '../grading/grades/measures.ts';
import { judgeWith } from '../grading/inspect.ts';
import type { Inspection } from '../grading/types.ts';
import type { CalibratedImage } from '../imaging/calibration/calibrate.ts';
import type { Selection } from '../imaging/calibration/cut.ts';
import { remainingSelection } from '../imaging/calibration/remaining.ts';
import type { Image } from '../imaging/image.ts';
import { inspectImage } from '../pipeline/analyse.ts';
import { checkModel, type Model } from '../pipeline/model.ts';
import { rulesOf, withModelSettings } from '../pipeline/model-settings.ts';
import { marksOnFrame, prepareImage } from '../pipeline/prepare.ts';
import { falseRejectsSetting, recipeOf, recipeSettings, taughtSettings } from '../pipeline/recipe.ts';
import { teachModel } from '../pipeline/teach-model.ts';
import type { SegmentOptions } from '../segmentation/types.ts';
import { checkOptions, requireImage, requireImages } from './checks.ts';

/** How an image is prepared and segmented. */
interface ImageOptions extends Selection, Omit<SegmentOptions, 'mask'> {
  white?: Image;
  dark?: Image;
  /** An image that is black where nothing is to be segmented, or one byte a pixel that is 0 there. */
  mask?: Image | Uint8Array;
}

export interface MarkedImage {
  image: Image;
  /** What teaching calls it, should it look unlike the rest. */
  name?: string;
  /** By class, each like a `mask` of where the picture shows that class. The class `defect` is for defects. */
  marks?: Record<string, Image | Uint8Array>;
}

export type Examples = Partial<Record<ExampleKind, (Image | MarkedImage)[]>>;

export interface TeachOptions extends Omit<ImageOptions, 'sensitivity' | 'discardBelow'> {
  /** The share of sound objects that the model may reject. Default 0.05. */
  falseRejects?: number;
}

export interface InspectOptions extends ImageOptions {
  /** An object whose score is over this is rejected. Default 1. */
  scoreLimit?: number;
  /** The size of one of the camera's pixels, before any bin. */
  mmPerPixel?: number;
  /** In the camera's pixels: anything smaller on the belt is a crumb. Default 0.5% of the usual object. */
  minObjectArea?: number;
  /** Best first. */
  grades?: Grade[];
}

/** Grades bound the sizes of objects and defects, which only `inspect` measures. */
export type JudgeOptions = Omit<InspectOptions, 'grades'>;

const invalid = (message: string) => new GradingError('invalid', message);

function asImage(mask: Image | Uint8Array, { width, height }: Image, name = '`mask`'): Image {
  if (!(mask instanceof Uint8Array)) {
    requireImage(mask, name);
    return mask;
  }
  if (mask.length === width * height) return { width, height, bands: 1, data: mask };
  throw invalid(`${name} has ${mask.length} bytes, but its image has ${width} × ${height} pixels.`);
}

const isMarked = (given: Image | MarkedImage): given is MarkedImage => 'image' in Object(given);

type NamedExample = Required<MarkedImage> & { kind: ExampleKind };

function named(given: Image | MarkedImage, kind: ExampleKind, index: number): NamedExample {
  const byNumber = `${kind}/${String(index).padStart(4, '0')}`;
  const { image, name = byNumber, marks = {} } = isMarked(given) ? given : { image: given };
  requireImage(image, `The example ${name}`);
  return { image, name, kind, marks };
}

/** A model must keep the bin that its examples were read with, or it would judge whole frames at another scale. */
function sharedBin(images: CalibratedImage[]): number | undefined {
  const bin = images[0]?.bin;
  return images.every((image) => image.bin === bin) ? bin : undefined;
}

const examplesSchema = z.partialRecord(z.enum(exampleKinds), z.optional(z.array(z.unknown())));
const { sensitivity, discardBelow, scoreLimit, mmPerPixel, minObjectArea } = recipeSettings;
const teachSchema = z.strictObject({ ...taughtSettings, falseRejects: falseRejectsSetting });
const inspectSchema = z.strictObject({
  ...taughtSettings,
  sensitivity,
  discardBelow,
  scoreLimit,
  mmPerPixel,
  minObjectArea,
});

/** Learns a verdict from `sound` images, and classes from marks. Throws a `GradingError` where the examples will not do. */
export async function teach(examples: Examples, { white, dark, mask, ...options }: TeachOptions = {}): Promise<Model> {
  checkOptions(examplesSchema, examples, invalid);
  requireImages({ white, dark });
  const { falseRejects, ...settings } = checkOptions(teachSchema, options, invalid);
  const all = exampleKinds.flatMap((kind) => (examples[kind] ?? []).map((given, index) => named(given, kind, index)));
  const recipe = recipeOf({ ...settings, bin: settings.bin ?? sharedBin(all.map(({ image }) => image)) });
  function exampleOf({ image, name, kind, marks }: NamedExample): Example {
    const markOf = ([className, mark]: [string, Image | Uint8Array]) => {
      const drawn = asImage(mark, image, `The mark ${className} of ${name}`);
      const leastShare = className === defectMark ? 0 : 0.5;
      return [className, marksOnFrame(drawn, image, remainingSelection(image, recipe), leastShare)] as const;
    };
    const load = async () => ({
      image: prepareImage(image, recipe, { white, dark, mask: mask && asImage(mask, image) }),
      marks: Object.fromEntries(Object.entries(marks).map(markOf)),
    });
    return { name, kind, load };
  }
  return teachModel(all.map(exampleOf), recipe, falseRejects);
}

// Checking a model takes longer than judging a frame.
const checkedModels = new WeakMap<Model, Model>();

function prepareFor(image: Image, given: Model, { white, dark, mask, ...options }: JudgeOptions) {
  requireImage(image);
  requireImages({ white, dark });
  if (typeof given === 'string')
    throw new GradingError('model', "The model is text. Give what JSON.parse makes of the model file's contents.");
  const model = checkedModels.get(given) ?? checkModel(given, 'The model');
  checkedModels.set(given, model);
  const origins = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [[name, name]]));
  const recipe = recipeOf(
    withModelSettings(checkOptions(inspectSchema, options, invalid), Object.fromEntries(origins), model),
  );
  const prepared = prepareImage(image, recipe, { white, dark, mask: mask && asImage(mask, image) });
  // The image may have been read with a bin that the model lacks, and millimetres must allow for it.
  return { prepared, model, recipe: { ...recipe, bin: prepared.bin } };
}

/** Segments and judges a whole image, after taking the model's own bands, crop and bin from it. */
export async function inspect(
  image: Image,
  given: Model,
  { grades, ...options }: InspectOptions = {},
): Promise<Inspection & Pick<Selection, 'crop' | 'bin'>> {
  const { prepared, model, recipe } = prepareFor(image, given, options);
  return { ...(await inspectImage(prepared, recipe, { model, grades })), crop: prepared.crop, bin: prepared.bin };
}

/** The verdict, score and camera that `inspect` gives, in about half the time, since nothing is segmented. */
export async function judge(
  image: Image,
  given: Model,
  options: JudgeOptions = {},
): Promise<Pick<Inspection, 'verdict' | 'score' | 'camera'>> {
  const { prepared, model, recipe } = prepareFor(image, given, options);
  return judgeWith(prepared, model, rulesOf(recipe, model, undefined));
}
