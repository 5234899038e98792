// Brings a mark to its picture as a viewer shows it. Some tools apply EXIF's rotation before they paint, and some do not.
import { largestHeader } from '../../imaging/decode.ts';
import { orient, orientedSize } from '../../imaging/orient.ts';
import { displayPicture } from '../../imaging/pictures/display.ts';
import { readNamedImage } from '../../pipeline/files.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import type { ExampleFile, Size } from '../types.ts';
import type { Drawing } from './shapes.ts';

interface Painting {
  address: string;
  size: Size;
  paint(): Promise<Drawing>;
  /** Its file or its tool says that it was drawn on the picture as shown. */
  isUpright: boolean;
}

/** How many times better a mark must fit its picture one way than the other. */
const clearLead = 2;
/** How far from an outline the picture is compared, since a painted one is a little off. */
const reach = 3;
/** In levels of 8 bits. */
const leastGrain = 4;

/** How much the picture differs between just inside a mark and just outside it. 0 where that is no more than its grain. */
function contrastAlong(mark: Uint8Array, rgb: Uint8Array, width: number): number {
  const [signed, unsigned] = [new Float64Array(3), new Float64Array(3)];
  for (const step of [reach, reach * width]) {
    for (let first = 0, second = step; second < mark.length; first++, second++) {
      const side = (mark[first] as number) - (mark[second] as number);
      for (let band = 0; side && band < 3; band++) {
        const difference = side * ((rgb[3 * first + band] as number) - (rgb[3 * second + band] as number));
        (signed[band] as number) += difference;
        (unsigned[band] as number) += Math.max(Math.abs(difference), leastGrain);
      }
    }
  }
  return Math.hypot(...signed) > Math.hypot(...unsigned) / 2 ? Math.hypot(...signed) : 0;
}

export async function onPicture(painting: Painting, { name, frame }: ExampleFile, picture: Size): Promise<Uint8Array> {
  const { address, size, isUpright } = painting;
  const fits = ({ width, height }: Size) => width === picture.width && height === picture.height;
  if (isUpright && fits(size)) return (await painting.paint()).data;
  const files = inputSet(frame.files);
  const { orientation = 1 } = await largestHeader(await files.open());
  if (!fits(size) && !fits(orientedSize(size, orientation))) {
    const sizes = `${address} is for ${size.width} × ${size.height} pixels, but ${name} has ${picture.width} × ${picture.height}`;
    throw new UsageError(`${sizes}. Draw the mark on the picture at its own size.`);
  }
  const drawing = await painting.paint();
  if (!fits(orientedSize(size, orientation))) return drawing.data;
  const turned = orient({ ...drawing, bands: 1 }, orientation).data as Uint8Array;
  if (!fits(size) || Buffer.compare(turned, drawing.data) === 0) return turned;

  const { rgb } = displayPicture(await readNamedImage(files));
  const [ifTurned, ifNot] = [
    contrastAlong(turned, rgb, picture.width),
    contrastAlong(drawing.data, rgb, picture.width),
  ];
  if (ifTurned > clearLead * ifNot) return turned;
  if (ifNot > clearLead * ifTurned) return drawing.data;
  throw new UsageError(
    `${name} is turned by its EXIF orientation, and ${address} fits it both turned and as stored. Give the mask an orientation too: 1 if it was painted on the turned picture, else ${orientation}.`,
  );
}
