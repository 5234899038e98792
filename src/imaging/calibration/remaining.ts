// A selection speaks of the file. An image that was prepared before has had some of it applied already.
import { isDeepStrictEqual } from 'node:util';
import { ImageError } from '../errors.ts';
import type { CalibratedImage } from './calibrate.ts';
import type { Selection } from './cut.ts';
import { formatBands, formatRange, parseBands } from './selection.ts';

/** The file's band numbers as those of an image that has only its `sourceBands`. */
function renumbered(written: string, sourceBands: number[]): string {
  const ranges = parseBands(written)?.flatMap((range) => {
    if (range.inNanometres) return [formatRange(range)];
    const kept = sourceBands.filter((band) => band >= range.from && band <= range.to).sort((a, b) => a - b);
    return kept.map((band) => String(sourceBands.indexOf(band) + 1));
  });
  if (ranges?.length !== 0) return ranges?.join() ?? written;
  const finding = `The bands ${written} were asked for, but the image has only its file's bands ${formatBands(sourceBands.toSorted((a, b) => a - b))}`;
  throw new ImageError('mismatch', `${finding}. Read it with all its bands.`);
}

/** What is left of a selection to apply to this image. */
export function remainingSelection(image: CalibratedImage, { bayer, bands, crop, bin = 1 }: Selection): Selection {
  const mustCrop = crop && !isDeepStrictEqual(crop, image.crop);
  const mustBin = bin !== 1 && bin !== image.bin;
  if ((mustCrop && (image.crop || image.bin)) || (mustBin && image.bin)) {
    const describe = (selection: Omit<Selection, 'bands'>) =>
      JSON.stringify({ crop: selection.crop, bin: selection.bin });
    const finding = `The image was read with ${describe(image)}, but ${describe({ crop, bin })} was asked for`;
    throw new ImageError('mismatch', `${finding}. Read it whole, or with the same crop and bin.`);
  }
  return {
    bayer: image.bayer ? undefined : bayer,
    bands: bands && image.sourceBands ? renumbered(bands, image.sourceBands) : bands,
    crop: mustCrop ? crop : undefined,
    bin: mustBin ? bin : undefined,
  };
}
