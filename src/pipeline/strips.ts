// Joins a line-scan camera's strips into one picture, in which whole items can be judged.
import type { InspectedObject } from '../grading/types.ts';
import type { CalibratedImage } from '../imaging/calibration/calibrate.ts';
import { binnedSize } from '../imaging/calibration/bin.ts';
import type { Header } from '../imaging/image.ts';
import { type AnalysedFrame, type AnalysisHooks, analyseFrame } from './analyse.ts';
import type { Attached } from './attachments.ts';
import { type FileSet, readFiles } from './files.ts';
import { type CaptureFiles, type PreparedFrame, prepareFrame } from './prepare.ts';
import type { Recipe } from './recipe.ts';

type Direction = NonNullable<Recipe['strips']>;

export const lengthAlong = (direction: Direction, size: { width: number; height: number }) =>
  direction === 'right' ? size.width : size.height;

/** In the pixels that are judged. */
export async function measureStrip(files: FileSet, { strips, crop, bin }: Recipe): Promise<number> {
  let size: Header | undefined;
  await readFiles(files, (header) => (size = header));
  return lengthAlong(strips as Direction, binnedSize(crop ?? (size as Header), bin));
}

const bytesOf = (data: ArrayBufferView) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

/** A run of one strip's lines in the joined picture. */
interface Lines {
  strip: CalibratedImage;
  from: number;
  count: number;
}

function joinLines(
  direction: Direction,
  runs: Lines[],
  joined: Uint8Array,
  depth: number,
  dataOf: (strip: CalibratedImage) => Uint8Array,
): Uint8Array {
  const length = runs.reduce((sum, { count }) => sum + count, 0);
  let at = 0;
  for (const { strip, from, count } of runs) {
    const [data, { width, height }] = [dataOf(strip), strip];
    if (direction === 'down')
      joined.set(data.subarray(from * width * depth, (from + count) * width * depth), at * width * depth);
    for (let row = 0; direction === 'right' && row < height; row++) {
      const start = (row * width + from) * depth;
      joined.set(data.subarray(start, start + count * depth), (row * length + at) * depth);
    }
    at += count;
  }
  return joined;
}

export interface JoinedFrame extends PreparedFrame {
  /** Where strips were missing: the first line of each, and the line after its last. */
  gaps?: [number, number][];
}

/**
 * `earlier` lacks the strips that could not be read. Those, and any of another shape, are filled with the lines
 * beside them, so that an item across the gap stays one item.
 */
function joinStrips(direction: Direction, earlier: (PreparedFrame | undefined)[], last: PreparedFrame): JoinedFrame {
  const own = last.image;
  const across = (image: CalibratedImage) => (direction === 'right' ? image.height : image.width);
  const fits = (image?: CalibratedImage) =>
    image &&
    across(image) === across(own) &&
    image.bands === own.bands &&
    image.data.constructor === own.data.constructor;
  const strips = [...earlier.map((frame) => (fits(frame?.image) ? frame?.image : undefined)), own];
  const usualLength = lengthAlong(direction, strips.find(Boolean) as CalibratedImage);
  const runs: Lines[] = [];
  const gaps: [number, number][] = [];
  let [length, missing] = [0, 0];
  for (const strip of strips) {
    if (!strip) {
      missing += usualLength;
      continue;
    }
    const before = runs.at(-1);
    for (let line = 0; line < missing; line++) {
      const isNearerBefore = before && line < missing / 2;
      runs.push(isNearerBefore ? { ...before, from: before.count - 1, count: 1 } : { strip, from: 0, count: 1 });
    }
    if (missing > 0) gaps.push([length, length + missing]);
    runs.push({ strip, from: 0, count: lengthAlong(direction, strip) });
    length += missing + lengthAlong(direction, strip);
    missing = 0;
  }

  const pixels = length * across(own);
  const data = new (own.data.constructor as new (length: number) => CalibratedImage['data'])(pixels * own.bands);
  joinLines(direction, runs, bytesOf(data), own.bands * data.BYTES_PER_ELEMENT, (strip) => bytesOf(strip.data));
  const validIn = ({ valid, width, height }: CalibratedImage) => valid ?? new Uint8Array(width * height).fill(1);
  const valid = runs.some(({ strip }) => strip.valid)
    ? joinLines(direction, runs, new Uint8Array(pixels), 1, validIn)
    : undefined;
  const size = direction === 'right' ? { width: length } : { height: length };
  const spent = (stage: 'read' | 'decode') =>
    [...earlier, last].reduce((sum, frame) => sum + (frame?.timingsMs[stage] ?? 0), 0);
  const image = { ...own, ...size, data, valid, georeferencing: undefined };
  return { ...last, image, gaps, timingsMs: { read: spent('read'), decode: spent('decode') } };
}

/** Each strip is calibrated, cropped and masked by itself, as any frame is. */
export async function prepareStrips(
  earlier: (CaptureFiles | null)[],
  own: CaptureFiles,
  recipe: Recipe,
  attached: Attached,
  claimMemory: (bytes: number) => void,
): Promise<JoinedFrame> {
  const last = await prepareFrame(own, recipe, attached, (bytes) => claimMemory(bytes * (earlier.length + 1)));
  const leaveGap = (error: { code?: string }) => {
    // A bad strip fails as its own frame. An outage is waited out.
    if (error.code === 'outage') throw error;
    return undefined;
  };
  const strips: (PreparedFrame | undefined)[] = [];
  for (const strip of earlier)
    strips.push(strip ? await prepareFrame(strip, recipe, attached).catch(leaveGap) : undefined);
  return joinStrips(recipe.strips as Direction, strips, last);
}

/** A strip by itself is only segmented. It is judged with a later one, which it is joined to. */
export async function analyseStrips(
  frame: JoinedFrame,
  recipe: Recipe,
  attached: Attached,
  hooks?: AnalysisHooks,
): Promise<AnalysedFrame> {
  const { gaps } = frame;
  if (!gaps) {
    const unjudged = { verdict: 'partial' as const, score: 0, objects: [] };
    const needsFiles = () => hooks?.needsFiles?.(unjudged) ?? true;
    const analysed = await analyseFrame(frame, recipe, { ...attached, model: undefined }, { needsFiles });
    return { ...analysed, findings: { ...analysed.findings, ...unjudged } };
  }
  const analysed = await analyseFrame(frame, recipe, attached, hooks);
  const isAcrossGap = ({ box }: InspectedObject) => {
    const [start, length] = recipe.strips === 'right' ? [box.x, box.width] : [box.y, box.height];
    return gaps.some(([from, to]) => start <= to && start + length >= from);
  };
  // Part of such an object was never seen, as if the frame's edge had cut it.
  for (const object of analysed.findings.objects ?? []) object.touchesEdge ||= isAcrossGap(object);
  return analysed;
}
