// The part of a frame that takes a core: read, decode, segment, encode. Runs in a pool process.
import { calibrate, chooseReferences } from '../imaging/calibration/calibrate.ts';
import { cropSamples } from '../imaging/calibration/cut.ts';
import { decodeImage } from '../imaging/decode.ts';
import type { Header } from '../imaging/image.ts';
import { encodeOutputs, type OutputFile } from '../imaging/outputs.ts';
import { sizeOf } from '../imaging/samples.ts';
import { buildHierarchy, segment } from '../segmentation/index.ts';
import { memoryNeeded } from '../segmentation/memory.ts';
import { stopwatch } from '../segmentation/stopwatch.ts';
import type { Findings, Stage } from '../shared/result.ts';
import { type FrameOrder, maskFor, readAttachment, readFiles, readReference } from './inputs.ts';
import { claimMemory } from './serve-tasks.ts';

export interface SegmentedFrame {
  files: OutputFile[];
  findings: Omit<Findings, 'regions' | 'curve'>;
  /** `curve` and `regions` as a JSON object. They can run to megabytes, which the parent should not have to walk. */
  detailsJson: string;
  timingsMs: Record<Exclude<Stage, 'publish'>, number>;
}

/** The greater of what decoding and segmenting take. */
function peakBytes({ frame, recipe }: FrameOrder, header: Header, fileBytes: number): number {
  const { width, height, bands, type } = header;
  const isCalibrated = frame.white ?? frame.dark ?? recipe.attachments.white ?? recipe.attachments.dark;
  const sampleBytes = isCalibrated ? Float32Array.BYTES_PER_ELEMENT : sizeOf(type);
  const segmenting = memoryNeeded({ ...header, ...recipe.crop }, recipe.parameters.method, sampleBytes);
  return Math.max(fileBytes + width * height * bands * sizeOf(type), segmenting);
}

/** A function of its own, so that the files' bytes can be freed before segmenting. */
export async function loadFrame(order: FrameOrder) {
  const { frame, recipe } = order;
  const { parameters, bands, crop } = recipe;
  const lap = stopwatch();
  const files = await readFiles(frame.files, (header, fileBytes) => claimMemory(peakBytes(order, header, fileBytes)));
  const maskImage = await readAttachment(order, 'mask');
  const given = { white: await readAttachment(order, 'white'), dark: await readAttachment(order, 'dark') };
  const read = lap();

  const stored = await decodeImage(files);
  const { white, dark } = await chooseReferences(stored, given, (shade) =>
    recipe.ignoreReferences ? undefined : readReference(frame, shade),
  );
  // `--nodata` names a stored value, which calibrating changes.
  const image = calibrate({ ...stored, nodata: parameters.nodata ?? stored.nodata }, { white, dark, bands, crop });
  const wholeMask = maskImage && maskFor(stored, maskImage);
  const mask = wholeMask && crop ? cropSamples(wholeMask, stored.width, 1, crop) : wholeMask;
  const references = (white || dark) && { white: white?.name, dark: dark?.name };
  return { image, references, options: { ...parameters, nodata: undefined, mask }, timingsMs: { read, decode: lap() } };
}

export async function segmentFrame(order: FrameOrder): Promise<SegmentedFrame> {
  const { outputs, crop } = order.recipe;
  const { image, references, options, timingsMs: loading } = await loadFrame(order);
  const tree = outputs.includes('tree') ? await buildHierarchy(image, options) : undefined;
  const segmentation = await (tree ? tree.cut(options) : segment(image, options));

  const lap = stopwatch();
  const files = await encodeOutputs(image, segmentation, outputs, tree);
  const { labels: _, regions, curve, timingsMs, ...measures } = segmentation;
  const { bands, wavelengths, sourceBands } = image;
  return {
    files,
    findings: { ...measures, bands, wavelengths, sourceBands, crop, references, labels: files[0].name },
    detailsJson: JSON.stringify({ curve, regions }),
    timingsMs: { ...loading, ...timingsMs, encode: lap() },
  };
}
