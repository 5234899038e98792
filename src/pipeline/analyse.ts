// From a prepared image to its findings and pictures.
import { encodeOutputs } from '../imaging/outputs.ts';
import { buildHierarchy, segment } from '../segmentation/index.ts';
import { stopwatch } from '../segmentation/stopwatch.ts';
import type { Findings } from './findings.ts';
import { optionsOf, type PreparedFrame } from './prepare.ts';
import type { Recipe } from './recipe.ts';

export type AnalysedFrame = Awaited<ReturnType<typeof analyseFrame>>;

export async function analyseFrame({ image, references, timingsMs: loading }: PreparedFrame, recipe: Recipe) {
  const { outputs, crop } = recipe;
  const options = optionsOf(recipe);
  const tree = outputs.includes('tree') ? await buildHierarchy(image, options) : undefined;
  const segmentation = await (tree ? tree.cut(options) : segment(image, options));

  const lap = stopwatch();
  const files = await encodeOutputs(image, segmentation, outputs, tree);
  const { labels: _, regions, curve, timingsMs, ...measures } = segmentation;
  const { bands, wavelengths, sourceBands } = image;
  const findings: Omit<Findings, 'regions' | 'curve'> = {
    ...measures,
    bands,
    wavelengths,
    sourceBands,
    crop,
    references,
    labels: files[0].name,
  };
  return {
    files,
    findings,
    /** `curve` and `regions` as a JSON object. They can run to megabytes, which a parent process should not have to walk. */
    detailsJson: JSON.stringify({ curve, regions }),
    timingsMs: { ...loading, ...timingsMs, encode: lap() },
  };
}
