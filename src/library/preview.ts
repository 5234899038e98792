import type { Inspection } from '../grading/types.ts';
import { calibrate } from '../imaging/calibration/calibrate.ts';
import type { Selection } from '../imaging/calibration/cut.ts';
import type { Image } from '../imaging/image.ts';
import { encodePreview } from '../imaging/outputs.ts';

/** The bytes of `preview.jpg`, for an image and what `segment` or `inspect` found in it. */
export const drawPreview = (image: Image, found: Inspection & Pick<Selection, 'crop' | 'bin'>): Promise<Uint8Array> =>
  encodePreview(calibrate(image, { crop: found.crop, bin: found.bin }), found);
