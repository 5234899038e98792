// Brings a mark to its picture as a viewer shows it. Some tools apply EXIF's rotation before they paint, and some do not.
import { largestHeader } from '../../imaging/decode.ts';
import { orient, orientedSize } from '../../imaging/orient.ts';
import { displayPicture } from '../../imaging/pictures/display.ts';
import { readNamedImage } from '../../pipeline/files.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { inputSet } from '../../shared/storage/file-sets.ts';
import type { ExampleFile, Size } from '../types.ts';
import type { Drawing } from './shapes.ts';

export interface Painting {
  address: string;
  size: Size;
  paint: () => Promise<Drawing>;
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

/** The mark as it is, and turned with its picture, as far as each has the picture's size. */
async function placementsOf({ address, size, paint, isUpright }: Painting, { name, frame }: ExampleFile) {
  const { orientation = 1, ...picture } = await largestHeader(await inputSet(frame.files).open());
  const fits = ({ width, height }: Size) => width === picture.width && height === picture.height;
  const fitsTurned = orientation !== 1 && fits(orientedSize(size, orientation)) && !(isUpright && fits(size));
  if (!fits(size) && !fitsTurned) {
    const sizes = `${address} is for ${size.width} × ${size.height} pixels, but ${name} has ${picture.width} × ${picture.height}`;
    throw new UsageError(`${sizes}. Draw the mark on the picture at its own size.`);
  }
  const drawing = await paint();
  const asItIs = fits(size) ? drawing.data : undefined;
  const turned = fitsTurned ? (orient({ ...drawing, bands: 1 }, orientation).data as Uint8Array) : undefined;
  return { orientation, asItIs, turned: asItIs && turned && Buffer.compare(asItIs, turned) === 0 ? undefined : turned };
}

/** Whether a mark plainly fits its picture only turned, or only as it is. Nothing where it fits both ways. */
export async function needsTurning(painting: Painting, example: ExampleFile): Promise<boolean | undefined> {
  const { orientation, asItIs, turned } = await placementsOf(painting, example);
  if (orientation === 1 || painting.isUpright || !(asItIs ?? turned)?.includes(1)) return undefined;
  if (!asItIs || !turned) return !asItIs;
  const { rgb, width } = displayPicture(await readNamedImage(inputSet(example.frame.files)));
  const [ifTurned, ifNot] = [contrastAlong(turned, rgb, width), contrastAlong(asItIs, rgb, width)];
  return Math.max(ifTurned, ifNot) > clearLead * Math.min(ifTurned, ifNot) ? ifTurned > ifNot : undefined;
}

/** `areTurned` is asked for a mark that has its picture's size both ways. */
export async function onPicture(
  painting: Painting,
  example: ExampleFile,
  areTurned?: () => Promise<boolean | undefined>,
): Promise<Uint8Array> {
  const { orientation, asItIs, turned } = await placementsOf(painting, example);
  if (!asItIs || !turned) return (asItIs ?? turned) as Uint8Array;
  const isTurned = (await areTurned?.()) ?? (await needsTurning(painting, example));
  if (isTurned !== undefined) return isTurned ? turned : asItIs;
  throw new UsageError(
    `${example.name} is turned by its EXIF orientation, and ${painting.address} fits it both turned and as stored. Give the mask an orientation too: 1 if it was painted on the turned picture, else ${orientation}.`,
  );
}
