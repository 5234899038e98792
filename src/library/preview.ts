import type { Inspection } from '../grading/types.ts';
import { calibrate } from '../imaging/calibration/calibrate.ts';
import type { Selection } from '../imaging/calibration/cut.ts';
import { remainingSelection } from '../imaging/calibration/remaining.ts';
import type { Image } from '../imaging/image.ts';
import { encodePreview } from '../imaging/outputs.ts';
import { SegmentationError } from '../segmentation/index.ts';
import { requireImage } from './checks.ts';

/** The bytes of `preview.jpg`, for an image and what `segment` or `inspect` found in it. */
export async function drawPreview(
  image: Image,
  found: Inspection & Pick<Selection, 'crop' | 'bin'>,
): Promise<Uint8Array> {
  requireImage(image);
  if (!found?.labels)
    throw new SegmentationError('invalid', 'drawPreview needs the awaited result of segment or inspect.');
  return encodePreview(calibrate(image, remainingSelection(image, { crop: found.crop, bin: found.bin })), found);
}
