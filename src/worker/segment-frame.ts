// The part of a frame that takes a core: read, decode, segment, encode. Runs in a pool process.
import { decodeImage } from '../imaging/decode.ts';
import { encodeOutputs, type OutputFile } from '../imaging/outputs.ts';
import { buildHierarchy, segment } from '../segmentation/index.ts';
import type { Findings, Stage } from '../shared/result.ts';
import { type FrameOrder, maskFor, readAttachment, readFiles } from './inputs.ts';

export interface SegmentedFrame {
  files: OutputFile[];
  findings: Omit<Findings, 'regions' | 'curve'>;
  /** `curve` and `regions` as a JSON object. They can run to megabytes, which the parent should not have to walk. */
  detailsJson: string;
  timingsMs: Record<Exclude<Stage, 'publish'>, number>;
}

function stopwatch(): () => number {
  let last = performance.now();
  return () => {
    const previous = last;
    last = performance.now();
    return last - previous;
  };
}

/** A function of its own, so that the files' bytes can be freed before segmenting. */
export async function loadFrame(order: FrameOrder) {
  const lap = stopwatch();
  const files = await readFiles(order.frame.files);
  const maskImage = await readAttachment(order, 'mask');
  const read = lap();
  const image = await decodeImage(files);
  const options = { ...order.recipe.parameters, mask: maskImage && maskFor(image, maskImage) };
  return { image, options, timingsMs: { read, decode: lap() } };
}

export async function segmentFrame(order: FrameOrder): Promise<SegmentedFrame> {
  const { outputs } = order.recipe;
  const { image, options, timingsMs: loading } = await loadFrame(order);
  const tree = outputs.includes('tree') ? await buildHierarchy(image, options) : undefined;
  const segmentation = await (tree ? tree.cut(options) : segment(image, options));

  const lap = stopwatch();
  const files = await encodeOutputs(image, segmentation, outputs, tree);
  const { labels: _, regions, curve, timingsMs, ...measures } = segmentation;
  return {
    files,
    findings: { ...measures, bands: image.bands, wavelengths: image.wavelengths, labels: files[0].name },
    detailsJson: JSON.stringify({ curve, regions }),
    timingsMs: { ...loading, ...timingsMs, encode: lap() },
  };
}
