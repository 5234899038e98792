// From a prepared image to its findings and pictures.
import type { Inspection, Judgement } from '../grading/types.ts';
import type { CalibratedImage } from '../imaging/calibration/calibrate.ts';
import { encodeOutputs } from '../imaging/outputs.ts';
import { buildHierarchy, type KeysOf, type SplittableHierarchy, segmentAndSplit } from '../segmentation/index.ts';
import { stopwatch } from '../segmentation/stopwatch.ts';
import type { Attached } from './attachments.ts';
import type { Findings } from './findings.ts';
import { optionsOf, type PreparedFrame } from './prepare.ts';
import type { Recipe } from './recipe.ts';

/** Segments an image, and judges it where a model is attached. With `tree`, that is cut in place of a fresh one. */
export async function inspectImage(
  image: CalibratedImage,
  recipe: Recipe,
  { model, grades }: Attached,
  tree?: SplittableHierarchy,
  onVerdict?: AnalysisHooks['onVerdict'],
): Promise<Inspection> {
  const segment = (keysOf?: KeysOf) =>
    tree ? tree.cut({}, keysOf) : segmentAndSplit(image, optionsOf(recipe), keysOf);
  if (!model) return segment();
  const [{ inspectWith }, { rulesOf }] = await Promise.all([
    import('../grading/inspect.ts'),
    import('./model-settings.ts'),
  ]);
  return inspectWith(image, model, rulesOf(recipe, model, grades), segment, onVerdict);
}

export type AnalysedFrame = Awaited<ReturnType<typeof analyseFrame>>;

export interface AnalysisHooks {
  /** Hears the verdict, the score and the camera before the image is segmented, where they do not depend on that. */
  onVerdict?: (judgement: Judgement) => void;
  /** Called before anything is encoded. */
  onInspected?(inspection: Inspection): void;
  /** Where it says no, nothing is encoded. */
  needsFiles?(judgement: Judgement): boolean;
}

export async function analyseFrame(
  { image, references, timingsMs: loading }: PreparedFrame,
  recipe: Recipe,
  attached: Attached,
  hooks: AnalysisHooks = {},
) {
  const { outputs, crop, bin } = recipe;
  const tree = outputs.includes('tree') ? await buildHierarchy(image, optionsOf(recipe)) : undefined;
  const inspection = await inspectImage(image, recipe, attached, tree, hooks.onVerdict);
  hooks.onInspected?.(inspection);

  const lap = stopwatch();
  const needsFiles = hooks.needsFiles?.(inspection) ?? true;
  const files = needsFiles ? await encodeOutputs(image, inspection, outputs, tree) : [];
  const { labels: _, regions, curve, timingsMs, ...measures } = inspection;
  const { bands, wavelengths, sourceBands, notes } = image;
  const ofImage = { bands, wavelengths, sourceBands, notes, crop, bin, references };
  const findings: Omit<Findings, 'regions' | 'curve'> = { ...measures, ...ofImage, labels: files[0]?.name ?? '' };
  return {
    files,
    findings,
    regions,
    /** `curve` and `regions` as a JSON object. They can run to megabytes, which a parent process should not have to walk. */
    detailsJson: needsFiles ? JSON.stringify({ curve, regions }) : '',
    timingsMs: { ...loading, ...timingsMs, encode: lap() },
  };
}
