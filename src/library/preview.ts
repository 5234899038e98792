import type { Inspection } from '../grading/types.ts';
import { calibrate } from '../imaging/calibration/calibrate.ts';
import type { Selection } from '../imaging/calibration/cut.ts';
import { remainingSelection } from '../imaging/calibration/remaining.ts';
import { encodeJpeg } from '../imaging/encode.ts';
import { ImageError } from '../imaging/errors.ts';
import type { Image } from '../imaging/image.ts';
import { previewPicture } from '../imaging/pictures/preview.ts';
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
  const cut = calibrate(image, remainingSelection(image, { crop: found.crop, bin: found.bin }));
  if (cut.width !== found.width || cut.height !== found.height) {
    const sizes = `The image is ${cut.width} × ${cut.height} pixels, but its regions are of ${found.width} × ${found.height}`;
    throw new ImageError('mismatch', `${sizes}. Give the image as it was segmented, after any crop or bin.`);
  }
  return encodeJpeg(await previewPicture(cut, found));
}
